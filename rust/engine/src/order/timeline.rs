//! One queue: its stream, the tickets of its work, and how far the device has got with them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use smallvec::SmallVec;

use super::submit::LastWork;
use super::{Event, Launches, Order, Place, Profiler, Ticket, unique_id};
use crate::backend::{Fence, Stream, Streams};
use crate::model::{Error, Result, log_failure};
use crate::system::{Lock, Rank};

/// With more markers than this, each new one has the oldest polled, so that a queue that nobody waits for stays small.
const UNPOLLED_MARKERS: usize = 16;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Role {
    /// A queue that the program puts work on.
    User,
    /// A queue for the engine's own work, such as zeroing a new array.
    Internal,
}

/// Histories refer to a timeline after its queue has gone, so all that belongs to the driver is in `live`.
pub struct Timeline {
    pub id: u64,
    /// A small number that no other open queue of the device has.
    pub lane: usize,
    /// The id of the device's `Order`.
    pub device: u64,
    /// Queues can wait for each other if they have the same number here, which those of two CUDA devices do.
    pub(super) family: u64,
    pub(super) device_name: Arc<str>,
    pub(super) role: Role,
    /// It changes only while `live` is locked.
    pub(super) issued: AtomicU64,
    completed: AtomicU64,
    /// How many more markers may be put between unrelated pieces of work. See `Timeline::separate`.
    pub(super) separations: AtomicU32,
    /// Whether other code has the stream's handle, and so may put work on it that has no ticket.
    is_exposed: AtomicBool,
    /// `None` once the queue has been removed, which is after all its work.
    pub(super) live: Lock<Option<Live>>,
}

pub(super) struct Live {
    /// Oldest first. They come before the stream, so that they are released first.
    markers: VecDeque<Marker>,
    pub stream: Stream,
    /// Whether `stream` is the one that the queue keeps. See `Live::keep_times`.
    is_stream_final: bool,
    /// The queue's first stream, once another has taken its place. Releasing it could wait for its work.
    _replaced: Option<Stream>,
    pub streams: Arc<dyn Streams>,
    pub is_shut: bool,
    /// A closed queue takes no more work, and its stream is not used again: if it was adopted, it may be destroyed.
    pub is_closed: bool,
    /// The last piece of work, unless a marker follows it.
    pub unmarked: Option<LastWork>,
    /// The ticket of the last work that can take long, which is all but marks, preparations and small copies.
    pub last_slow: Ticket,
    /// The ids of the queues that this one has waited for most recently, and up to which ticket.
    pub waited: SmallVec<[(u64, Ticket); 4]>,
    pub launches: Launches,
    pub profiler: Option<Arc<Profiler>>,
}

impl Live {
    /// Moves the queue to a stream that keeps times, for good. A queue starts without one, because times slow all its work
    /// down: on NVIDIA's OpenCL, a request takes 30 us with them and 16 us without.
    pub fn keep_times(&mut self) -> Result<()> {
        if !self.is_stream_final
            && let Some(timed) = self.streams.new_timed_stream()?
        {
            self.streams.wait_for(&timed, &self.streams.mark(&self.stream, false)?)?;
            self._replaced = Some(std::mem::replace(&mut self.stream, timed));
        }
        self.is_stream_final = true;
        Ok(())
    }
}

/// A fence after a queue's work up to a ticket.
#[derive(Clone)]
pub(super) struct Marker {
    pub ticket: Ticket,
    pub fence: Arc<Fence>,
}

impl Timeline {
    pub(super) fn new(order: &Order, lane: usize, role: Role, stream: Stream) -> Self {
        let id = unique_id();
        let live = Live {
            markers: VecDeque::new(),
            stream,
            is_stream_final: false,
            _replaced: None,
            streams: Arc::clone(&order.streams),
            is_shut: false,
            is_closed: false,
            unmarked: None,
            last_slow: 0,
            waited: SmallVec::new(),
            launches: Launches::default(),
            profiler: order.profiler(),
        };
        Self {
            id,
            lane,
            device: order.id,
            family: if order.streams.shares_fences() { 0 } else { order.id },
            device_name: Arc::clone(&order.device_name),
            role,
            issued: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            separations: AtomicU32::new(0),
            is_exposed: AtomicBool::new(false),
            live: Lock::new(Rank::Queue(id), Some(live)),
        }
    }

    /// Refuses what belongs to the device of another queue. `what` is the message's subject.
    #[inline]
    pub fn expect_same_device(&self, other: &Self, what: &str) -> Result<()> {
        if self.device == other.device { Ok(()) } else { Err(self.foreign(other, what)) }
    }

    #[cold]
    fn foreign(&self, other: &Self, what: &str) -> Error {
        let (own, other) = (&self.device_name, &other.device_name);
        Error::Argument(if own == other {
            format!("{what} belongs to another Device that was opened on {own}. Each open has memory of its own.")
        } else {
            format!("{what} belongs to {other}, but this work is for {own}.")
        })
    }

    /// Whether the work with this ticket is not known to be done.
    #[inline]
    pub(super) fn is_pending(&self, ticket: Ticket) -> bool {
        ticket > self.completed.load(Ordering::Acquire)
    }

    /// Takes note that the work up to this ticket is done.
    pub(super) fn advance(&self, ticket: Ticket) {
        self.completed.fetch_max(ticket, Ordering::AcqRel);
    }

    #[inline]
    pub(super) fn issued(&self) -> Ticket {
        self.issued.load(Ordering::Acquire)
    }

    /// Hands out the next ticket. The caller has locked `live`.
    #[inline]
    pub(super) fn issue(&self) -> Ticket {
        let ticket = self.issued() + 1;
        self.issued.store(ticket, Ordering::Release);
        ticket
    }

