//! A kernel's last launch on one queue. The next one mostly repeats it, so only what differs is checked again.

use super::{Argument, Arrays, Binder, Call};
use crate::model::{Geometry, Grid};
use crate::order::{Identity, unique_id};

pub struct Memo {
    pub grid: Option<Grid>,
    pub geometry: Option<Geometry>,
    pub call: Call,
    /// What `call` was made of.
    arguments: Vec<Argument>,
    /// How many of the program's variables are among the call's accesses. It is `None` while the call is not valid.
    variables: Option<usize>,
    /// It changes whenever the call's accesses do.
    pub identity: Identity,
}

impl Default for Memo {
    fn default() -> Self {
        let (call, identity) = (Call::default(), Identity(unique_id(), 0));
        Self { grid: None, geometry: None, call, arguments: Vec::new(), variables: None, identity }
    }
}

impl Memo {
    /// Brings the call up to date, and returns false if it must be made anew.
    #[inline]
    pub fn update(&mut self, binder: &Binder, arguments: &[Argument], arrays: Arrays<'_>, variables: usize) -> bool {
        if self.variables != Some(variables) || self.arguments.len() != arguments.len() {
            return false;
        }
        for (index, (old, new)) in self.arguments.iter_mut().zip(arguments).enumerate() {
            if old != new {
                if old.tag() != new.tag() {
                    return false;
                } else if let Some(value) = binder.scalar(&self.call, index, new) {
                    self.call.values[index] = value;
                } else if binder.replace_array(&mut self.call, index, new, arrays) {
                    self.identity.1 += 1;
                } else {
                    return false;
                }
                *old = *new;
            }
        }
        true
    }

    pub fn forget(&mut self) {
        self.call.clear();
        self.variables = None;
        self.identity.1 += 1;
    }

    /// Takes note of what the call has just been made of.
    pub fn remember(&mut self, arguments: &[Argument], variables: usize) {
        arguments.clone_into(&mut self.arguments);
        self.variables = Some(variables);
    }
}
