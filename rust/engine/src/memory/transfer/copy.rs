//! Copies within the host's memory.

use std::ptr;

use crate::model::Direction;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Stores {
    /// Ordinary stores, for data that fits the cache.
    Cached,
    /// Stores that bypass the cache, so that the target is not read before it is written. The C library uses these
    /// only for copies far larger than a piece.
    Streaming,
}

impl Stores {
    /// Copies from `host` to `other` for an upload, and back for a download.
    ///
    /// # Safety
    /// Both ranges are valid, and do not overlap.
    #[inline]
    pub unsafe fn copy_with(self, direction: Direction, host: *mut u8, other: *mut u8, bytes: usize) {
        let (from, to) = if direction == Direction::Upload { (host, other) } else { (other, host) };
        #[cfg(target_arch = "x86_64")]
        if let Some(copy) = super::avx::loop_for(self, bytes) {
            // SAFETY: by the contract above.
            return unsafe { copy(from, to, bytes) };
        }
        // SAFETY: by the contract above.
        unsafe { ptr::copy_nonoverlapping(from, to, bytes) }
    }
}

/// Asks the processor to move a range from this core's own caches to the cache that all cores share.
///
/// # Safety
/// The range is valid.
pub unsafe fn demote(address: *const u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..bytes).step_by(64) {
        // SAFETY: CLDEMOTE is a hint that changes no data. A processor without it takes it for a NOP.
        unsafe { std::arch::asm!("cldemote [{}]", in(reg) address.add(line), options(nostack, preserves_flags)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (address, bytes);
}
