//! A kernel's recent launches on one queue. The next one mostly repeats one of them, so only what differs is checked again.

use smallvec::SmallVec;

use super::{Argument, Arrays, Binder, Call};
use crate::model::{Geometry, Grid};
use crate::order::Stamp;

/// Enough for a loop that swaps two arrays, or that takes one kernel through the layers of a model.
const MOST_MEMOS: usize = 32;

/// One memo for each set of arrays that the kernel was launched with.
#[derive(Default)]
pub struct Memos {
    all: Vec<Memo>,
    /// The hash of each memo's arrays. A collision costs only time, since `Memo::update` compares the arguments.
    hashes: SmallVec<[u64; 2]>,
    latest: usize,
}

impl Memos {
    #[inline]
    pub fn select(&mut self, arguments: &[Argument]) -> &mut Memo {
        let words = arguments.iter().filter_map(|argument| Some(argument.key()? ^ argument.offset as u64));
        let hash = words.fold(0, |hash: u64, word| hash.rotate_left(7).wrapping_mul(31) ^ word);
        if self.hashes.get(self.latest) != Some(&hash) {
            self.latest = self.find_or_reuse(hash);
        }
        &mut self.all[self.latest]
    }

    #[inline(never)]
    fn find_or_reuse(&mut self, hash: u64) -> usize {
        // A loop mostly comes to its launches in the same order, so the search starts after the latest.
        let (count, next) = (self.all.len(), self.latest + 1);
        if let Some(index) = (next..count).chain(0..next.min(count)).find(|index| self.hashes[*index] == hash) {
            return index;
        }
        let is_spent = |memo: &Memo| memo.call.accesses.iter().any(|access| access.view.is_closed());
        let index = if self.all.get(self.latest).is_some_and(is_spent) {
            self.latest
        } else if count == MOST_MEMOS {
            next % count
        } else {
            self.all.reserve_exact(1);
            self.all.push(Memo::default());
            self.hashes.push(hash);
            count
        };
        self.hashes[index] = hash;
        index
    }
}

#[derive(Default)]
pub struct Memo {
    pub grid: Option<Grid>,
    pub geometry: Option<Geometry>,
    pub call: Call,
    /// What `call` was made of.
    arguments: Vec<Argument>,
    /// How many of the program's variables are among the call's accesses. It is `None` while the call is not valid.
    variables: Option<usize>,
    pub stamp: Stamp,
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
                if !old.has_tag_of(new) {
                    return false;
                } else if let Some(value) = binder.scalar(&self.call, index, new) {
                    self.call.values[index] = value;
                } else if binder.replace_array(&mut self.call, index, new, arrays) {
                    self.stamp.clear();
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
        self.stamp.clear();
    }

    /// Takes note of what the call has just been made of.
    pub fn remember(&mut self, arguments: &[Argument], variables: usize) {
        arguments.clone_into(&mut self.arguments);
        self.variables = Some(variables);
    }
}
