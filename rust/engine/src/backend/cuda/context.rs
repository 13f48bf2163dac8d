//! A device's primary context, which libraries such as cuBLAS share, or one that other code owns.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrule_drivers::Result;
use ferrule_drivers::cuda::{
    CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_INVALID_HANDLE, CUcontext, Table,
};

use super::Gpu;
use crate::backend::Stream;
use crate::model::log_failure;

pub struct Context {
    pub gpu: Gpu,
    raw: usize,
    is_retained: bool,
    /// Whether the driver has refused a call for want of this context being current.
    must_be_current: AtomicBool,
}

impl Context {
    pub fn retain(gpu: Gpu) -> Result<Arc<Self>> {
        let mut raw = ptr::null_mut();
        // SAFETY: it writes only the handle.
        unsafe { gpu.cu.cuDevicePrimaryCtxRetain(&mut raw, gpu.device) }?;
        Ok(Arc::new(Self { gpu, raw: raw as usize, is_retained: true, must_be_current: AtomicBool::new(false) }))
    }

    pub fn foreign(gpu: Gpu, raw: usize) -> Arc<Self> {
        Arc::new(Self { gpu, raw, is_retained: false, must_be_current: AtomicBool::new(true) })
    }

    pub fn raw(&self) -> CUcontext {
        self.raw as CUcontext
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
        unsafe { self.gpu.cu.cuCtxPushCurrent_v2(self.raw()) }?;
        let _pushed = Pushed(self.gpu.cu);
        calls(self.gpu.cu)
    }

    /// Like `run`, for a release or a wait, which is worth trying even if the context cannot be made current.
    pub fn clean_up(&self, call: impl Fn(&Table) -> Result<()>) -> Result<()> {
        self.run(|cu| Ok(call(cu))).unwrap_or_else(|_| call(self.gpu.cu))
    }

    /// Like `run`, for one call that names a stream. Driver 580 takes the context from the stream, which saves two
    /// calls on each launch. That is not documented, so a driver that refuses is served by `run` from then on.
    #[inline]
    pub fn run_on_stream(&self, call: impl Fn(&Table) -> Result<()>) -> Result<()> {
        if !self.must_be_current.load(Ordering::Relaxed) {
            match call(self.gpu.cu) {
                Err(error)
                    if matches!(
                        error.code().map(|code| code as u32),
                        Some(CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_INVALID_HANDLE)
                    ) =>
                {
                    self.must_be_current.store(true, Ordering::Relaxed);
                }
                outcome => return outcome,
            }
        }
        self.run(call)
    }

    pub fn new_stream(self: &Arc<Self>) -> Result<Stream> {
        // SAFETY: it writes only the handle.
        let raw = self.create(|cu, raw| unsafe { cu.cuStreamCreate(raw, CU_STREAM_NON_BLOCKING) })?;
        let context = Arc::clone(self);
        // SAFETY: the handle is released once. The driver lets pending work finish.
        Ok(Stream::new(raw, move |raw| context.clean_up(|cu| unsafe { cu.cuStreamDestroy_v2(raw) })))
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
        if self.is_retained {
            // SAFETY: it undoes `retain`, after everything that was made in the context has let go of it.
            log_failure(unsafe { self.gpu.cu.cuDevicePrimaryCtxRelease_v2(self.gpu.device) });
        }
    }
}
