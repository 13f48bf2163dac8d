//! The host's side of a transfer.

use super::Stores;
use crate::model::{Direction, Result};

/// Bytes on the host that may have no fixed address, such as a Java array.
pub trait HostBytes: Send + Sync {
    fn size(&self) -> usize;

    /// Their address, if the device that they are copied with has pinned them.
    fn pinned_address(&self) -> Option<*mut u8> {
        None
    }

    /// Whether they are a file's, so that each piece costs a system call.
    fn is_file(&self) -> bool {
        false
    }

    /// Copies a range of them to `other` for an upload, and from it for a download. Any thread may call it.
    ///
    /// # Safety
    /// The range lies within `size` and starts at a whole element, and `other` is valid for `bytes`.
    unsafe fn copy(
        &self,
        direction: Direction,
        offset: usize,
        other: *mut u8,
        bytes: usize,
        stores: Stores,
    ) -> Result<()>;
}

/// Bytes at a fixed address.
pub struct NativeBytes {
    address: usize,
    size: usize,
    pinned: bool,
}

impl NativeBytes {
    /// # Safety
    /// `address` is valid for `size` bytes for as long as the result lives.
    pub unsafe fn new(address: *mut u8, size: usize, pinned: bool) -> Self {
        Self { address: address as usize, size, pinned }
    }
}

impl HostBytes for NativeBytes {
    fn size(&self) -> usize {
        self.size
    }

    fn pinned_address(&self) -> Option<*mut u8> {
        self.pinned.then_some(self.address as *mut u8)
    }

    unsafe fn copy(
        &self,
        direction: Direction,
        offset: usize,
        other: *mut u8,
        bytes: usize,
        stores: Stores,
    ) -> Result<()> {
        // SAFETY: by the contracts of `new` and of this function.
        unsafe { stores.copy_with(direction, (self.address + offset) as *mut u8, other, bytes) };
        Ok(())
    }
}
