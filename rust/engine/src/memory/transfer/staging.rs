//! Small copies that go through a slot of pinned memory, in the queue that last used the array.
//!
//! A request of upload, launch and download then stays in one stream and waits once, at its end, as it would in C. An
//! upload returns as soon as its bytes are in the slot.

use std::sync::Arc;

use parking_lot::Mutex;

use super::HostBytes;
use super::plan::Plan;
use crate::backend::Owner;
use crate::memory::{DeviceMemory, Region};
use crate::model::{Direction, Result};
use crate::order::{Event, Work};
use crate::system::{HostMemory, Lanes};

const SLOT_BYTES: usize = 64 << 10;
/// For each queue. When all are in use, a copy takes the way of larger ones, which waits.
const SLOTS: usize = 4;

#[derive(Default)]
pub struct Staging(Lanes<Option<Arc<Slots>>>);

struct Slots {
    memory: Box<dyn HostMemory>,
    states: Mutex<[SlotState; SLOTS]>,
}

#[derive(Default)]
struct SlotState {
    is_taken: bool,
    /// The last copy through the slot.
    copy: Option<Event>,
}

/// One slot, which is free again when this has been dropped and its copy is done.
struct Slot {
    slots: Arc<Slots>,
    index: usize,
    copy: Option<Event>,
}

/// A copy that is in a queue.
pub struct StagedCopy {
    slot: Slot,
    pub event: Event,
}

impl Staging {
    /// Gives up the slots that are not in use. `release` gets their memory with its size.
    pub fn shrink(&self, release: impl Fn(usize, Owner)) {
        for lane in self.0.iter() {
            let is_idle = |slots: &mut Arc<Slots>| {
                Arc::strong_count(slots) == 1 && slots.states.lock().iter().all(SlotState::is_free_after_poll)
            };
            let idle = lane.lock().take_if(is_idle);
            idle.into_iter().for_each(|slots| release(SLOTS * SLOT_BYTES, Box::new(slots)));
        }
    }

    /// Returns `None` if no slot can be had, for whatever reason, since the copy can do without.
    fn take(&self, device: &DeviceMemory, lane: usize) -> Option<Slot> {
        let mut known = self.0.of(lane).lock();
        if known.is_none() {
            let memory = device.backend.pin(SLOTS * SLOT_BYTES).ok()?;
            *known = Some(Arc::new(Slots { memory, states: Mutex::default() }));
        }
        let slots = Arc::clone(known.as_ref()?);
        drop(known);
        let mut states = slots.states.lock();
        let index = states.iter().position(SlotState::is_free);
        let index = index.or_else(|| states.iter().position(SlotState::is_free_after_poll))?;
        let _last_copy = std::mem::replace(&mut states[index], SlotState { is_taken: true, copy: None });
        drop(states);
        Some(Slot { slots, index, copy: None })
    }
}

impl SlotState {
    fn is_free(&self) -> bool {
        !self.is_taken && self.copy.as_ref().is_none_or(|copy| copy.place.is_done())
    }

    /// A copy that has failed has ended too.
    fn is_free_after_poll(&self) -> bool {
        self.is_free() || (!self.is_taken && self.copy.as_ref().is_some_and(|copy| copy.is_complete().unwrap_or(true)))
    }
}

impl Slot {
    fn address(&self) -> *mut u8 {
        self.slots.memory.address().wrapping_add(self.index * SLOT_BYTES)
    }

    /// Copies between the slot and the host's bytes, while the device is not using the slot.
    fn copy_with(&self, direction: Direction, host: &dyn HostBytes) -> Result<()> {
        assert!(host.size() <= SLOT_BYTES);
        // SAFETY: the slot has room for the bytes, and only its holder uses it.
        unsafe { host.copy(direction, 0, self.address(), host.size(), Plan::stores_at_once(direction, host.size())) }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.slots.states.lock()[self.index] = SlotState { is_taken: false, copy: self.copy.take() };
    }
}

impl StagedCopy {
    /// Enqueues the copy, or returns `None` if it must take the other way.
    pub fn start(region: &Region<'_>, direction: Direction, host: &dyn HostBytes) -> Result<Option<Self>> {
        let (device, storage) = (region.device(), region.storage());
        let queue = if region.bytes <= SLOT_BYTES { storage.view.allocation.last_user() } else { None };
        let Some(queue) = queue.filter(|queue| !queue.is_exposed()) else { return Ok(None) };
        let (span, access) = region.reach(direction == Direction::Upload, None)?;
        if device.backend.mapper().is_some_and(|mapper| mapper.address_of(span).is_some()) {
            return Ok(None);
        }
        let Some(mut slot) = device.staging.take(device, queue.lane) else { return Ok(None) };
        if direction == Direction::Upload {
            slot.copy_with(direction, host)?;
        }
        // While it is locked, nobody takes a raw handle without seeing this copy.
        let mut state = storage.lock();
        let submission = if state.is_exposed { None } else { queue.submit_if_next(Work::new(&[access])) };
        let Some(submission) = submission else { return Ok(None) };
        // SAFETY: the slot has room for the span, and is neither reused nor freed before the event is complete.
        let copy =
            |stream: &_| unsafe { device.backend.start_marked_copy(stream, direction, span, slot.address(), false) };
        let event = submission.run_marked(copy)?;
        slot.copy = Some(event.clone());
        if direction == Direction::Upload {
            state.hide(event.place.clone());
        }
        drop(state);
        Ok(Some(Self { slot, event }))
    }

    /// Ends a download whose event is complete.
    pub fn deliver(&self, host: &dyn HostBytes) -> Result<()> {
        self.slot.copy_with(Direction::Download, host)
    }
}