    /// The place of the last work that was submitted.
    pub fn last_place(self: &Arc<Self>) -> Place {
        Place::new(self, self.issued())
    }

    /// Like `last_place`, but also after the work that other code has put on the stream.
    pub(super) fn place_after_all(self: &Arc<Self>) -> Place {
        if self.is_exposed()
            && let Some(live) = self.live.lock().as_mut().filter(|live| !live.is_closed)
        {
            self.issue();
            live.unmarked = None;
        }
        self.last_place()
    }

    /// Returns the stream's handle, for other code to put work on. It is 0 once the queue has been removed.
    pub fn expose(&self) -> Result<usize> {
        self.is_exposed.store(true, Ordering::Release);
        let mut live = self.live.lock();
        let Some(live) = live.as_mut() else { return Ok(0) };
        // The other code may ask its own events for their times.
        live.keep_times()?;
        Ok(live.stream.raw::<()>() as usize)
    }

    /// Takes note that the stream belongs to other code.
    pub fn note_adopted(&self) {
        self.is_exposed.store(true, Ordering::Release);
        self.live.lock().iter_mut().for_each(|live| live.is_stream_final = true);
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Acquire)
    }

    /// Takes no more work, and returns the place after which the queue can be removed.
    pub fn close(self: &Arc<Self>) -> Place {
        let mut live = self.live.lock();
        if let Some(live) = live.as_mut().filter(|live| !live.is_closed) {
            let last = if self.is_exposed() { self.issue() } else { self.issued() };
            if self.marker_after(live, last).is_err() {
                self.finish(live);
            }
            live.is_closed = true;
        }
        self.last_place()
    }

    pub(super) fn set_profiler(&self, profiler: Option<&Arc<Profiler>>) {
        self.live.lock().iter_mut().for_each(|live| live.profiler = profiler.cloned());
    }

    pub(super) fn shut(&self) {
        if let Some(live) = self.live.lock().as_mut() {
            live.is_shut = true;
        }
    }

    pub(super) fn drain(&self) {
        if let Some(live) = self.live.lock().as_mut() {
            self.finish(live);
        }
    }

    /// Blocks until the work so far has ended. Work that fails has ended too.
    pub(super) fn finish(&self, live: &mut Live) {
        match live.markers.back() {
            Some(last) if live.is_closed => log_failure(live.streams.wait(&last.fence)),
            None if live.is_closed => {}
            _ => log_failure(live.streams.finish(&live.stream)),
        }
        live.unmarked = None;
        self.advance(self.issued());
    }

    /// Releases the stream, and returns the last launches unless that has been done before.
    pub(super) fn end(&self) -> Option<Launches> {
        let live = self.live.lock().take();
        self.advance(Ticket::MAX);
        live.map(|live| live.launches)
    }

    pub(super) fn launches(&self) -> Launches {
        self.live.lock().as_ref().map(|live| live.launches.clone()).unwrap_or_default()
    }

    /// The first marker after a ticket, which is added if there is none yet. It is `None` if that work is done.
    pub(super) fn marker_after(&self, live: &mut Live, ticket: Ticket) -> Result<Option<Marker>> {
        self.poll(live, ticket)?;
        if !self.is_pending(ticket) {
            return Ok(None);
        }
        match live.markers.get(live.markers.partition_point(|marker| marker.ticket < ticket)) {
            Some(marker) => Ok(Some(marker.clone())),
            None => self.mark(live, false).map(Some),
        }
    }

    #[inline(never)]
    pub(super) fn mark(&self, live: &mut Live, timed: bool) -> Result<Marker> {
        self.make_room_for_marker(live)?;
        let fence = live.streams.mark(&live.stream, timed)?;
        Ok(self.add_marker(live, fence))
    }

    /// Whether other code is capturing the stream. Its work then goes into that code's graph, and no fence can mark it.
    pub fn is_captured(&self) -> bool {
        self.is_exposed() && self.live.lock().as_ref().is_some_and(|live| self.check_not_captured(live).is_err())
    }

    pub(super) fn check_not_captured(&self, live: &Live) -> Result<()> {
        if self.is_exposed() && live.streams.is_capturing(&live.stream) {
            return Err(Error::State(format!(
                "A queue of {} is being captured by cuStreamBeginCapture, so it can neither wait nor be waited for. \
                 End that capture first, or use CommandQueue.capture.",
                self.device_name
            )));
        }
        Ok(())
    }

    pub(super) fn make_room_for_marker(&self, live: &mut Live) -> Result<()> {
        self.check_not_captured(live)?;
        self.poll(live, 0)?;
        if live.markers.len() > UNPOLLED_MARKERS { self.poll(live, self.issued()) } else { Ok(()) }
    }

    /// The fence follows all work so far.
    pub(super) fn add_marker(&self, live: &mut Live, fence: Fence) -> Marker {
        let marker = Marker { ticket: self.issued(), fence: Arc::new(fence) };
        live.markers.push_back(marker.clone());
        live.unmarked = None;
        marker
    }

    pub(super) fn event(self: &Arc<Self>, live: &Live, marker: Marker) -> Event {
        Event::new(Place::new(self, marker.ticket), marker.fence, Arc::clone(&live.streams))
    }

    /// Drops the markers that are known to be passed, and asks the driver about the others until a ticket is done.
    fn poll(&self, live: &mut Live, until: Ticket) -> Result<()> {
        while let Some(oldest) = live.markers.front() {
            if self.is_pending(oldest.ticket) {
                if !self.is_pending(until) || !live.streams.is_passed(&oldest.fence)? {
                    break;
                }
                self.advance(oldest.ticket);
            }
            live.markers.pop_front();
        }
        Ok(())
    }
}
