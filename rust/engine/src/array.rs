//! Device memory, and the work on it that is not a launch.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::backend::{Backend, Buffer, Span, Stream};
use crate::error::{Bytes, log_failure};
use crate::order::{Access, ArrayId, DEFAULT_QUEUE, Held, Order, QueueId};
use crate::{Device, Direction, Error, Event, HostBytes, Queue, Result, idle, transfer};

pub struct Array {
    device: Arc<Device>,
    id: ArrayId,
    /// What a launch names this array by.
    pub key: u64,
    bytes: usize,
    buffer: Buffer,
    /// The handles that the C API has been given for parts of it, by offset and size. They are dropped before `memory`, which
    /// releases them in the order that the driver needs.
    exposed: Mutex<HashMap<(usize, usize), (usize, Held)>>,
    /// Dropped when the array, and all work on it, has let go.
    memory: Held,
    /// The pool frees in the default queue's order. Any other memory must outlast that queue's work too.
    is_pooled: bool,
}

/// Goes back to the pool when it is dropped.
struct Memory {
    buffer: Buffer,
    backend: Arc<dyn Backend>,
    home: Arc<Stream>,
    bytes_held: Arc<AtomicUsize>,
}

impl Array {
    /// Returns `None` if the device is too full, which freeing other arrays could change.
    pub fn allocate(device: &Arc<Device>, bytes: usize, zeroed: bool) -> Result<Option<Self>> {
        if bytes > device.info.max_allocation {
            return Err(Self::does_not_fit(device, bytes));
        }
        let mut order = device.admit(&[])?;
        order.collect();
        // Drivers refuse a size of zero.
        let Some(buffer) = device.backend.allocate(&device.home, bytes.max(1))? else { return Ok(None) };
        device.bytes_held.fetch_add(buffer.bytes, Ordering::Relaxed);
        let (backend, home, bytes_held) = (device.backend.clone(), device.home.clone(), device.bytes_held.clone());
        let array =
            Self::new(device, &mut order, buffer, bytes, Arc::new(Memory { buffer, backend, home, bytes_held }));
        drop(order);
        if zeroed {
            // Some drivers fill a byte at a time unless the pattern is wider.
            let width = 1 << bytes.trailing_zeros().min(2);
            array.region(0, bytes)?.fill_on(DEFAULT_QUEUE, &[0; 4][..width])?;
        }
        Ok(Some(array))
    }

    /// Takes the first bytes of a `cl_mem`, or those at a `CUdeviceptr`.
    pub fn adopt(device: &Arc<Device>, raw: usize, bytes: usize) -> Result<Self> {
        let (buffer, memory) = device.backend.adopt_buffer(raw, bytes)?;
        Self::of_held(device, buffer, memory)
    }

