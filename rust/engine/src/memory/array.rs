//! Arrays in a device's memory, and ranges of them.

use std::sync::Arc;

use super::DeviceMemory;
use super::pool::Block;
use super::storage::Storage;
use crate::backend::Owner;
use crate::model::{Buffer, Error, Result, Span};
use crate::order::{Access, Event, Places, Timeline, unique_id};

/// Dropping an array closes it. Its memory is reused or freed when the pending work on it is done.
pub struct Array {
    storage: Arc<Storage>,
    key: u64,
}

/// A range of bytes that lies within an array.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    array: &'a Array,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl DeviceMemory {
    /// Returns `None` if the device is too full, which the end of pending work or closing other arrays could change.
    pub fn allocate(self: &Arc<Self>, bytes: usize, zeroed: bool) -> Result<Option<Array>> {
        self.order.check_open()?;
        if bytes > self.info.max_allocation {
            return Err(self.does_not_fit(bytes));
        }
        // Drivers refuse a size of zero.
        let size = bytes.max(1);
        let block = match self.pool.take(size, Places::are_done).or_else(|| self.pool.take(size, |_| true)) {
            None => self.with_room(size, |charge| Block::allocate(&self.backend, charge))?,
            pooled => pooled,
        };
        Ok(block.map(|block| Array::new(Storage::of_block(self, block, bytes, zeroed))))
    }

    /// Takes the first bytes of a `cl_mem`, or those at a `CUdeviceptr`.
    pub fn adopt(self: &Arc<Self>, raw: usize, bytes: usize) -> Result<Array> {
        self.order.check_open()?;
        Storage::adopt(self, raw, bytes).map(Array::new)
    }
}

impl Array {
    /// Takes memory that is not the pool's, and that lasts while `owner` does.
    pub(crate) fn of_owner(device: &Arc<DeviceMemory>, buffer: Buffer, owner: Owner) -> Self {
        Self::new(Storage::of_owner(device, buffer, owner))
    }

    /// An array of one byte without any memory, which stands for `owner` in the order of work.
    pub fn token(device: &Arc<DeviceMemory>, owner: Owner) -> Self {
        Self::of_owner(device, Buffer::at(0, 1), owner)
    }

    fn new(storage: Arc<Storage>) -> Self {
        Self { key: storage.device.keys.insert(unique_id(), &storage), storage }
    }

    pub fn bytes(&self) -> usize {
        self.storage.bytes
    }

    /// What a launch names this array by.
    pub fn key(&self) -> u64 {
        self.key
    }

    /// Prepares the array for code that uses its raw handle. Returns an event to wait for before calling again, or
    /// `None` once the array is ready.
    pub fn expose(&self) -> Result<Option<Event>> {
        self.storage.expose()
    }

    /// Returns a number that is different once other work has been given that writes any part of the array.
    pub fn write_count(&self) -> Result<u64> {
        // A new array's zeros or its first upload must not count as later work.
        self.storage.reach(0, 0, false, None)?;
        Ok(self.storage.view.allocation.write_count())
    }

    pub fn whole(&self) -> Region<'_> {
        Region { array: self, offset: 0, bytes: self.bytes() }
    }

    #[inline]
    pub fn region(&self, offset: usize, bytes: usize) -> Result<Region<'_>> {
        if offset <= self.bytes() && bytes <= self.bytes() - offset {
            Ok(Region { array: self, offset, bytes })
        } else {
            Err(Error::Argument(format!("{bytes} bytes at {offset} lie outside an array of {} bytes.", self.bytes())))
        }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        self.storage.device.keys.remove(self.key);
        self.storage.view.close();
    }
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn device(&self) -> &'a Arc<DeviceMemory> {
        &self.array.storage.device
    }

    /// Tells this region from every other, those of closed arrays included.
    #[inline]
    pub(crate) fn identity(&self) -> (u64, usize, usize) {
        (self.array.key, self.offset, self.bytes)
    }

    pub(super) fn storage(&self) -> &'a Arc<Storage> {
        &self.array.storage
    }

    pub(crate) fn key(&self) -> u64 {
        self.array.key
    }

    /// The `cl_mem` or `CUdeviceptr`, which lasts as long as the array does. Unless the array has been exposed, it may be
    /// used only for work that is brought into the order.
    pub fn driver_handle(&self) -> Result<usize> {
        self.storage().driver_handle(self.offset, self.bytes)
    }

    /// Prepares the region for work. `queue` is the queue that the work is about to enter, if that is known.
    #[inline]
    pub(crate) fn reach(&self, write: bool, queue: Option<&Arc<Timeline>>) -> Result<(Span, Access)> {
        self.storage().reach(self.offset, self.bytes, write, queue)
    }

    /// The source, the target and the accesses of a copy, unless the two regions overlap.
    pub(crate) fn plan_copy(&self, target: &Self, queue: Option<&Arc<Timeline>>) -> Result<(Span, Span, [Access; 2])> {
        assert_eq!(self.bytes, target.bytes);
        let (source_view, target_view) = (&self.storage().view, &target.storage().view);
        let exactly = |region: &Self| region.storage().view.access((region.offset, region.offset + region.bytes), true);
        if exactly(self).conflicts(&exactly(target)) {
            let (from, to, bytes) = (source_view.origin + self.offset, target_view.origin + target.offset, self.bytes);
            return Err(Error::Argument(format!(
                "The {bytes} bytes at {from} and at {to} of one array overlap. Copy them through a second array."
            )));
        }
        let (from, to) = Span::for_copy(self.reach(false, queue)?.0, target.reach(true, queue)?.0);
        Ok((from, to, [source_view.access(from.extent, false), target_view.access(to.extent, true)]))
    }
}
