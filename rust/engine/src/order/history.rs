//! The work that last touched each range of one array.

use smallvec::SmallVec;

use super::{ArrayId, QueueId, Ticket};
use crate::backend::Span;

/// Beyond this many entries, ranges are merged. That can only add waits, and keeps each launch's cost bounded.
const MOST_ENTRIES: usize = 64;

/// A range of bytes that work reads, or may write.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Access {
    pub array: ArrayId,
    pub start: usize,
    pub end: usize,
    pub write: bool,
}

impl Access {
    #[inline]
    pub fn to(array: ArrayId, span: &Span, write: bool) -> Self {
        Self { array, start: span.extent.0, end: span.extent.1, write }
    }

    /// Both are of one array.
    #[inline]
    pub(super) fn conflicts(&self, other: &Self) -> bool {
        (self.write || other.write) && self.start.max(other.start) < self.end.min(other.end)
    }

    /// A hash of what work touches. A collision costs a needless wait at worst.
    #[inline]
    pub(super) fn footprint(accesses: &[Self]) -> usize {
        let words = accesses.iter().flat_map(|it| [it.array * 2 + usize::from(it.write), it.start, it.end]);
        words.fold(1, |hash: usize, word| hash.wrapping_mul(1_000_003) ^ word)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    access: Access,
    queue: QueueId,
    ticket: Ticket,
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    entries: SmallVec<[Entry; 2]>,
    pub claims: Vec<Access>,
}

impl History {
    pub fn work(&self) -> impl Iterator<Item = (QueueId, Ticket)> {
        self.entries.iter().map(|entry| (entry.queue, entry.ticket))
    }

    pub fn conflicts(&self, access: Access) -> impl Iterator<Item = (QueueId, Ticket)> {
        let conflicting = self.entries.iter().filter(move |entry| entry.access.conflicts(&access));
        conflicting.map(|entry| (entry.queue, entry.ticket))
    }

    /// Adds work that has been ordered after all it conflicts with.
    #[inline]
    pub fn record(
        &mut self,
        new: Access,
        queue: QueueId,
        ticket: Ticket,
        is_pending: impl Fn(QueueId, Ticket) -> bool,
    ) {
        // A loop of launches finds its own entry last.
        if let Some(last) = self.entries.last_mut()
            && (last.access, last.queue) == (new, queue)
        {
            last.ticket = ticket;
        } else {
            self.add(new, queue, ticket, is_pending);
        }
    }

    #[inline(never)]
    fn add(&mut self, new: Access, queue: QueueId, ticket: Ticket, is_pending: impl Fn(QueueId, Ticket) -> bool) {
        self.entries.retain(|old| {
            // Whoever would wait for the old entry now waits for the new one, which runs after it.
            let covered = new.start <= old.access.start && old.access.end <= new.end;
            let replaced = covered && (new.write || (!old.access.write && old.queue == queue));
            !replaced && is_pending(old.queue, old.ticket)
        });
        self.entries.push(Entry { access: new, queue, ticket });
        if self.entries.len() > MOST_ENTRIES {
            self.merge_oldest_of(queue);
        }
    }

    #[cold]
    fn merge_oldest_of(&mut self, queue: QueueId) {
        let mut own = (0..self.entries.len()).filter(|index| self.entries[*index].queue == queue);
        let (Some(first), Some(second)) = (own.next(), own.next()) else { return };
        let older = self.entries[first].access;
        let newer = &mut self.entries[second].access;
        newer.start = newer.start.min(older.start);
        newer.end = newer.end.max(older.end);
        newer.write |= older.write;
        self.entries.remove(first);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn access(start: usize, end: usize, write: bool) -> Access {
        Access { array: 0, start, end, write }
    }

    #[test]
    fn reads_and_disjoint_ranges_do_not_conflict() {
        let mut history = History::default();
        history.record(access(0, 8, false), 1, 1, |_, _| true);
        history.record(access(8, 16, true), 2, 2, |_, _| true);
        assert_eq!(history.conflicts(access(0, 8, false)).count(), 0);
        assert_eq!(history.conflicts(access(7, 8, true)).collect::<Vec<_>>(), [(1, 1)]);
        assert_eq!(history.conflicts(access(7, 9, false)).collect::<Vec<_>>(), [(2, 2)]);
    }

    #[test]
    fn repeated_work_leaves_one_entry() {
        let mut history = History::default();
        (1..1000).for_each(|ticket| history.record(access(0, 8, false), 0, ticket, |_, _| true));
        assert_eq!(history.work().collect::<Vec<_>>(), [(0, 999)]);
    }

    /// The model forgets nothing, and gives each piece of work a vector clock of all that runs before it.
    #[test]
    fn random_work_runs_after_all_that_it_conflicts_with() {
        const QUEUES: usize = 3;
        let mut random = fastrand::Rng::with_seed(2);
        let mut history = History::default();
        let mut done: Vec<(Access, QueueId, [Ticket; QUEUES])> = Vec::new();
        let mut clocks = [[0; QUEUES]; QUEUES];
        for ticket in 1..=2000 {
            let (start, queue) = (random.usize(..500), random.usize(..QUEUES));
            let length = if random.u8(..50) == 0 { 300 } else { random.usize(1..8) };
            let new = access(start, start + length, random.bool());
            for (_, before) in history.conflicts(new) {
                let (_, _, theirs) = done[before as usize - 1];
                clocks[queue] = std::array::from_fn(|index| clocks[queue][index].max(theirs[index]));
            }
            for (old, its_queue, its_clock) in &done {
                assert!(!old.conflicts(&new) || clocks[queue][*its_queue] >= its_clock[*its_queue], "{old:?} {new:?}");
            }
            clocks[queue][queue] = ticket;
            done.push((new, queue, clocks[queue]));
            history.record(new, queue, ticket, |_, _| true);
            assert!(history.entries.len() <= MOST_ENTRIES + QUEUES);
        }
    }
}
