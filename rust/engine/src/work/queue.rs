//! The queues that a program puts work on.

use std::sync::Arc;

use super::touch::RecentTouches;
use crate::backend::Stream;
use crate::memory::{DeviceMemory, OwnQueue};
use crate::model::Result;
use crate::order::{Event, Role, Timeline, Work};

pub struct Queue {
    pub(super) device: Arc<DeviceMemory>,
    pub(super) timeline: Arc<Timeline>,
    pub(super) touches: RecentTouches,
    /// `None` for the default queue, which lasts as long as its device.
    _own: Option<OwnQueue>,
}

impl Queue {
    pub fn default_of(device: &Arc<DeviceMemory>) -> Self {
        Self {
            device: Arc::clone(device),
            timeline: Arc::clone(&device.default_queue),
            touches: RecentTouches::default(),
            _own: None,
        }
    }

    pub fn new(device: &Arc<DeviceMemory>) -> Result<Self> {
        Self::on(device, device.backend.new_stream()?)
    }

    /// Takes a `cl_command_queue` or `CUstream`.
    pub fn adopt(device: &Arc<DeviceMemory>, stream: usize) -> Result<Self> {
        let queue = Self::on(device, device.backend.adopt_stream(stream)?)?;
        queue.timeline.note_adopted();
        Ok(queue)
    }

    fn on(device: &Arc<DeviceMemory>, stream: Stream) -> Result<Self> {
        let own = device.add_queue(stream, Role::User)?;
        Ok(Self {
            device: Arc::clone(device),
            timeline: Arc::clone(&own.timeline),
            touches: RecentTouches::default(),
            _own: Some(own),
        })
    }

    /// The timeline of a queue of this device, or of its default queue for `None`.
    #[inline]
    pub(super) fn timeline_or_default<'a>(
        queue: Option<&'a Self>,
        device: &'a DeviceMemory,
    ) -> Result<&'a Arc<Timeline>> {
        let Some(queue) = queue else { return Ok(&device.default_queue) };
        device.expect_own(&queue.device, "The queue").map(|()| &queue.timeline)
    }

    /// The `cl_command_queue` or `CUstream`, which lasts as long as this does.
    pub fn driver_handle(&self) -> Result<usize> {
        self.timeline.expose()
    }

    /// An event after the work so far. Only a timed one can be asked for its time.
    pub fn mark(&self, timed: bool) -> Result<Event> {
        let submission = self.timeline.submit(Work::mark())?;
        if timed { submission.timed()? } else { submission }.mark(timed)
    }

    /// Waits for the work so far for as long as that is cheaper than parking. Returns an event if it takes longer.
    pub fn finish_briefly(&self) -> Result<Option<Event>> {
        self.device.order.check_open()?;
        let end =
            if self.timeline.is_exposed() { Some(self.mark(false)?) } else { self.timeline.last_place().event()? };
        Event::first_pending(end.as_slice(), Event::wait_briefly)
    }

    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.timeline.expect_same_device(&event.place.timeline, "The event")?;
        self.timeline.submit(Work::new(&[]))?.wait_for(event)
    }

    /// Has the profile that is running count what has reached the stream since a timed event, such as a library's call.
    pub fn profile_since(&self, start: &Event, name: &str) -> Result<()> {
        if let Some(profiler) = self.device.order.profiler() {
            profiler.add(name, self.timeline.id, [Arc::clone(&start.fence), self.mark(true)?.fence]);
        }
        Ok(())
    }
}
