//! The buffers of one context, and the memory objects that stand for slices of them.
//!
//! OpenCL leaves it undefined to write one memory object from two queues at once, or to use a buffer and one of its
//! sub-buffers at once. Only sub-buffers that do not overlap may run side by side. So every command on a part of a buffer
//! goes through a sub-buffer that covers the span's `extent`, and the order of work compares those extents.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ferrule_drivers::Result;
use ferrule_drivers::opencl::*;
use parking_lot::{Mutex, RwLock};

use super::context::{Context, Mem};
use super::query::{Query, query};
use crate::model::{Buffer, Division, Span};
use crate::system::HostMemory;

/// How many slices of one buffer are kept for reuse. More are kept only while pending work or the C API uses them.
const KEPT_SLICES: usize = 64;

/// The buffers by their serial numbers.
#[derive(Default)]
pub struct Buffers {
    by_serial: RwLock<HashMap<u64, Arc<Entry>>>,
    last_serial: AtomicU64,
}

/// Offset and size in bytes.
type Range = (usize, usize);

struct Entry {
    /// It comes before `_mem`, so that the slices are released first.
    slices: Mutex<Slices>,
    backing: Backing,
    _mem: Mem,
}

struct Slices {
    by_range: HashMap<Range, Arc<Mem>>,
    /// The keys of `by_range`, oldest first.
    ages: Vec<Range>,
    /// When there are this many slices, all that are unused are released.
    limit: usize,
}

/// What the slices of a buffer are cut from.
pub enum Backing {
    /// A buffer that is no sub-buffer itself, and the offset in it at which this one starts.
    Buffer { raw: usize, start: usize },
    /// Memory of Ferrule's own, in which PoCL works directly. A slice is then an independent buffer over a part of that
    /// memory. With real sub-buffers, PoCL 7 gets slower with each new range for as long as their parent lives.
    Host(Arc<dyn HostMemory>),
}

/// A memory object and an offset in it. It must live until the command that uses it has been enqueued.
pub struct Place {
    pub mem: cl_mem,
    pub offset: usize,
    pub slice: Option<Arc<Mem>>,
}

impl Buffers {
    pub fn add(&self, mem: Mem, backing: Backing, bytes: usize, division: Division) -> Buffer {
        let (raw, serial) = (mem.raw::<()>() as usize, self.last_serial.fetch_add(1, Ordering::Relaxed) + 1);
        let slices = Mutex::new(Slices { by_range: HashMap::new(), ages: Vec::new(), limit: KEPT_SLICES });
        self.by_serial.write().insert(serial, Arc::new(Entry { slices, backing, _mem: mem }));
        Buffer { raw, bytes, serial, division }
    }

    /// Releases a buffer and its slices.
    pub fn remove(&self, buffer: &Buffer) {
        let removed = self.by_serial.write().remove(&buffer.serial);
        drop(removed);
    }

    pub fn host_address(&self, buffer: &Buffer) -> Option<*mut u8> {
        match &self.by_serial.read().get(&buffer.serial)?.backing {
            Backing::Host(memory) => Some(memory.address()),
            Backing::Buffer { .. } => None,
        }
    }
}

impl Context {
    /// Where a copy, a fill or a map finds a span.
    #[inline]
    pub fn place_of(&self, span: Span) -> Result<Place> {
        self.place_within(span, span.extent.0, span.extent.1)
    }

    /// A memory object that starts where the span does, as a kernel needs it.
    pub fn exact_place_of(&self, span: Span) -> Result<Place> {
        if span.is_whole() {
            return Ok(Place { mem: span.buffer.raw as cl_mem, offset: 0, slice: None });
        }
        self.place_within(span, span.offset, span.offset + span.bytes)
    }

    /// Reaches a span through a memory object for the bytes from `start`, which is aligned for a slice, to `end`.
    #[inline]
    pub fn place_within(&self, span: Span, start: usize, end: usize) -> Result<Place> {
        if end - start == span.buffer.bytes {
            return Ok(Place { mem: span.buffer.raw as cl_mem, offset: span.offset, slice: None });
        }
        let slice = self.slice(&span.buffer, (start, end - start))?;
        Ok(Place { mem: slice.raw(), offset: span.offset - start, slice: Some(slice) })
    }

    fn slice(&self, buffer: &Buffer, range: Range) -> Result<Arc<Mem>> {
        let entry = self.buffers.by_serial.read().get(&buffer.serial).cloned();
        let entry = entry.expect("a span keeps its buffer from being freed");
        let mut slices = entry.slices.lock();
        if let Some(slice) = slices.by_range.get(&range) {
            return Ok(Arc::clone(slice));
        }
        slices.make_room(self.cl, range, matches!(entry.backing, Backing::Buffer { .. }));
        let slice = Arc::new(match &entry.backing {
            Backing::Buffer { raw, start } => self.sub_buffer(*raw as cl_mem, start + range.0, range.1)?,
            Backing::Host(memory) => self.new_mem_in(memory, range.0, range.1)?,
        });
        slices.by_range.insert(range, Arc::clone(&slice));
        slices.ages.push(range);
        Ok(slice)
    }
}

/// NVIDIA's driver 580 crashes if a sub-buffer is released while newer ones overlap it. So sub-buffers go newest first, and
/// those that overlap are kept side by side only while something uses them.
impl Slices {
    fn make_room(&mut self, cl: &'static Table, new: Range, has_sub_buffers: bool) {
        let is_full = self.ages.len() >= self.limit;
        let should_go = |range: Range| is_full || (has_sub_buffers && overlap(range, new));
        if !is_full && (!has_sub_buffers || !self.ages.iter().copied().any(should_go)) {
            return;
        }
        let mut kept: Vec<Range> = Vec::new();
        for range in self.ages.drain(..).rev() {
            let must_stay = || has_sub_buffers && kept.iter().rev().any(|newer| overlap(range, *newer));
            if should_go(range) && !must_stay() && is_unused(cl, &self.by_range[&range]) {
                self.by_range.remove(&range);
            } else {
                kept.push(range);
            }
        }
        self.ages.extend(kept.into_iter().rev());
        if is_full {
            // Many slices in use must not make each new one look at all of them.
            self.limit = KEPT_SLICES.max(2 * self.ages.len());
        }
    }
}

impl Drop for Slices {
    fn drop(&mut self) {
        self.ages.iter().rev().for_each(|range| drop(self.by_range.remove(range)));
    }
}

fn overlap(first: Range, second: Range) -> bool {
    first.0 < second.0 + second.1 && second.0 < first.0 + first.1
}

/// PoCL 7.1 aborts if one of its own threads drops the last reference to a sub-buffer. It counts the references of pending
/// commands, so a count of one means that this thread will drop the last. A driver that does not count them follows the
/// specification, by which a sub-buffer may be released at any time.
fn is_unused(cl: &'static Table, slice: &Arc<Mem>) -> bool {
    let raw = slice.raw();
    Arc::strong_count(slice) == 1
        && !query!(cl.clGetMemObjectInfo(raw)).number(CL_MEM_REFERENCE_COUNT).is_ok_and(|count| count > 1)
}
