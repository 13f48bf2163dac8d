//! The pending work of all queues. A piece of work runs only when something waits for it, so any missing wait shows.

use std::collections::BTreeMap;

/// Numbers the work of all queues from 1. An event is the number of the last work before it, or 0.
pub type Place = usize;

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub enum Stall {
    #[default]
    Nothing,
    /// Kernels do not end, which holds up what follows them.
    Kernels,
    Everything,
}

struct Item<W> {
    work: W,
    is_kernel: bool,
    /// The work before it in its queue, and the event that it waits for.
    after: [Place; 2],
    /// For each queue, the last work there that runs before this.
    clock: BTreeMap<usize, Place>,
}

pub struct Schedule<W> {
    pub stall: Stall,
    pending: BTreeMap<Place, Item<W>>,
    last_by_queue: BTreeMap<usize, Place>,
    pub last: Place,
}

impl<W> Default for Schedule<W> {
    fn default() -> Self {
        Self { stall: Stall::Nothing, pending: BTreeMap::new(), last_by_queue: BTreeMap::new(), last: 0 }
    }
}

impl<W> Schedule<W> {
    pub fn add(&mut self, queue: usize, event: Place, is_kernel: bool, work: W) {
        let (after, mut clock) = ([self.end_of(queue), event], BTreeMap::new());
        for (other, place) in after.iter().filter_map(|place| self.pending.get(place)).flat_map(|item| &item.clock) {
            clock.insert(*other, clock.get(other).map_or(*place, |known: &Place| *place.max(known)));
        }
        self.last += 1;
        clock.insert(queue, self.last);
        self.last_by_queue.insert(queue, self.last);
        self.pending.insert(self.last, Item { work, is_kernel, after, clock });
    }

    pub fn end_of(&self, queue: usize) -> Place {
        self.last_by_queue.get(&queue).copied().unwrap_or(0)
    }

    pub fn is_pending(&self, place: Place) -> bool {
        self.pending.contains_key(&place)
    }

    pub fn oldest(&self) -> Option<Place> {
        self.pending.keys().next().copied()
    }

    /// Whether the next work in `queue` runs after a place in `other`.
    pub fn follows(&self, queue: usize, other: usize, place: Place) -> bool {
        self.pending
            .get(&self.end_of(queue))
            .and_then(|last| last.clock.get(&other))
            .is_some_and(|known| *known >= place)
    }

    /// Takes the work that must run for a place to be reached, in order, up to the first that is stalled.
    pub fn take_until(&mut self, place: Place) -> Vec<W> {
        let (mut wanted, mut taken) = (vec![place], Vec::new());
        while let Some(place) = wanted.pop() {
            let Some(item) = self.pending.get(&place) else { continue };
            if let Some(earlier) = item.after.into_iter().find(|earlier| self.is_pending(*earlier)) {
                wanted.extend([place, earlier]);
            } else if self.stall == Stall::Everything || (self.stall == Stall::Kernels && item.is_kernel) {
                break;
            } else {
                taken.extend(self.pending.remove(&place).map(|item| item.work));
            }
        }
        taken
    }
}
