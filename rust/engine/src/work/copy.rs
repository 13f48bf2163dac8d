//! Fills and copies that run in a queue. Drivers refuse work of zero bytes, so none is enqueued.

use std::iter;
use std::sync::Arc;

use super::Queue;
use crate::memory::{BETWEEN_DEVICES, HostRange, Image, Region};
use crate::model::{Direction, Result, Span};
use crate::order::{Event, Work};

// What a profile calls each.
pub(super) const FILL: &str = "fill";
pub(super) const COPY: &str = "copy";
pub(super) const IMAGE_COPY: &str = "image copy";

impl Queue {
    /// Repeats an element of 1, 2, 4 or 8 bytes, to which the region is aligned.
    pub fn fill(&self, region: &Region<'_>, element: &[u8]) -> Result<()> {
        self.device.expect_own(region.device(), "The array")?;
        if region.bytes == 0 {
            return Ok(());
        }
        let (span, access) = region.reach(true, Some(&self.timeline))?;
        self.timeline.submit(Work::new(&[access]))?.run(FILL, |stream| self.device.backend.fill(stream, span, element))
    }

    /// Repeats an element of any size, which is in another array, as one piece of work.
    pub fn repeat(&self, element: &Region<'_>, region: &Region<'_>) -> Result<()> {
        self.device.expect_own(region.device(), "The array")?;
        if region.bytes == 0 {
            return Ok(());
        }
        let ((first, read), (all, write)) = (element.reach(false, None)?, region.reach(true, Some(&self.timeline))?);
        self.timeline.submit(Work::new(&[read, write]))?.run(FILL, |stream| {
            doubling_copies(first, all).try_for_each(|(from, to)| self.device.backend.copy(stream, from, to))
        })
    }

    pub fn copy(&self, source: &Region<'_>, target: &Region<'_>) -> Result<()> {
        self.device.expect_own(source.device(), "The source")?;
        self.device.expect_own(target.device(), "The target")?;
        if source.bytes == 0 {
            return Ok(());
        }
        let (from, to, accesses) = source.plan_copy(target, Some(&self.timeline))?;
        self.timeline.submit(Work::new(&accesses))?.run(COPY, |stream| self.device.backend.copy(stream, from, to))
    }

    /// Enqueues a copy between this queue's device and another one. Returns false, and does nothing, unless the one can reach
    /// the other's memory.
    pub fn copy_between(&self, source: &Region<'_>, target: &Region<'_>) -> Result<bool> {
        let (own, other) = if Arc::ptr_eq(&self.device, source.device()) { (source, target) } else { (target, source) };
        self.device.expect_own(own.device(), "The array")?;
        if source.bytes == 0 || !self.device.backend.reaches(&*other.device().backend) {
            return Ok(false);
        }
        let ((from, read), (to, write)) = (source.reach(false, None)?, target.reach(true, None)?);
        let (from, to) = ((&*source.device().backend, from), (&*target.device().backend, to));
        // A device that is closed waits only for its own queues before it frees its memory. So one of them follows the copy.
        let follower = other.device().peer_queue()?;
        let mut submission = self.timeline.submit(Work::new(&[read, write]))?;
        submission.run(BETWEEN_DEVICES, |stream| self.device.backend.copy_between(stream, from, to))?;
        let followed = submission.mark(false).and_then(|end| follower.submit(Work::new(&[]))?.wait_for(&end));
        followed.or_else(|_| self.timeline.last_place().wait()).map(|()| true)
    }

    /// Copies a region that has an image's size into the image for an upload, and out of it for a download.
    pub fn copy_image(&self, image: &Image, direction: Direction, region: &Region<'_>) -> Result<()> {
        self.device.expect_own(image.token.whole().device(), "The image")?;
        self.device.expect_own(region.device(), "The array")?;
        let is_upload = direction == Direction::Upload;
        let (span, access) = region.reach(!is_upload, Some(&self.timeline))?;
        let accesses = [image.token.whole().reach(is_upload, None)?.1, access];
        self.timeline.submit(Work::new(&accesses))?.run(IMAGE_COPY, |stream| image.driver.copy(stream, direction, span))
    }

    /// Enqueues a copy from or to host memory, and returns a timed event after it.
    ///
    /// # Safety
    /// The host's range has the region's size, and its memory is released through `release_host` with its history.
    pub unsafe fn start_transfer(
        &self,
        region: &Region<'_>,
        direction: Direction,
        host: HostRange<'_>,
    ) -> Result<Event> {
        self.device.expect_own(region.device(), "The array")?;
        if region.bytes == 0 {
            return self.mark(true);
        }
        let is_upload = direction == Direction::Upload;
        let (span, access) = region.reach(is_upload, Some(&self.timeline))?;
        let accesses = [access, host.history.access(host.offset, region.bytes, !is_upload)];
        // SAFETY: by the contract above.
        let copy =
            |stream: &_| unsafe { self.device.backend.start_marked_copy(stream, direction, span, host.address, true) };
        self.timeline.submit(Work::new(&accesses))?.timed()?.run_marked(direction.name(), copy)
    }
}

/// The sources and targets of the copies that repeat an element over a span.
///
/// Drivers repeat only patterns of a few sizes. So the element is copied once, and then all that is filled so far.
pub(super) fn doubling_copies(element: Span, all: Span) -> impl Iterator<Item = (Span, Span)> {
    let starts = iter::successors(Some(0), move |filled| Some(element.bytes.max(2 * filled)));
    starts.take_while(move |filled| *filled < all.bytes).map(move |filled| {
        let from = if filled == 0 { element } else { all.part(0, filled.min(all.bytes - filled)) };
        (from, all.part(filled, from.bytes))
    })
}
