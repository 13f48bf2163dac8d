//! Runs the work on each array in the order it was issued, on whichever queues.
//!
//! Each piece of work gets a ticket from the device's clock, and each array remembers the tickets of the work that
//! last touched its ranges. New work that conflicts with work on another queue makes its stream wait for a fence
//! there. Within one queue the stream's own order is enough, so launches there reach the driver with nothing between.

mod history;
mod timeline;

use std::any::Any;
use std::sync::Arc;

use slab::Slab;
use smallvec::SmallVec;

pub use self::history::Access;
use self::history::History;
pub use self::timeline::Marker;
use self::timeline::Timeline;
use crate::Result;
use crate::backend::{Backend, Fence, Span, Stream};
use crate::error::log_failure;
use crate::fault::Launches;
use crate::launch::Memo;

pub type QueueId = usize;
pub type ArrayId = usize;
pub type Ticket = u64;
/// Something that pending work needs. It is dropped when the last such work is done.
pub type Held = Arc<dyn Any + Send + Sync>;

pub const DEFAULT_QUEUE: QueueId = 0;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Work {
    Launch,
    /// An allocation, a fill, a copy or a wait.
    Other,
}

pub struct Order {
    backend: Arc<dyn Backend>,
    /// Never runs backwards, so a ticket of a removed queue is in the past of whichever queue reuses its id.
    clock: Ticket,
    queues: Slab<Timeline>,
    arrays: Slab<Entry>,
    /// The variables that a program's kernels may touch with no argument for it, by the program's id.
    implied: Vec<(usize, Access)>,
    /// Changes whenever an array goes, or what is implied changes. It is never 0.
    epoch: u64,
    /// Of all arrays together.
    claims: usize,
    pub memos: Slab<Option<Box<Memo>>>,
    pub launches: Launches,
    pub shut: bool,
}

struct Entry {
    /// The id in its low half, and above it what tells this array from an earlier one with that id.
    key: u64,
    whole: Span,
    history: History,
}

impl Order {
    pub fn new(backend: Arc<dyn Backend>, home: Arc<Stream>) -> Self {
        let mut queues = Slab::new();
        queues.insert(Timeline::new(DEFAULT_QUEUE, home, 0));
        Self {
            backend,
            clock: 0,
            queues,
            arrays: Slab::new(),
            implied: Vec::new(),
            epoch: 1,
            claims: 0,
            memos: Slab::new(),
            launches: Launches::default(),
            shut: false,
        }
    }

    pub fn add_queue(&mut self, stream: Stream) -> Result<QueueId> {
        self.collect();
        let slot = self.queues.vacant_entry();
        let id = slot.key();
        slot.insert(Timeline::new(id, Arc::new(stream), self.clock));
        Ok(id)
    }

    pub fn stream(&self, queue: QueueId) -> &Stream {
        &self.queues[queue].stream
    }

    /// The queue's pending work goes on, and stays in the order.
    pub fn remove_queue(&mut self, queue: QueueId) {
        self.queues[queue].closed = true;
        self.collect();
    }

    /// Adds an array whose memory has just been allocated in the default queue's order.
    /// Returns its id, and a key by which `find` finds it.
    pub fn add_array(&mut self, whole: Span) -> (ArrayId, u64) {
        let (key, bytes) = (self.clock << 32 | self.arrays.vacant_key() as u64, whole.bytes);
        let array = self.arrays.insert(Entry { key, whole, history: History::default() });
        let all = [Access { array, start: 0, end: bytes, write: true }];
        self.issue(DEFAULT_QUEUE, Work::Other, Access::footprint(&all), &all);
        (array, key)
    }

    /// A range of an array, unless that has been removed. This saves a launch taking a use of each of its arrays.
    #[inline]
    pub fn find(&self, key: u64, offset: usize, bytes: usize) -> Option<(ArrayId, Span)> {
        let array = key as u32 as ArrayId;
        Some((array, Span::new(self.arrays.get(array).filter(|entry| entry.key == key)?.whole.buffer, offset, bytes)))
    }

