//! Memory on the host, outside the Java heap.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

use crate::error::Bytes;
use crate::{Error, Result};

/// Enough for every C struct and vector type.
const ALIGNMENT: usize = 128;
/// From here on, memory is a mapping of its own. A process can have only some tens of thousands.
const MAPPED_FROM: usize = 64 << 10;

/// Zeroed memory that stays mapped until it is dropped.
pub trait HostMemory: Send + Sync {
    fn address(&self) -> *mut u8;

    /// Gives the pages back where that is possible. The addresses stay valid, so a late access cannot fault.
    fn discard(&self) {}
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

/// A mapping of its own.
pub(crate) struct Pages(MmapRaw);

impl Pages {
    pub fn new(bytes: usize) -> Result<Self> {
        let pages = MmapRaw::from(MmapOptions::new().len(bytes).map_anon().map_err(|error| no_memory(bytes, error))?);
        // Huge pages are quicker to fault in, pin and copy. A kernel without them refuses, which changes nothing.
        #[cfg(target_os = "linux")]
        if bytes >= 2 << 20 {
            let _ = pages.advise(memmap2::Advice::HugePage);
        }
        Ok(Self(pages))
    }
}

impl HostMemory for Pages {
    fn address(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    #[cfg(unix)]
    fn discard(&self) {
        // SAFETY: the memory is reached only through raw pointers, so no reference sees it change.
        crate::error::log_failure(unsafe { self.0.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) });
    }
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
