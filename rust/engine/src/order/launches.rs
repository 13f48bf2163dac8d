//! The names of the kernels that were launched last, which the error for a fault lists as its suspects.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

const REMEMBERED: usize = 4;

/// Newest first, each with the time at which it became the newest of its queue.
#[derive(Clone, Default)]
pub struct Launches(Vec<(Arc<str>, Instant)>);

impl Launches {
    #[inline]
    pub fn note(&mut self, name: &Arc<str>) {
        if !self.0.first().is_some_and(|(newest, _)| Arc::ptr_eq(newest, name)) {
            self.promote(name, Instant::now());
        }
    }

    /// Newest first.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &Arc<str>> {
        self.0.iter().map(|(name, _)| name)
    }

    pub(super) fn merge(&mut self, other: &Self) {
        let mut all = [std::mem::take(&mut self.0), other.0.clone()].concat();
        all.sort_by_key(|(_, time)| Reverse(*time));
        all.iter().rev().for_each(|(name, time)| self.promote(name, *time));
    }

    #[inline(never)]
    fn promote(&mut self, name: &Arc<str>, time: Instant) {
        match self.0.iter().position(|(known, _)| Arc::ptr_eq(known, name)) {
            Some(index) => {
                self.0[index].1 = time;
                self.0[..=index].rotate_right(1);
            }
            None => {
                self.0.truncate(REMEMBERED - 1);
                self.0.insert(0, (Arc::clone(name), time));
            }
        }
    }
}
