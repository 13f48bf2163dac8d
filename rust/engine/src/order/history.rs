//! The work that last touched each range of one piece of memory.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Place, Ticket, Timeline};

/// Beyond this many entries, ranges are merged. That can only add waits, and it bounds the cost of each launch.
pub(super) const MOST_ENTRIES: usize = 64;

/// A range of bytes that work reads, or may write.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Range {
    pub start: usize,
    pub end: usize,
    pub write: bool,
}

impl Range {
    pub(super) const WRITE_ALL: Self = Self { start: 0, end: usize::MAX, write: true };

    #[inline]
    pub(super) fn conflicts(self, other: Self) -> bool {
        (self.write || other.write) && self.start.max(other.start) < self.end.min(other.end)
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct History(pub(super) SmallVec<[(Range, Place); 2]>);

impl History {
    /// The pending work that an access to this range must follow.
    #[inline]
    pub fn conflicts(&self, range: Range) -> impl Iterator<Item = &Place> {
        self.0.iter().filter(move |(old, place)| old.conflicts(range) && !place.is_done()).map(|(_, place)| place)
    }

    /// Adds work that runs after all that it conflicts with.
    #[inline]
    pub fn record(&mut self, range: Range, timeline: &Arc<Timeline>, ticket: Ticket) {
        // A loop of launches finds its own entry last.
        if let Some((old, place)) = self.0.last_mut()
            && *old == range
            && Arc::ptr_eq(&place.timeline, timeline)
        {
            place.ticket = ticket;
        } else if range.start < range.end {
            self.add(range, timeline, ticket);
        }
    }

    #[inline(never)]
    fn add(&mut self, new: Range, timeline: &Arc<Timeline>, ticket: Ticket) {
        self.0.retain(|(old, place)| {
            // Whoever would wait for the old entry now waits for the new one, which runs after it.
            let is_covered = new.start <= old.start && old.end <= new.end;
            let is_replaced = is_covered && (new.write || (!old.write && Arc::ptr_eq(&place.timeline, timeline)));
            !is_replaced && !place.is_done()
        });
        self.0.push((new, Place::new(timeline, ticket)));
        if self.0.len() > MOST_ENTRIES {
            self.merge_oldest_of(timeline);
        }
    }

    #[cold]
    fn merge_oldest_of(&mut self, timeline: &Arc<Timeline>) {
        let mut own = (0..self.0.len()).filter(|index| Arc::ptr_eq(&self.0[*index].1.timeline, timeline));
        let (Some(first), Some(second)) = (own.next(), own.next()) else { return };
        let (older, newer) = (self.0[first].0, &mut self.0[second].0);
        *newer = Range {
            start: newer.start.min(older.start),
            end: newer.end.max(older.end),
            write: newer.write || older.write,
        };
        self.0.remove(first);
    }
}
