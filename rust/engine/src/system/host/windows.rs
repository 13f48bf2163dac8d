//! Whole pages of memory on Windows. They are private to the process, since the pages of a file mapping, which is what
//! memmap2 makes there, can outlast a reset.

use std::{io, ptr};

use windows_sys::Win32::System::Memory::*;

use super::no_memory;
use crate::model::{Result, log_failure};

pub(crate) struct Pages {
    address: usize,
    bytes: usize,
}

impl Pages {
    pub fn new(bytes: usize) -> Result<Self> {
        // SAFETY: the system chooses the address, so no existing memory is touched.
        let address = unsafe { VirtualAlloc(ptr::null(), bytes.max(1), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) };
        if address.is_null() {
            return Err(no_memory(bytes, io::Error::last_os_error()));
        }
        Ok(Self { address: address as usize, bytes: bytes.max(1) })
    }

    pub fn page_size() -> usize {
        4096
    }

    pub fn start(&self) -> *mut u8 {
        self.address as *mut u8
    }

    pub fn len(&self) -> usize {
        self.bytes
    }

    /// The range starts at a page boundary.
    pub fn discard_range(&self, offset: usize, bytes: usize) {
        let start = self.start().wrapping_add(offset).cast();
        // SAFETY: the memory is reached only through raw pointers, so no reference sees it change. The first call lets
        // Windows drop the contents. The second takes the pages out of the working set, though it reports a failure.
        unsafe {
            let is_reset = !VirtualAlloc(start, bytes, MEM_RESET, PAGE_READWRITE).is_null();
            log_failure(is_reset.then_some(()).ok_or_else(io::Error::last_os_error));
            VirtualUnlock(start, bytes);
        }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the pages were allocated above, and are released once.
        unsafe { VirtualFree(self.start().cast(), 0, MEM_RELEASE) };
    }
}
