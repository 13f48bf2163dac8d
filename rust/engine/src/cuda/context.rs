//! A device's primary context, which libraries such as cuBLAS share.

use std::ptr;
use std::sync::Arc;

use ferrule_drivers::Result;
use ferrule_drivers::cuda::{CUcontext, Table};

use super::Gpu;
use crate::error::log_failure;

pub struct Context {
    pub gpu: Gpu,
    raw: usize,
}

impl Context {
    pub fn retain(gpu: Gpu) -> Result<Arc<Self>> {
        let mut raw = ptr::null_mut();
        // SAFETY: it writes only the handle.
        unsafe { gpu.cu.cuDevicePrimaryCtxRetain(&mut raw, gpu.device) }?;
        Ok(Arc::new(Self { gpu, raw: raw as usize }))
    }

    /// Makes driver calls with this context current, and leaves the thread's own as it was. The thread may carry
    /// another virtual thread, or other code's CUDA calls, before Ferrule sees it again.
    #[inline]
    pub fn run<T>(&self, calls: impl FnOnce(&Table) -> Result<T>) -> Result<T> {
        struct Pushed(&'static Table);
        impl Drop for Pushed {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: it pops the context that was pushed below.
                log_failure(unsafe { self.0.cuCtxPopCurrent_v2(&mut ptr::null_mut()) });
            }
        }
        // SAFETY: the context is retained.
        unsafe { self.gpu.cu.cuCtxPushCurrent_v2(self.raw as CUcontext) }?;
        let _pushed = Pushed(self.gpu.cu);
        calls(self.gpu.cu)
    }

    /// Makes a driver call that writes one handle.
    pub fn create<T>(&self, call: impl FnOnce(&Table, *mut *mut T) -> Result<()>) -> Result<*mut T> {
        let mut raw = ptr::null_mut();
        self.run(|cu| call(cu, &mut raw))?;
        Ok(raw)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it undoes `retain`, after everything that was made in the context has let go of it.
        log_failure(unsafe { self.gpu.cu.cuDevicePrimaryCtxRelease_v2(self.gpu.device) });
    }
}
