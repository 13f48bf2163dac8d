//! Small copies that go through a slot of pinned memory, in the queue that last used the array.
//!
//! A request of upload, launch and download then stays in one stream and waits once, at its end, as it would in C. An
//! upload returns as soon as its bytes are in the slot. A new array has no queue yet, so its upload is deferred until the
//! array's first use.

use std::sync::Arc;

use parking_lot::Mutex;

use super::HostBytes;
use super::slots::{Slot, Slots};
use crate::backend::Owner;
use crate::memory::{DeviceMemory, Region};
use crate::model::{Direction, Result, Span};
use crate::order::{Access, Event, Place, Submission, Timeline, Work};
use crate::system::Lanes;

/// When no slot is free, a copy takes the way of larger ones, which waits.
#[derive(Default)]
pub struct Staging {
    /// For each queue.
    lanes: Lanes<Slots<4, { 64 << 10 }>>,
    deferred: Mutex<Slots<64, { 16 << 10 }>>,
}

/// How far a small copy has got.
pub enum Staged {
    Uploaded,
    Downloading(StagedDownload),
}

/// A download that is in a queue.
pub struct StagedDownload {
    slot: Slot,
    pub event: Event,
}

/// The bytes of an upload to a whole array that has not been used yet.
pub struct DeferredUpload(Slot);

impl Staging {
    /// Gives up the slots that are not in use. `release` gets their memory with its size.
    pub fn shrink(&self, release: impl Fn(usize, Owner)) {
        let mut idle: Vec<_> = self.lanes.iter().filter_map(|lane| lane.lock().shrink()).collect();
        idle.extend(self.deferred.lock().shrink());
        idle.into_iter().for_each(|(bytes, memory)| release(bytes, memory));
    }
}

impl DeferredUpload {
    /// Returns `None` if there is no slot for the bytes.
    pub fn of(device: &DeviceMemory, host: &dyn HostBytes) -> Result<Option<Self>> {
        let slot = device.staging.deferred.lock().take(&*device.backend, host.size());
        slot.map(|slot| slot.copy_with(Direction::Upload, host).map(|()| Self(slot))).transpose()
    }

    /// Enqueues the upload to memory that no pending work uses, and returns its place. It goes into the queue of the array's
    /// first use, unless it would wait there and so hold up the array's other users.
    pub fn enqueue(
        &mut self,
        device: &DeviceMemory,
        queue: Option<&Arc<Timeline>>,
        span: Span,
        access: Access,
    ) -> Result<Place> {
        let accesses = [access];
        match queue.and_then(|queue| queue.submit_if_next(Work::preparation(&accesses))) {
            Some(submission) => upload(device, &mut self.0, submission, span),
            None => upload(device, &mut self.0, device.setup_queue()?.submit(Work::new(&accesses))?, span),
        }
    }
}

/// Enqueues the upload of a slot's bytes, and returns its place.
fn upload(device: &DeviceMemory, slot: &mut Slot, submission: Submission<'_>, span: Span) -> Result<Place> {
    let place = slot.copy.insert(submission.place()).clone();
    // SAFETY: the slot has room for the span, and is neither reused nor freed before that place is done.
    let copy = |stream: &_| unsafe {
        device.backend.start_marked_copy(stream, Direction::Upload, span, slot.address(), false)
    };
    submission.run_marked(Direction::Upload.name(), copy).map(|_| place)
}

impl Staged {
    /// Starts the copy, or returns `None` if it must take the way of larger ones.
    pub fn start(region: &Region<'_>, direction: Direction, host: &dyn HostBytes) -> Result<Option<Self>> {
        let (device, storage, is_upload) = (region.device(), region.storage(), direction == Direction::Upload);
        if is_upload && region.bytes == storage.bytes && storage.defer_upload(host)? {
            return Ok(Some(Self::Uploaded));
        }
        let queue = storage.view.allocation.last_user().filter(|it| it.device == device.order.id && !it.is_exposed());
        let Some(queue) = queue else { return Ok(None) };
        let (span, access) = region.reach(is_upload, None)?;
        let take = || device.staging.lanes.of(queue.lane).lock().take(&*device.backend, span.bytes);
        let Some(mut slot) = (if device.is_in_host_memory(span) { None } else { take() }) else { return Ok(None) };
        if is_upload {
            slot.copy_with(direction, host)?;
        }
        // While it is locked, nobody takes a raw handle without seeing this copy.
        let mut state = storage.lock();
        let submission = if state.is_exposed { None } else { queue.submit_if_next(Work::new(&[access])) };
        let Some(submission) = submission else { return Ok(None) };
        if is_upload {
            state.hide(upload(device, &mut slot, submission, span)?);
            return Ok(Some(Self::Uploaded));
        }
        slot.copy = Some(submission.place());
        // SAFETY: the slot has room for the span, and is neither reused nor freed before the event is complete.
        let copy =
            |stream: &_| unsafe { device.backend.start_marked_copy(stream, direction, span, slot.address(), false) };
        let event = submission.run_marked(direction.name(), copy)?;
        Ok(Some(Self::Downloading(StagedDownload { slot, event })))
    }
}

impl StagedDownload {
    /// Ends a download whose event is complete.
    pub fn deliver(&self, host: &dyn HostBytes) -> Result<()> {
        self.slot.copy_with(Direction::Download, host)
    }
}
