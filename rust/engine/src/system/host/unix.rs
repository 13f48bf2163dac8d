//! Whole pages of memory on Linux and macOS.

use memmap2::{MmapOptions, MmapRaw};

use super::no_memory;
use crate::model::{Result, log_failure};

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

    pub fn page_size() -> usize {
        // SAFETY: it only reads a setting, which every system has.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The range starts at a page boundary.
    pub fn discard_range(&self, offset: usize, bytes: usize) {
        // macOS takes the usual advice for a hint, and keeps the pages.
        #[cfg(target_os = "macos")]
        let advice = memmap2::UncheckedAdvice::FreeReusable;
        #[cfg(not(target_os = "macos"))]
        let advice = memmap2::UncheckedAdvice::DontNeed;
        // SAFETY: the memory is reached only through raw pointers, so no reference sees it change.
        log_failure(unsafe { self.0.unchecked_advise_range(advice, offset, bytes) });
    }
}
