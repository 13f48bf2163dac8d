//! Blocking copies between the host and a device, at the speed of the bus.
//!
//! A device reads and writes only pinned memory at full speed, and one thread cannot fill that as fast as the bus
//! empties it. So several threads each take a lane of the ring, and copy one chunk between the host and one of the
//! lane's two pinned slots while the other is in flight on the lane's stream.
//!
//! Nothing here knows of queues or their order: it works on any context's memory, once the caller has waited for it.

mod copy;
mod host;
mod plan;
mod ring;
mod workers;

pub use self::copy::Stores;
pub use self::host::{HostBytes, NativeBytes};
use self::plan::{Chunk, Chunks, Plan};
use self::ring::Lane;
pub(crate) use self::ring::Ring;
use crate::Result;
use crate::backend::{Fence, Mapper, Span};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Direction {
    Upload,
    Download,
}

pub(crate) fn run(ring: &Ring, direction: Direction, span: Span<'_>, host: &dyn HostBytes) -> Result<()> {
    assert_eq!(span.bytes, host.size());
    if span.bytes == 0 {
        return Ok(());
    }
    let transfer = Transfer { ring, direction, span, host, plan: Plan::of(span.bytes, workers::most_threads()) };
    let lane = ring.take()?;
    match (host.pinned_address(), ring.backend.mapper()) {
        (Some(address), _) => transfer.pinned(&lane, address),
        _ if transfer.plan.chunk >= span.bytes => transfer.whole(&lane),
        (None, Some(mapper)) => transfer.mapped(&lane, mapper),
        (None, None) => transfer.staged(&lane),
    }
}

/// Copies all of `host` to `other` for an upload, and back for a download, on as many threads as pay.
///
/// # Safety
/// `other` is valid for the host's size.
pub unsafe fn copy_on_host(direction: Direction, host: &dyn HostBytes, other: *mut u8) -> Result<()> {
    let plan = Plan::of(host.size(), workers::most_threads());
    let (chunks, other) = (Chunks::new(host.size(), plan.chunk), other as usize);
    // SAFETY: each chunk lies within both, and goes to one thread.
    let copy =
        |it: Chunk| unsafe { host.copy(direction, it.offset, (other + it.offset) as *mut u8, it.bytes, plan.stores) };
    let copy_chunks = || chunks.take().try_for_each(copy);
    workers::share(plan.threads, copy_chunks, copy_chunks)
}

struct Transfer<'a> {
    ring: &'a Ring,
    direction: Direction,
    span: Span<'a>,
    host: &'a dyn HostBytes,
    plan: Plan,
}

impl Transfer<'_> {
    /// The device reaches the host's memory where it is.
    fn pinned(&self, lane: &Lane, address: *mut u8) -> Result<()> {
        // SAFETY: the host's memory is borrowed for this call, and the copy ends within it.
        unsafe { self.ring.backend.start_copy(&lane.stream, self.direction, self.span, address) }?;
        self.ring.backend.finish(&lane.stream)
    }

    /// One chunk, so there is nothing to overlap.
    fn whole(&self, lane: &Lane) -> Result<()> {
        let chunk = Chunk { offset: 0, bytes: self.span.bytes };
        if self.direction == Direction::Upload {
            self.copy_chunk(chunk, lane.slot(0))?;
        }
        self.pinned(lane, lane.slot(0))?;
        if self.direction == Direction::Download {
            self.copy_chunk(chunk, lane.slot(0))?;
        }
        Ok(())
    }

    /// The device shares the host's memory, so the threads copy straight to or from the buffer.
    fn mapped(&self, lane: &Lane, mapper: &dyn Mapper) -> Result<()> {
        // SAFETY: the mapped span has the host's size.
        let mut copy = |address| unsafe { copy_on_host(self.direction, self.host, address) };
        mapper.with_mapped(&lane.stream, self.direction, self.span, &mut copy)
    }

    fn staged(&self, own: &Lane) -> Result<()> {
        let chunks = Chunks::new(self.span.bytes, self.plan.chunk);
        let drive = |lane: &Lane| {
            let outcome = match self.direction {
                Direction::Upload => self.upload(lane, &chunks),
                Direction::Download => self.download(lane, &chunks),
            };
            // Also after a failure: the buffer and the slots are free only once the stream is empty.
            outcome.and(self.ring.backend.finish(&lane.stream))
        };
        // A helper that comes too late or finds the ring used up leaves the chunks to the others.
        let help = || chunks.remain().then(|| self.ring.try_take()).flatten().map_or(Ok(()), |lane| drive(&lane));
        workers::share(self.plan.threads, || drive(own), help)
    }

    fn upload(&self, lane: &Lane, chunks: &Chunks) -> Result<()> {
        let mut in_flight: [Option<Fence>; 2] = [None, None];
        for (chunk, slot) in chunks.take().zip([0, 1].into_iter().cycle()) {
            if let Some(fence) = &in_flight[slot] {
                self.ring.backend.wait(fence)?;
            }
            self.copy_chunk(chunk, lane.slot(slot))?;
            in_flight[slot] = Some(self.start(lane, chunk, slot)?);
        }
        Ok(())
    }

    fn download(&self, lane: &Lane, chunks: &Chunks) -> Result<()> {
        let land = |(chunk, slot, fence): (Chunk, usize, Fence)| {
            self.ring.backend.wait(&fence)?;
            self.copy_chunk(chunk, lane.slot(slot))
        };
        let mut in_flight = None;
        for (chunk, slot) in chunks.take().zip([0, 1].into_iter().cycle()) {
            in_flight.replace((chunk, slot, self.start(lane, chunk, slot)?)).map_or(Ok(()), land)?;
        }
        in_flight.map_or(Ok(()), land)
    }

    fn start(&self, lane: &Lane, chunk: Chunk, slot: usize) -> Result<Fence> {
        let (backend, part) = (&self.ring.backend, self.span.part(chunk.offset, chunk.bytes));
        // SAFETY: a chunk fits a slot, and the lane's stream is finished before the lane goes back to the ring.
        unsafe { backend.start_fenced_copy(&lane.stream, self.direction, part, lane.slot(slot)) }
    }

    fn copy_chunk(&self, chunk: Chunk, slot: *mut u8) -> Result<()> {
        // SAFETY: the chunk lies within the host's bytes and fits the slot, which only this thread uses.
        unsafe { self.host.copy(self.direction, chunk.offset, slot, chunk.bytes, self.plan.stores) }
    }
}
