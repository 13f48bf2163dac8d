//! Runs the work on each piece of memory in the order in which it was issued, on whichever queues.
//!
//! Each queue has a `Timeline`, which numbers its work with tickets. Each piece of memory, on a device or on the host,
//! has an `Allocation`, which remembers the tickets of the work that last touched its ranges. `Timeline::submit` joins
//! the two: if new work conflicts with work on another queue, its stream first waits for a fence in that queue. Within
//! one queue the stream's own order is enough.
//!
//! No lock covers a whole device, so threads that have their own queues and arrays never meet.

mod allocation;
mod event;
mod history;
mod launches;
mod profile;
mod submit;
#[cfg(test)]
mod tests;
mod timeline;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use slab::Slab;

pub(crate) use self::allocation::{Access, Allocation, Claimant, View};
pub use self::event::Event;
pub(crate) use self::event::{Place, Places};
pub(crate) use self::launches::Launches;
pub use self::profile::{Interval, Profile, Profiler, Total, thread_number};
pub(crate) use self::submit::{Stamp, Submission, Work};
pub(crate) use self::timeline::{Role, Timeline};
use crate::backend::{Stream, Streams};
use crate::model::{Error, Result};

/// The number of a piece of work in its queue. The first is 1.
pub type Ticket = u64;

/// Returns a number that no other call in this process returns.
pub fn unique_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// The queues of one device.
pub struct Order {
    /// Tells this device from all others, those on the same GPU included.
    pub id: u64,
    device_name: Arc<str>,
    streams: Arc<dyn Streams>,
    /// The index of a queue is its lane.
    queues: Mutex<Slab<Arc<Timeline>>>,
    /// It is set while `queues` is locked, so that no queue is added unseen.
    is_shut: AtomicBool,
    /// The last launches of the queues that have been removed.
    past_launches: Mutex<Launches>,
    /// The profile that is running. Each queue has a reference of its own, which costs a launch no lock.
    profiler: Mutex<Option<Arc<Profiler>>>,
}

impl Order {
    pub fn new(device_name: &str, streams: Arc<dyn Streams>) -> Self {
        Self {
            id: unique_id(),
            device_name: device_name.into(),
            streams,
            queues: Mutex::default(),
            is_shut: AtomicBool::new(false),
            past_launches: Mutex::default(),
            profiler: Mutex::default(),
        }
    }

    pub fn add_queue(&self, stream: Stream, role: Role) -> Result<Arc<Timeline>> {
        let mut queues = self.queues.lock();
        self.check_open()?;
        let slot = queues.vacant_entry();
        let timeline = Arc::new(Timeline::new(self, slot.key(), role, stream));
        Ok(Arc::clone(slot.insert(timeline)))
    }

    /// Releases the stream of a queue whose work is done. Removing a queue twice does nothing.
    pub fn remove_queue(&self, timeline: &Timeline) {
        if let Some(launches) = timeline.end() {
            self.past_launches.lock().merge(&launches);
            self.queues.lock().remove(timeline.lane);
        }
    }

    #[inline]
    pub fn check_open(&self) -> Result<()> {
        if self.is_shut.load(Ordering::Relaxed) { Err(closed(&self.device_name)) } else { Ok(()) }
    }

    /// Refuses all further work. What is queued goes on.
    pub fn shut(&self) {
        let queues = self.queues.lock();
        self.is_shut.store(true, Ordering::Relaxed);
        drop(queues);
        self.timelines().iter().for_each(|timeline| timeline.shut());
    }

    /// The end of each queue that has work pending. Work that other code has put on an exposed stream counts too.
    pub fn ends(&self) -> Places {
        self.timelines().iter().map(Timeline::place_after_all).filter(|place| !place.is_done()).collect()
    }

    /// Like `ends`, but only for the queues whose streams other code can use.
    pub fn exposed_ends(&self) -> Places {
        self.timelines().iter().filter(|timeline| timeline.is_exposed()).map(Timeline::place_after_all).collect()
    }

    /// Whether all work that was submitted here is known to be done. It never waits.
    pub fn is_quiet(&self) -> bool {
        self.timelines().iter().all(|timeline| timeline.last_place().poll())
    }

    /// Blocks until all work is done.
    pub fn drain(&self) {
        self.timelines().iter().for_each(|timeline| timeline.drain());
    }

    /// Blocks until all work is done, and releases every stream.
    pub fn close(&self) {
        self.shut();
        self.drain();
        self.timelines().iter().for_each(|timeline| self.remove_queue(timeline));
    }

    /// Times all work from now on. `stream` is new, and can have timed fences.
    pub fn start_profile(&self, stream: &Stream) -> Result<Arc<Profiler>> {
        self.check_open()?;
        let new = Arc::new(Profiler::new(&self.streams, stream)?);
        if !Arc::ptr_eq(self.profiler.lock().get_or_insert_with(|| Arc::clone(&new)), &new) {
            return Err(Error::State(format!("Device {} is being profiled already.", self.device_name)));
        }
        self.timelines().iter().for_each(|timeline| timeline.set_profiler(Some(&new)));
        Ok(new)
    }

    pub fn stop_profile(&self) {
        *self.profiler.lock() = None;
        self.timelines().iter().for_each(|timeline| timeline.set_profiler(None));
    }

    pub fn profiler(&self) -> Option<Arc<Profiler>> {
        self.profiler.lock().clone()
    }

    /// Runs work outside all queues, and times it if a profile is running.
    pub fn time_on_host<T>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.profiler() {
            Some(profiler) => profiler.time_on_host(name, 0, work),
            None => work(),
        }
    }

    /// The kernels that were launched last, on any queue.
    pub fn last_launches(&self) -> Launches {
        let mut launches = self.past_launches.lock().clone();
        self.timelines().iter().for_each(|timeline| launches.merge(&timeline.launches()));
        launches
    }

    fn timelines(&self) -> Vec<Arc<Timeline>> {
        self.queues.lock().iter().map(|(_, timeline)| Arc::clone(timeline)).collect()
    }
}

#[cold]
fn closed(device_name: &str) -> Error {
    Error::Closed(format!("Device {device_name} is closed."))
}
