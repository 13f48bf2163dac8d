//! The pinned memory and streams that transfers go through.

use std::ops::Deref;
use std::sync::Arc;
use std::thread;

use parking_lot::{Condvar, Mutex};

use crate::backend::{Backend, Stream};
use crate::error::log_failure;
use crate::{Error, HostMemory, Result};

/// The size of a slot, and so of the largest chunk.
pub const SLOT: usize = 4 << 20;
/// The most pinned memory that a ring takes.
const CAPACITY: usize = 128 << 20;

/// Lanes are made when they are first needed, since pinning takes milliseconds for each.
pub struct Ring {
    pub(super) backend: Arc<dyn Backend>,
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    idle: Vec<Lane>,
    unmade: usize,
}

/// What one thread needs to keep a copy in flight while it fills or empties the next.
pub struct Lane {
    pub slots: [Slot; 2],
}

/// With a stream of its own, a chunk takes two driver calls. Events on a shared one take five, and the threads then
/// queue for the driver's lock.
pub struct Slot {
    pub stream: Stream,
    pub memory: Box<dyn HostMemory>,
}

impl Ring {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        let state = State { idle: Vec::new(), unmade: CAPACITY / (2 * SLOT) };
        Self { backend, state: Mutex::new(state), freed: Condvar::new() }
    }

    /// Waits if other transfers have every lane.
    pub(super) fn take(&self) -> Result<Lease<'_>> {
        let mut state = self.state.lock();
        self.freed.wait_while(&mut state, |state| state.is_used_up());
        let idle = state.reserve();
        drop(state);
        self.lease(idle)
    }

    pub(super) fn try_take(&self) -> Option<Lease<'_>> {
        let idle = Some(self.state.lock()).filter(|state| !state.is_used_up())?.reserve();
        self.lease(idle).inspect_err(|error| log::debug!("A transfer goes on with fewer threads: {error}")).ok()
    }

    /// Unpins the lanes that are not in use.
    pub fn shrink(&self) {
        let idle = std::mem::take(&mut self.state.lock().idle);
        let count = idle.len();
        drop(idle);
        self.state.lock().unmade += count;
        self.freed.notify_all();
    }

    /// Waits for whatever a failed transfer has left in flight.
    pub(super) fn drain(&self, lane: &Lane) {
        lane.slots.iter().for_each(|slot| log_failure(self.backend.finish(&slot.stream)));
    }

    fn lease(&self, idle: Option<Lane>) -> Result<Lease<'_>> {
        // Made first, so that the reservation is returned if making the lane fails.
        let mut lease = Lease { ring: self, lane: idle };
        if lease.lane.is_none() {
            let slot =
                || Ok::<_, Error>(Slot { stream: self.backend.new_stream(false)?, memory: self.backend.pin(SLOT)? });
            lease.lane = Some(Lane { slots: [slot()?, slot()?] });
        }
        Ok(lease)
    }
}

impl State {
    fn is_used_up(&self) -> bool {
        self.idle.is_empty() && self.unmade == 0
    }

    /// An idle lane, or else the right to make one.
    fn reserve(&mut self) -> Option<Lane> {
        let idle = self.idle.pop();
        self.unmade -= usize::from(idle.is_none());
        idle
    }
}

pub(super) struct Lease<'a> {
    ring: &'a Ring,
    lane: Option<Lane>,
}

impl Deref for Lease<'_> {
    type Target = Lane;

    fn deref(&self) -> &Lane {
        self.lane.as_ref().expect("a lease is handed out with its lane")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(lane) = self.lane.as_ref().filter(|_| thread::panicking()) {
            self.ring.drain(lane);
        }
        let mut state = self.ring.state.lock();
        match self.lane.take() {
            Some(lane) => state.idle.push(lane),
            None => state.unmade += 1,
        }
        self.ring.freed.notify_one();
    }
}
