//! Pinned memory in slots of one size, each for one small copy at a time.

use std::sync::Arc;

use parking_lot::Mutex;

use super::HostBytes;
use super::plan::Plan;
use crate::backend::{Backend, Owner};
use crate::model::{Direction, Result};
use crate::order::Place;
use crate::system::HostMemory;

/// `COUNT` slots of `BYTES` bytes. They are pinned when the first one is needed.
#[derive(Default)]
pub struct Slots<const COUNT: usize, const BYTES: usize>(Option<Arc<Pinned>>);

struct Pinned {
    memory: Box<dyn HostMemory>,
    slot_bytes: usize,
    states: Mutex<Vec<State>>,
}

#[derive(Clone, Default)]
struct State {
    is_taken: bool,
    /// The last copy through the slot.
    copy: Option<Place>,
}

/// One slot, which is free again when this has been dropped and its copy is done.
pub struct Slot {
    pinned: Arc<Pinned>,
    index: usize,
    /// The device's copy through the slot. It must be set before that copy is enqueued.
    pub copy: Option<Place>,
}

impl<const COUNT: usize, const BYTES: usize> Slots<COUNT, BYTES> {
    /// Returns `None` if no slot can be had, for whatever reason, since a copy can do without.
    pub fn take(&mut self, backend: &dyn Backend, bytes: usize) -> Option<Slot> {
        if bytes > BYTES {
            return None;
        }
        if self.0.is_none() {
            let (memory, states) = (backend.pin(COUNT * BYTES).ok()?, Mutex::new(vec![State::default(); COUNT]));
            self.0 = Some(Arc::new(Pinned { memory, slot_bytes: BYTES, states }));
        }
        let pinned = self.0.as_ref()?;
        let mut states = pinned.states.lock();
        let first = |is_done: fn(&Place) -> bool| states.iter().position(|state| state.is_free(is_done));
        let index = first(Place::is_done).or_else(|| first(Place::poll))?;
        states[index] = State { is_taken: true, copy: None };
        Some(Slot { pinned: Arc::clone(pinned), index, copy: None })
    }

    /// Gives up the memory if no slot is in use, and returns it with its size.
    pub fn shrink(&mut self) -> Option<(usize, Owner)> {
        let is_idle = |it: &mut Arc<Pinned>| {
            Arc::strong_count(it) == 1 && it.states.lock().iter().all(|state| state.is_free(Place::poll))
        };
        self.0.take_if(is_idle).map(|pinned| (COUNT * BYTES, Box::new(pinned) as Owner))
    }
}

impl State {
    fn is_free(&self, is_done: fn(&Place) -> bool) -> bool {
        !self.is_taken && self.copy.as_ref().is_none_or(is_done)
    }
}

impl Slot {
    pub fn address(&self) -> *mut u8 {
        self.pinned.memory.address().wrapping_add(self.index * self.pinned.slot_bytes)
    }

    /// Copies between the slot and the host's bytes, while the device is not using the slot.
    pub fn copy_with(&self, direction: Direction, host: &dyn HostBytes) -> Result<()> {
        assert!(host.size() <= self.pinned.slot_bytes);
        // SAFETY: the slot has room for the bytes, and only its holder uses it.
        unsafe { host.copy(direction, 0, self.address(), host.size(), Plan::stores_at_once(direction, host.size())) }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.pinned.states.lock()[self.index] = State { is_taken: false, copy: self.copy.take() };
    }
}
