//! Queues, and the events that mark a place in them.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{hint, thread};

use crate::backend::Stream;
use crate::order::{Access, DEFAULT_QUEUE, Marker, QueueId};
use crate::{Device, Region, Result};

/// A wait polls for this long before its caller parks, since parking and waking cost about a tenth of it.
const SPIN: Duration = Duration::from_millis(1);
/// After this long, the poll lets other threads run in between: on a CPU device they are the ones doing the work.
const BUSY_SPIN: Duration = Duration::from_micros(30);

pub struct Queue {
    pub(crate) device: Arc<Device>,
    pub(crate) id: QueueId,
}

impl Queue {
    pub fn default_of(device: &Arc<Device>) -> Self {
        Self { device: Arc::clone(device), id: DEFAULT_QUEUE }
    }

    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Self::on(device, device.backend.new_stream(true)?)
    }

    /// Takes a `cl_command_queue` or `CUstream`.
    pub fn adopt(device: &Arc<Device>, stream: usize) -> Result<Self> {
        Self::on(device, device.backend.adopt_stream(stream)?)
    }

    fn on(device: &Arc<Device>, stream: Stream) -> Result<Self> {
        Ok(Self { device: Arc::clone(device), id: device.admit(&[])?.add_queue(stream)? })
    }

    /// The `cl_command_queue` or `CUstream`, which lasts as long as this does.
    pub fn driver_handle(&self) -> usize {
        self.device.order.lock().stream(self.id).raw::<()>() as usize
    }

    /// An event after the work so far. Only a timed one can be asked for its time.
    pub fn mark(&self, timed: bool) -> Result<Event> {
        Ok(Event::new(&self.device, self.device.admit(&[])?.mark(self.id, timed)?))
    }

    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.device.expect_own(&event.device, "The event")?;
        self.device.submit(self.id, &[], |stream| self.device.backend.hold(stream, &event.marker.fence))
    }

    /// Counts as a read of the first so many regions and a write to the others, so that work which reaches the stream
    /// by another way falls into the order.
    pub fn touch(&self, regions: &[Region<'_>], read: usize) -> Result<()> {
        regions.iter().try_for_each(|region| self.device.expect_own(region.device(), "The array"))?;
        let accesses: Vec<Access> = regions.iter().enumerate().map(|(index, it)| it.access(index >= read)).collect();
        self.device.submit(self.id, &accesses, |_| Ok(()))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.id != DEFAULT_QUEUE {
            self.device.order.lock().remove_queue(self.id);
        }
    }
}

pub struct Event {
    device: Arc<Device>,
    marker: Marker,
}

impl Event {
    pub(crate) fn new(device: &Arc<Device>, marker: Marker) -> Self {
        Self { device: Arc::clone(device), marker }
    }

    /// A number for the event's stream, and its place there. Events of one stream complete in that order.
    pub fn place(&self) -> (u64, u64) {
        (self.marker.stream, self.marker.ticket)
    }

    /// The `cl_event` or `CUevent`, which lasts as long as this does.
    pub fn driver_handle(&self) -> usize {
        self.marker.fence.raw::<()>() as usize
    }

    /// If it fails, the work has ended too, so what that was using can be let go of.
    pub fn is_complete(&self) -> Result<bool> {
        let passed = self.device.backend.is_passed(&self.marker.fence).inspect_err(|_| drop(self.wait()))?;
        if passed {
            self.device.order.lock().passed(&self.marker);
        }
        Ok(passed)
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

    pub(crate) fn wait(&self) -> Result<()> {
        self.device.backend.wait(&self.marker.fence)
    }

    /// Both events are timed and complete.
    pub fn nanos_since(&self, start: &Self) -> Result<i64> {
        self.device.expect_own(&start.device, "The other event")?;
        self.device.backend.nanos_between(&start.marker.fence, &self.marker.fence)
    }
}