    /// Takes memory that is not the pool's, and that lasts while `memory` does.
    pub(crate) fn of_held(device: &Arc<Device>, buffer: Buffer, memory: Held) -> Result<Self> {
        let mut array = Self::new(device, &mut *device.admit(&[])?, buffer, buffer.bytes, memory);
        array.is_pooled = false;
        Ok(array)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn new(device: &Arc<Device>, order: &mut Order, buffer: Buffer, bytes: usize, memory: Held) -> Self {
        let (id, key) = order.add_array(Span::new(buffer, 0, bytes));
        Self { device: Arc::clone(device), id, key, bytes, buffer, memory, is_pooled: true, exposed: Mutex::default() }
    }

    pub fn does_not_fit(device: &Device, bytes: usize) -> Error {
        let (error, free) = device.backend.out_of_memory();
        let (id, most) = (&device.info.id, device.info.max_allocation);
        let state = match free {
            _ if bytes > most => format!("({bytes} bytes); {id} allows {} ({most} bytes) in one array", Bytes(most)),
            Some(free) => format!("({bytes} bytes); {id} has {} free", Bytes(free)),
            None => format!("({bytes} bytes); {id} has {} in all", Bytes(device.info.memory)),
        };
        let held = Bytes(device.bytes_held.load(Ordering::Relaxed));
        error.because(format!("Asked for {} {state}, and Ferrule holds {held}.", Bytes(bytes)))
    }

    #[inline]
    pub fn region(&self, offset: usize, bytes: usize) -> Result<Region<'_>> {
        if offset <= self.bytes && bytes <= self.bytes - offset {
            Ok(Region { array: self, offset, bytes })
        } else {
            Err(Error::Argument(format!("{bytes} bytes at {offset} lie outside an array of {} bytes.", self.bytes)))
        }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        idle::note_use(&self.device);
        let mut order = self.device.order.lock();
        order.remove_array(self.id, &self.memory);
        if !self.is_pooled {
            order.retire(&self.memory);
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        log_failure(self.backend.free(&self.home, &self.buffer));
        self.bytes_held.fetch_sub(self.buffer.bytes, Ordering::Relaxed);
    }
}

/// A range of bytes that lies within an array.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    array: &'a Array,
    offset: usize,
    bytes: usize,
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn device(&self) -> &'a Arc<Device> {
        &self.array.device
    }

    #[inline]
    pub(crate) fn span(&self) -> Span {
        Span::new(self.array.buffer, self.offset, self.bytes)
    }

    pub(crate) fn key(&self) -> u64 {
        self.array.key
    }

    /// The `cl_mem` or `CUdeviceptr`, which lasts as long as the array does.
    pub fn driver_handle(&self) -> Result<usize> {
        let (mut exposed, range) = (self.array.exposed.lock(), (self.offset, self.bytes));
        if let Some((handle, _)) = exposed.get(&range) {
            return Ok(*handle);
        }
        let (handle, held) = self.device().backend.expose(self.span())?;
        exposed.extend(held.map(|held| (range, (handle, held))));
        Ok(handle)
    }

    #[inline]
    pub(crate) fn access(&self, write: bool) -> Access {
        Access::to(self.array.id, &self.span(), write)
    }

    /// Repeats an element of 1, 2, 4 or 8 bytes, to which the region is aligned.
    pub fn fill(&self, queue: &Queue, element: &[u8]) -> Result<()> {
        queue.device.expect_own(self.device(), "The array")?;
        self.fill_on(queue.id, element)
    }

    fn fill_on(&self, queue: QueueId, pattern: &[u8]) -> Result<()> {
        self.submit(queue, &[self.access(true)], |backend, stream| backend.fill(stream, self.span(), pattern))
    }

    pub fn copy_to(&self, queue: &Queue, target: &Region<'_>) -> Result<()> {
        queue.device.expect_own(self.device(), "The source")?;
        queue.device.expect_own(target.device(), "The target")?;
        let (from, to, accesses) = self.plan_copy(target)?;
        self.submit(queue.id, &accesses, |backend, stream| backend.copy(stream, from, to))
    }

    /// The source, the target and the accesses of a copy, unless the two regions overlap.
    pub(crate) fn plan_copy(&self, target: &Region<'_>) -> Result<(Span, Span, [Access; 2])> {
        assert_eq!(self.bytes, target.bytes);
        if std::ptr::eq(self.array, target.array) && self.offset.abs_diff(target.offset) < self.bytes {
            let (from, to, bytes) = (self.offset, target.offset, self.bytes);
            return Err(Error::Argument(format!(
                "The {bytes} bytes at {from} and at {to} of one array overlap. Copy them through a second array."
            )));
        }
        let (from, to) = Span::for_copy(self.span(), target.span());
        Ok((from, to, [Access::to(self.array.id, &from, false), Access::to(target.array.id, &to, true)]))
    }

    /// Enqueues a copy from or to host memory.
    ///
    /// # Safety
    /// `host` has the region's size, and stays valid until the event is complete, or for good if it fails.
    pub unsafe fn start_transfer(&self, queue: &Queue, direction: Direction, host: *mut u8) -> Result<Event> {
        let device = self.device();
        queue.device.expect_own(device, "The array")?;
        let access = [self.access(direction == Direction::Upload)];
        let mut order = device.admit(&access)?;
        // SAFETY: by the contract above.
        let copy = |stream: &_| unsafe { device.backend.start_marked_copy(stream, direction, self.span(), host, true) };
        let marker =
            if self.bytes > 0 { order.submit_marked(queue.id, &access, copy) } else { order.mark(queue.id, true) };
        // The copy may have started, with no event to end it.
        let marker = marker.inspect_err(|_| order.drain())?;
        Ok(Event::new(device, marker))
    }

    /// Copies from or to the host, and returns `None` when that is done.
    ///
    /// If earlier work on the region takes long, nothing is copied and its event is returned: the caller waits for
    /// that in its own way and calls again. With `insist` the wait happens here, where no new work can get ahead.
    pub fn transfer(&self, direction: Direction, host: &dyn HostBytes, insist: bool) -> Result<Option<Event>> {
        let device = self.device();
        let access = self.access(direction == Direction::Upload);
        let mut order = device.admit(&[access])?;
        let markers = order.markers_before(&[access], None)?;
        order.claim(access);
        drop(order);
        let _claim = Claim { device, access };
        for event in markers.into_iter().map(|marker| Event::new(device, marker)) {
            if !event.wait_briefly()? {
                if !insist {
                    return Ok(Some(event));
                }
                event.wait()?;
            }
        }
        let outcome = transfer::run(&device.ring, direction, self.span(), host);
        idle::note_use(device);
        outcome.map(|()| None)
    }

    /// Drivers refuse work of zero bytes, so there is none.
    fn submit(
        &self,
        queue: QueueId,
        accesses: &[Access],
        enqueue: impl FnOnce(&dyn Backend, &Stream) -> Result<()>,
    ) -> Result<()> {
        let device = self.device();
        if self.bytes == 0 {
            return Ok(());
        }
        device.submit(queue, accesses, |stream| enqueue(&*device.backend, stream))
    }
}

struct Claim<'a> {
    device: &'a Device,
    access: Access,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.device.order.lock().end_claim(self.access);
        self.device.claim_ended.notify_all();
    }
}
