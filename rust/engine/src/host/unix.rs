//! Whole pages of memory on Linux and macOS.

use memmap2::{MmapOptions, MmapRaw};

use super::{HostMemory, no_memory};
use crate::Result;
use crate::error::log_failure;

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

    fn discard(&self) {
        // macOS takes the usual advice for a hint, and keeps the pages.
        #[cfg(target_os = "macos")]
        let advice = memmap2::UncheckedAdvice::FreeReusable;
        #[cfg(not(target_os = "macos"))]
        let advice = memmap2::UncheckedAdvice::DontNeed;
        // SAFETY: the memory is reached only through raw pointers, so no reference sees it change.
        log_failure(unsafe { self.0.unchecked_advise(advice) });
    }
}
