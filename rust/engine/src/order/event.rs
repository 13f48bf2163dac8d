//! Places in a queue, and the events by which a thread waits for one.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{hint, thread};

use smallvec::SmallVec;

use super::{Ticket, Timeline};
use crate::backend::{Fence, Streams};
use crate::model::Result;

/// A wait polls for this long before its caller parks, since parking and waking cost about a tenth of it.
const SPIN: Duration = Duration::from_millis(1);
/// After this long, the poll lets other threads run in between. On a CPU device they are the ones doing the work.
const BUSY_SPIN: Duration = Duration::from_micros(30);

/// The end of one piece of work in a queue. It costs no driver call until somebody needs to wait for it.
#[derive(Clone)]
pub struct Place {
    pub timeline: Arc<Timeline>,
    pub ticket: Ticket,
}

/// At most one place for each queue.
#[derive(Clone, Default)]
pub struct Places(SmallVec<[Place; 2]>);

/// A place that has a fence of the driver behind it.
#[derive(Clone)]
pub struct Event {
    pub(crate) place: Place,
    pub(crate) fence: Arc<Fence>,
    streams: Arc<dyn Streams>,
}

impl Place {
    pub(super) fn new(timeline: &Arc<Timeline>, ticket: Ticket) -> Self {
        Self { timeline: Arc::clone(timeline), ticket }
    }

    /// Whether the work is known to be done. It takes no lock and calls no driver.
    #[inline]
    pub fn is_done(&self) -> bool {
        !self.timeline.is_pending(self.ticket)
    }

    /// Like `is_done`, but it asks the driver unless another thread is using the queue. After a failure, nothing is
    /// known to be done.
    pub fn poll(&self) -> bool {
        let ask = || {
            let mut live = self.timeline.live.try_lock()?;
            self.timeline.marker_after(live.as_mut()?, self.ticket).ok()
        };
        self.is_done() || matches!(ask(), Some(None))
    }

    /// An event at or after this place, or `None` if the work is done.
    pub fn event(&self) -> Result<Option<Event>> {
        if self.is_done() {
            return Ok(None);
        }
        let mut live = self.timeline.live.lock();
        let Some(live) = live.as_mut() else { return Ok(None) };
        Ok(self.timeline.marker_after(live, self.ticket)?.map(|marker| self.timeline.event(live, marker)))
    }

    /// Blocks until the work has ended, even if the driver reports a failure.
    pub fn wait(&self) -> Result<()> {
        self.event().and_then(|event| event.map_or(Ok(()), |event| event.wait())).inspect_err(|_| self.timeline.drain())
    }
}

impl Places {
    /// Adds a place, or moves the one that is known for its queue forward.
    pub(super) fn add(&mut self, timeline: &Arc<Timeline>, ticket: Ticket) {
        match self.0.iter_mut().find(|known| Arc::ptr_eq(&known.timeline, timeline)) {
            Some(known) => known.ticket = known.ticket.max(ticket),
            None => self.0.push(Place::new(timeline, ticket)),
        }
    }

    pub fn forget_done(&mut self) {
        self.0.retain(|place| !place.is_done());
    }

    pub fn iter(&self) -> impl Iterator<Item = &Place> {
        self.0.iter()
    }

    pub fn are_done(&self) -> bool {
        self.iter().all(Place::is_done)
    }

    /// Polls every place, so that each gets its fence now and not behind later work.
    pub fn poll(&self) -> bool {
        self.iter().filter(|place| !place.poll()).count() == 0
    }

    /// An event for each place that is not done.
    pub fn events(&self) -> Result<Vec<Event>> {
        self.iter().filter_map(|place| place.event().transpose()).collect()
    }

    /// Waits for as long as that is cheaper than parking, and returns an event that is still pending if there is one.
    pub fn wait_briefly(&self) -> Result<Option<Event>> {
        Event::first_pending(&self.events()?, Event::wait_briefly)
    }
}

impl Extend<Place> for Places {
    fn extend<I: IntoIterator<Item = Place>>(&mut self, places: I) {
        places.into_iter().for_each(|place| self.add(&place.timeline, place.ticket));
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        let mut all = Self::default();
        all.extend(places);
        all
    }
}

impl Event {
    pub(super) fn new(place: Place, fence: Arc<Fence>, streams: Arc<dyn Streams>) -> Self {
        Self { place, fence, streams }
    }

    /// A number for the event's queue, and its ticket there. The events of one queue complete in that order.
    pub fn position(&self) -> (u64, Ticket) {
        (self.place.timeline.id, self.place.ticket)
    }

    /// The `cl_event` or `CUevent`, which lasts as long as this does.
    pub fn driver_handle(&self) -> usize {
        self.fence.raw::<()>() as usize
    }

    /// It takes no lock. If it fails, the work has ended too, so the caller can release what that work was using.
    pub fn is_complete(&self) -> Result<bool> {
        let is_passed = self.streams.is_passed(&self.fence).inspect_err(|_| drop(self.wait()))?;
        if is_passed {
            self.place.timeline.advance(self.place.ticket);
        }
        Ok(is_passed)
    }

    /// Waits for as long as that is cheaper than parking, and says whether the event completed.
    pub fn wait_briefly(&self) -> Result<bool> {
        let start = Instant::now();
        while !self.is_complete()? {
            match start.elapsed() {
                waited if waited > SPIN => return Ok(false),
                waited if waited > BUSY_SPIN => thread::yield_now(),
                _ => hint::spin_loop(),
            }
        }
        Ok(true)
    }

    /// The first event that is not complete. `is_over` polls an event, or waits for it briefly.
    pub(crate) fn first_pending(events: &[Self], is_over: impl Fn(&Self) -> Result<bool>) -> Result<Option<Self>> {
        for event in events {
            if !event.place.is_done() && !is_over(event)? {
                return Ok(Some(event.clone()));
            }
        }
        Ok(None)
    }

    /// Blocks in the driver, where no interrupt ends the wait.
    pub fn wait(&self) -> Result<()> {
        self.streams.wait(&self.fence)?;
        self.place.timeline.advance(self.place.ticket);
        Ok(())
    }

    /// Both events are timed and complete.
    pub fn nanos_since(&self, start: &Self) -> Result<i64> {
        self.place.timeline.expect_same_device(&start.place.timeline, "The other event")?;
        self.streams.nanos_between(&start.fence, &self.fence)
    }
}
