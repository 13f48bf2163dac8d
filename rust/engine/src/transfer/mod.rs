//! Blocking copies between the host and a device, at the speed of the bus.
//!
//! A device reads and writes only pinned memory at full speed, and one thread cannot fill that as fast as the bus
//! empties it. So several threads each take a lane of the ring, and copy one chunk between the host and one of the
//! lane's two pinned slots while the other is in flight.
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
pub(crate) use self::ring::Ring;
use self::ring::{Lane, Slot};
use crate::Result;
use crate::backend::{Mapper, Span};
use crate::tripwire::{self, Place};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Direction {
    Upload,
    Download,
}

pub(crate) fn run(ring: &Ring, direction: Direction, span: Span, host: &dyn HostBytes) -> Result<()> {
    assert_eq!(span.bytes, host.size());
    if span.bytes == 0 {
        return Ok(());
    }
    let transfer = Transfer { ring, direction, span, host, plan: Plan::of(span.bytes, workers::most_threads()) };
    let lane = ring.take()?;
    match (host.pinned_address(), ring.backend.mapper()) {
        (Some(address), _) => transfer.pinned(&lane.slots[0], address),
        // Mapping and unmapping are two commands, and one chunk through a slot is one.
        (None, Some(mapper)) if span.bytes > transfer.plan.chunk => transfer.mapped(&lane.slots[0], mapper),
        (None, _) => transfer.staged(&lane),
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
    span: Span,
    host: &'a dyn HostBytes,
    plan: Plan,
}

impl Transfer<'_> {
    /// The device reaches the host's memory where it is.
    fn pinned(&self, slot: &Slot, address: *mut u8) -> Result<()> {
        // SAFETY: the host's memory is borrowed for this call, and the copy ends within it.
        unsafe { self.ring.backend.start_copy(&slot.stream, self.direction, self.span, address) }?;
        self.ring.backend.finish(&slot.stream)
    }

    /// The device shares the host's memory, so the threads copy straight to or from the buffer.
    fn mapped(&self, slot: &Slot, mapper: &dyn Mapper) -> Result<()> {
        // SAFETY: the mapped span has the host's size.
        let mut copy = |address| unsafe { copy_on_host(self.direction, self.host, address) };
        mapper.with_mapped(&slot.stream, self.direction, self.span, &mut copy)
    }

    fn staged(&self, own: &Lane) -> Result<()> {
        let chunks = Chunks::new(self.span.bytes, self.plan.chunk);
        // After a failure too, the buffer and the slots are free only once nothing is in flight.
        let drive = |lane: &Lane| self.drive(lane, &chunks).inspect_err(|_| self.ring.drain(lane));
        // A helper that comes too late or finds the ring used up leaves the chunks to the others.
        let help = || chunks.remain().then(|| self.ring.try_take()).flatten().map_or(Ok(()), |lane| drive(&lane));
        workers::share(self.plan.threads, || drive(own), help)
    }

    /// Starts each chunk in one slot before it waits for the chunk in the other.
    fn drive(&self, lane: &Lane, chunks: &Chunks) -> Result<()> {
        let mut in_flight = None;
        for (chunk, slot) in chunks.take().zip(lane.slots.iter().cycle()) {
            self.start(chunk, slot)?;
            in_flight.replace((chunk, slot)).map_or(Ok(()), |(chunk, slot)| self.land(chunk, slot))?;
        }
        in_flight.map_or(Ok(()), |(chunk, slot)| self.land(chunk, slot))
    }

    fn start(&self, chunk: Chunk, slot: &Slot) -> Result<()> {
        if self.direction == Direction::Upload {
            self.copy_chunk(chunk, slot)?;
        }
        let part = self.span.part(chunk.offset, chunk.bytes);
        // SAFETY: a chunk fits a slot, whose stream is finished before the lane goes back to the ring.
        unsafe { self.ring.backend.start_copy(&slot.stream, self.direction, part, slot.memory.address()) }
    }

    fn land(&self, chunk: Chunk, slot: &Slot) -> Result<()> {
        self.ring.backend.finish(&slot.stream)?;
        if self.direction == Direction::Download { self.copy_chunk(chunk, slot) } else { Ok(()) }
    }

    fn copy_chunk(&self, chunk: Chunk, slot: &Slot) -> Result<()> {
        tripwire::pass(Place::Chunk);
        // SAFETY: the chunk lies within the host's bytes and fits the slot, which only this thread uses.
        unsafe { self.host.copy(self.direction, chunk.offset, slot.memory.address(), chunk.bytes, self.plan.stores) }
    }
}