    /// While it stays the same, so do the answers of `find` and `implied`.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn key_of(&self, array: ArrayId) -> u64 {
        self.arrays[array].key
    }

    /// Drops `memory` once no queue but the default one, in whose order it is freed, has work on it.
    pub fn remove_array(&mut self, array: ArrayId, memory: &Held) {
        self.epoch += 1;
        self.implied.retain(|(_, access)| access.array != array);
        for (queue, ticket) in self.arrays.remove(array).history.work().filter(|(queue, _)| *queue != DEFAULT_QUEUE) {
            if let Some(timeline) = self.queues.get_mut(queue).filter(|timeline| timeline.is_pending(ticket)) {
                timeline.hold(memory);
            }
        }
        self.collect();
    }

    pub fn add_implied(&mut self, program: usize, access: Access) {
        self.epoch += 1;
        self.implied.push((program, access));
    }

    pub fn remove_implied(&mut self, program: usize) {
        self.implied.retain(|(owner, _)| *owner != program);
    }

    #[inline]
    pub fn implied(&self, program: usize) -> impl Iterator<Item = Access> {
        self.implied.iter().filter(move |(owner, _)| *owner == program).map(|(_, access)| *access)
    }

    /// Drops something once all work so far is done.
    pub fn retire(&mut self, held: &Held) {
        self.queues.iter_mut().for_each(|(_, timeline)| timeline.hold(held));
        self.collect();
    }

    /// The stream, if some work is still the device's last and no marker follows it. More work on the same ranges can
    /// then be enqueued as a part of it.
    #[inline]
    pub fn prolong(&self, (queue, ticket): (QueueId, Ticket)) -> Option<&Stream> {
        let timeline =
            self.queues.get(queue).filter(|timeline| self.clock == ticket && timeline.is_open_ended(ticket))?;
        Some(&timeline.stream)
    }

    /// Returns the work's ticket.
    #[inline]
    pub fn submit(
        &mut self,
        queue: QueueId,
        work: Work,
        accesses: &[Access],
        enqueue: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<Ticket> {
        let several_queues = self.queues.len() > 1;
        let footprint = Access::footprint(accesses);
        self.queues[queue].separate(&*self.backend, work, footprint, several_queues)?;
        if several_queues {
            self.follow_other_queues(queue, accesses)?;
        }
        enqueue(&self.queues[queue].stream)?;
        self.backend.flush(&self.queues[queue].stream);
        self.issue(queue, work, footprint, accesses);
        Ok(self.clock)
    }

    /// Like `submit`, for work that comes with a fence of its own.
    pub fn submit_marked(
        &mut self,
        queue: QueueId,
        accesses: &[Access],
        enqueue: impl FnOnce(&Stream) -> Result<Fence>,
    ) -> Result<Marker> {
        let mut fence = None;
        self.queues[queue].poll_if_crowded(&*self.backend)?;
        self.submit(queue, Work::Other, accesses, |stream| enqueue(stream).map(|it| fence = Some(it)))?;
        Ok(self.queues[queue].add_marker(fence.expect("the work was enqueued")))
    }

    #[inline(never)]
    fn follow_other_queues(&mut self, queue: QueueId, accesses: &[Access]) -> Result<()> {
        let markers = self.markers_before(accesses, Some(queue))?;
        markers.iter().try_for_each(|marker| self.backend.hold(&self.queues[queue].stream, &marker.fence))
    }

    #[inline]
    fn issue(&mut self, queue: QueueId, work: Work, footprint: usize, accesses: &[Access]) {
        self.clock += 1;
        self.queues[queue].issued(self.clock, work, footprint);
        let is_pending = |queue, ticket| self.queues.get(queue).is_some_and(|it: &Timeline| it.is_pending(ticket));
        for access in accesses {
            self.arrays[access.array].history.record(*access, queue, self.clock, is_pending);
        }
    }

    /// A new marker at the end of a queue. It also covers work that reached the stream by another way.
    pub fn mark(&mut self, queue: QueueId, timed: bool) -> Result<Marker> {
        self.issue(queue, Work::Other, 0, &[]);
        self.queues[queue].mark(&*self.backend, timed)
    }

    /// What must be passed before these accesses: at most one marker for each queue other than `own`.
    pub fn markers_before(&mut self, accesses: &[Access], own: Option<QueueId>) -> Result<SmallVec<[Marker; 2]>> {
        let mut latest: SmallVec<[(QueueId, Ticket); 2]> = SmallVec::new();
        let conflicts = accesses.iter().flat_map(|access| self.arrays[access.array].history.conflicts(*access));
        for (queue, ticket) in conflicts.filter(|(queue, _)| Some(*queue) != own) {
            match latest.iter_mut().find(|(known, _)| *known == queue) {
                Some((_, known)) => *known = ticket.max(*known),
                None => latest.push((queue, ticket)),
            }
        }
        let mut markers = SmallVec::new();
        for (queue, ticket) in latest {
            if let Some(timeline) = self.queues.get_mut(queue) {
                markers.extend(timeline.marker_after(&*self.backend, ticket)?);
            }
        }
        Ok(markers)
    }

    pub fn markers_after_all(&mut self) -> Result<Vec<Marker>> {
        let markers = self.queues.iter_mut().map(|(_, timeline)| timeline.marker_at_end(&*self.backend).transpose());
        markers.flatten().collect()
    }

    /// Takes note that the device has passed a marker.
    pub fn passed(&mut self, marker: &Marker) {
        if let Some(timeline) = self.queues.get_mut(marker.queue) {
            timeline.advance(marker.ticket);
        }
        self.collect();
    }

    /// Lets go of what finished work was holding, and of closed queues that have run empty.
    pub fn collect(&mut self) {
        self.queues.retain(|_, timeline| timeline.collect(&*self.backend));
    }

    /// Blocks until all work is done, and lets go of what it held.
    pub fn drain(&mut self) {
        for (_, timeline) in &mut self.queues {
            log_failure(self.backend.finish(&timeline.stream));
            timeline.advance(self.clock);
        }
    }

    /// Whether a blocking copy in progress conflicts with one of these accesses.
    #[inline]
    pub fn is_claimed(&self, accesses: &[Access]) -> bool {
        self.claims > 0
            && accesses
                .iter()
                .any(|access| self.arrays[access.array].history.claims.iter().any(|claim| claim.conflicts(access)))
    }

    /// A blocking copy runs outside the queues, so it claims its range, and conflicting work waits on the host.
    pub fn claim(&mut self, access: Access) {
        self.arrays[access.array].history.claims.push(access);
        self.claims += 1;
    }

    pub fn end_claim(&mut self, access: Access) {
        let claims = &mut self.arrays[access.array].history.claims;
        if let Some(index) = claims.iter().position(|claim| *claim == access) {
            claims.swap_remove(index);
            self.claims -= 1;
        }
    }
}
