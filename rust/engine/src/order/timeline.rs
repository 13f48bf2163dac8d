//! How far one queue has got.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Held, QueueId, Ticket, Work};
use crate::Result;
use crate::backend::{Backend, Fence, Stream};

/// With more markers than this, each new one has the oldest polled, so that a queue nobody waits for stays small.
const UNPOLLED_MARKERS: usize = 16;

/// A fence after a queue's work up to a ticket.
#[derive(Clone)]
pub struct Marker {
    pub fence: Arc<Fence>,
    pub ticket: Ticket,
    /// Unlike a queue's id, unique in the process.
    pub stream: u64,
    pub(super) queue: QueueId,
}

pub struct Timeline {
    id: QueueId,
    serial: u64,
    pub stream: Arc<Stream>,
    pub closed: bool,
    issued: Ticket,
    completed: Ticket,
    /// The kind and footprint of the last work, unless a marker follows it.
    unmarked: Option<(Work, usize)>,
    /// Oldest first, and none that is known to be passed.
    markers: VecDeque<Marker>,
    held: VecDeque<(Ticket, Held)>,
}

impl Timeline {
    pub fn new(id: QueueId, stream: Arc<Stream>, now: Ticket) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self {
            id,
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            stream,
            closed: false,
            issued: now,
            completed: now,
            unmarked: None,
            markers: VecDeque::new(),
            held: VecDeque::new(),
        }
    }

    #[inline]
    pub fn is_pending(&self, ticket: Ticket) -> bool {
        ticket > self.completed
    }

    #[inline]
    pub fn is_open_ended(&self, ticket: Ticket) -> bool {
        self.unmarked.is_some() && self.is_pending(ticket)
    }

    #[inline]
    pub fn issued(&mut self, ticket: Ticket, work: Work, footprint: usize) {
        self.issued = ticket;
        self.unmarked = Some((work, footprint));
    }

    /// Called before new work. A fence can only go at the stream's end, so whoever later depends on the previous work
    /// would wait for the new work too, unless a marker goes between them now. Work on the same ranges needs none. With
    /// one queue, only the first launch after other work gets one, so that a kernel holds up no unrelated copy.
    #[inline]
    pub fn separate(
        &mut self,
        backend: &dyn Backend,
        work: Work,
        footprint: usize,
        several_queues: bool,
    ) -> Result<()> {
        if let Some((last_work, last_footprint)) = self.unmarked
            && last_footprint != footprint
            && (several_queues || (work == Work::Launch && last_work == Work::Other))
        {
            self.mark(backend, false)?;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn mark(&mut self, backend: &dyn Backend, timed: bool) -> Result<Marker> {
        self.poll_if_crowded(backend)?;
        Ok(self.add_marker(backend.mark(&self.stream, timed)?))
    }

    pub fn poll_if_crowded(&mut self, backend: &dyn Backend) -> Result<()> {
        if self.markers.len() > UNPOLLED_MARKERS { self.poll(backend, self.issued) } else { Ok(()) }
    }

    /// The fence follows all work so far.
    pub fn add_marker(&mut self, fence: Fence) -> Marker {
        let marker = Marker { fence: Arc::new(fence), ticket: self.issued, stream: self.serial, queue: self.id };
        self.markers.push_back(marker.clone());
        self.unmarked = None;
        marker
    }

    /// The first marker after a ticket, or `None` if that work is done.
    pub fn marker_after(&mut self, backend: &dyn Backend, ticket: Ticket) -> Result<Option<Marker>> {
        self.poll(backend, ticket)?;
        if !self.is_pending(ticket) {
            return Ok(None);
        }
        match self.markers.get(self.markers.partition_point(|marker| marker.ticket < ticket)) {
            Some(marker) => Ok(Some(marker.clone())),
            None => self.mark(backend, false).map(Some),
        }
    }

    pub fn marker_at_end(&mut self, backend: &dyn Backend) -> Result<Option<Marker>> {
        self.marker_after(backend, self.issued)
    }

    /// Advances over the markers that are passed, until a ticket is done.
    fn poll(&mut self, backend: &dyn Backend, until: Ticket) -> Result<()> {
        while let Some(oldest) = self.markers.front()
            && self.is_pending(until)
            && backend.is_passed(&oldest.fence)?
        {
            self.advance(oldest.ticket);
        }
        Ok(())
    }

    pub fn advance(&mut self, ticket: Ticket) {
        self.completed = self.completed.max(ticket);
        self.markers.drain(..self.markers.partition_point(|marker| marker.ticket <= ticket));
        self.held.drain(..self.held.partition_point(|(until, _)| *until <= ticket));
    }

    /// Keeps something until the work so far is done.
    pub fn hold(&mut self, held: &Held) {
        if self.is_pending(self.issued) {
            self.held.push_back((self.issued, Arc::clone(held)));
        }
    }

    /// Lets go of what it can, and says whether the queue is still needed.
    pub fn collect(&mut self, backend: &dyn Backend) -> bool {
        let awaited = if self.closed { Some(self.issued) } else { self.held.back().map(|(until, _)| *until) };
        // After an error nothing is known to be done, so all is kept until the device goes.
        awaited.is_none_or(|ticket| !matches!(self.marker_after(backend, ticket), Ok(None)) || !self.closed)
    }
}
