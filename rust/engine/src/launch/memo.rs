//! A kernel's last launch. The next one mostly repeats it, and only what differs is checked and looked up again.

use super::{Argument, Binder, Call, Geometry, Grid};
use crate::order::{Order, QueueId, Ticket};

#[derive(Default)]
pub struct Memo {
    pub grid: Option<Grid>,
    pub geometry: Option<Geometry>,
    pub call: Call,
    /// What `call` was made of, and in which of the order's epochs. An epoch of 0 is never.
    arguments: Vec<Argument>,
    epoch: u64,
    /// Where and when work on just these accesses was last enqueued.
    pub last: Option<(QueueId, Ticket)>,
}

impl Memo {
    /// Brings the call up to date, or says that it must be made anew.
    #[inline]
    pub fn update(&mut self, binder: &Binder, arguments: &[Argument], order: &Order) -> bool {
        if self.epoch != order.epoch() || self.arguments.len() != arguments.len() {
            return false;
        }
        for (index, (old, new)) in self.arguments.iter_mut().zip(arguments).enumerate() {
            if old != new {
                if old.tag() != new.tag() {
                    return false;
                } else if let Some(value) = binder.scalar(&self.call, index, new) {
                    self.call.values[index] = value;
                } else if binder.replace_array(&mut self.call, index, new, order) {
                    self.last = None;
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
        (self.epoch, self.last) = (0, None);
    }

    /// Takes note of what the call has just been made of.
    pub fn remember(&mut self, arguments: &[Argument], order: &Order) {
        arguments.clone_into(&mut self.arguments);
        self.epoch = order.epoch();
    }
}
