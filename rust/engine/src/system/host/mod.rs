//! Memory on the host, outside the Java heap.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod pages;
mod pieces;

use std::alloc::{self, Layout};
use std::ptr::NonNull;

pub(crate) use self::pages::Pages;
use self::pieces::Piece;
use crate::model::{Bytes, Error, Result};

/// Enough for every C struct and vector type.
const ALIGNMENT: usize = 128;
/// From here on, memory is a mapping of its own. A process can have only some tens of thousands.
const MAPPED_FROM: usize = 64 << 10;

/// A smaller buffer takes little more than the Java objects that stand for it, so the collector keeps up with it.
const DISCARDED_FROM: usize = 2 << 10;

/// Zeroed memory that stays mapped until it is dropped.
pub trait HostMemory: Send + Sync {
    fn address(&self) -> *mut u8;

    /// Whether `discard` does anything. If not, the memory stays resident until it is dropped.
    fn can_discard(&self) -> bool {
        false
    }

    /// Gives the pages back to the system. The addresses stay valid, so a late access cannot fault.
    fn discard(&self) {}
}

impl HostMemory for Pages {
    fn address(&self) -> *mut u8 {
        self.start()
    }

    fn can_discard(&self) -> bool {
        true
    }

    fn discard(&self) {
        self.discard_range(0, self.len());
    }
}

/// Allocates memory that may be dropped long after it is discarded, as that of a closed `HostBuffer` is.
pub fn allocate_discardable(bytes: usize) -> Result<Box<dyn HostMemory>> {
    if (DISCARDED_FROM..MAPPED_FROM).contains(&bytes) { Ok(Box::new(Piece::new(bytes)?)) } else { allocate_host(bytes) }
}

pub fn allocate_host(bytes: usize) -> Result<Box<dyn HostMemory>> {
    if bytes >= MAPPED_FROM {
        return Ok(Box::new(Pages::new(bytes)?));
    }
    let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).map_err(|error| no_memory(bytes, error))?;
    // SAFETY: the size is not zero.
    let address = NonNull::new(unsafe { alloc::alloc_zeroed(layout) });
    Ok(Box::new(Small { address: address.ok_or_else(|| no_memory(bytes, "the heap is full"))?, layout }))
}

fn no_memory(bytes: usize, cause: impl std::fmt::Display) -> Error {
    Error::Host(format!("The host cannot allocate {}: {cause}.", Bytes(bytes)))
}

/// From the C heap.
struct Small {
    address: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation, and hands out only a raw pointer.
unsafe impl Send for Small {}
// SAFETY: as above.
unsafe impl Sync for Small {}

impl HostMemory for Small {
    fn address(&self) -> *mut u8 {
        self.address.as_ptr()
    }
}

impl Drop for Small {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.address.as_ptr(), self.layout) }
    }
}
