//! Host memory that devices copy from and to while the program goes on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use super::{DeviceMemory, open_devices, retry_after_trim};
use crate::backend::Owner;
use crate::model::Result;
use crate::order::{Access, Allocation, Event, Places, View};
use crate::system::HostMemory;

/// The asynchronous copies from and to one piece of host memory. They stand in the same order as the work on arrays.
pub struct HostHistory(Arc<View>);

/// The host's side of an asynchronous copy.
#[derive(Clone, Copy)]
pub struct HostRange<'a> {
    pub history: &'a HostHistory,
    /// Within the memory that the history is for.
    pub offset: usize,
    pub address: *mut u8,
}

impl Default for HostHistory {
    fn default() -> Self {
        Self(View::new(Allocation::new(), 0))
    }
}

impl HostHistory {
    /// Waits briefly for the copies that an access by the host must follow, and returns one that is still pending.
    pub fn wait_briefly(&self, offset: usize, bytes: usize, write: bool) -> Result<Option<Event>> {
        self.access(offset, bytes, write).places_before().wait_briefly()
    }

    /// One pending copy of another device that a copy by `device` must follow. No stream can wait for that.
    pub fn copy_elsewhere(
        &self,
        device: &DeviceMemory,
        offset: usize,
        bytes: usize,
        write: bool,
    ) -> Result<Option<Event>> {
        let places = self.access(offset, bytes, write).places_before();
        places
            .iter()
            .filter(|place| place.timeline.device != device.order.id)
            .cloned()
            .collect::<Places>()
            .wait_briefly()
    }

    /// Whether all copies so far are known to be done. It never waits.
    pub fn is_idle(&self) -> bool {
        self.0.allocation.pending().poll()
    }

    pub(crate) fn access(&self, offset: usize, bytes: usize, write: bool) -> Access {
        self.0.access((offset, offset + bytes), write)
    }
}

/// Drops a reference to host memory once its pending copies are done, and first discards the pages if asked to.
pub fn release_host(memory: Arc<dyn HostMemory>, history: Option<&HostHistory>, discard: bool) {
    let release = Arc::new(Release { memory, discard });
    let Some(history) = history else { return };
    history.0.close();
    let pending = history.0.allocation.pending();
    if pending.poll() {
        return;
    }
    for device in open_devices() {
        let own: Places = pending.iter().filter(|place| place.timeline.device == device.order.id).cloned().collect();
        if !own.are_done() {
            device.retire(own, Box::new(Arc::clone(&release)));
        }
    }
}

struct Release {
    memory: Arc<dyn HostMemory>,
    discard: bool,
}

impl Drop for Release {
    fn drop(&mut self) {
        if self.discard {
            self.memory.discard();
        }
    }
}

impl DeviceMemory {
    /// Zeroed host memory that this device copies at the speed of the bus. Neither discarding nor dropping it blocks.
    pub fn allocate_pinned(self: &Arc<Self>, bytes: usize) -> Result<Box<dyn HostMemory>> {
        let memory = retry_after_trim(|| self.backend.pin(bytes.max(1)))?;
        if !self.driver_pins_memory() {
            return Ok(memory);
        }
        let memory: Arc<dyn HostMemory> = memory.into();
        let (address, device) = (memory.address() as usize, Arc::downgrade(self));
        Ok(Box::new(Pinned { address, memory: Some(memory), bytes, device, is_discarded: AtomicBool::new(false) }))
    }
}

/// Leaves the driver's part of each release to the device's own thread.
struct Pinned {
    address: usize,
    /// `None` only while this is dropped.
    memory: Option<Arc<dyn HostMemory>>,
    bytes: usize,
    device: Weak<DeviceMemory>,
    is_discarded: AtomicBool,
}

impl Pinned {
    fn retire(&self, owner: Owner) {
        if let Some(device) = self.device.upgrade() {
            device.retire_pinned(Places::default(), self.bytes, owner);
        }
    }
}

impl HostMemory for Pinned {
    fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }

    fn can_discard(&self) -> bool {
        self.memory.as_ref().is_some_and(|memory| memory.can_discard())
    }

    fn discard(&self) {
        if let Some(memory) = self.memory.as_ref().filter(|memory| memory.can_discard()) {
            self.is_discarded.store(true, Ordering::Relaxed);
            self.retire(Box::new(Release { memory: Arc::clone(memory), discard: true }));
        }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take().filter(|_| !self.is_discarded.load(Ordering::Relaxed)) {
            self.retire(Box::new(memory));
        }
    }
}
