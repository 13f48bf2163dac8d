//! Device memory from a stream-ordered pool, and pinned host memory.

use std::mem;
use std::sync::Arc;

use ferrule_drivers::cuda::*;
use parking_lot::Mutex;

use super::context::Context;
use crate::backend::{Buffer, Handle, Stream};
use crate::error::{Bytes, log_failure};
use crate::host::Pages;
use crate::{HostMemory, Result};

/// The pool keeps up to this share of the device's memory. With none, each wait would hand all of it back.
const KEPT_SHARE: usize = 8;

/// A pool of our own, so that the settings of the default one stay as other libraries in the process have them.
pub struct Pool {
    context: Arc<Context>,
    /// `None` on a device without pools.
    pool: Option<Handle<Self>>,
}

impl Pool {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let (gpu, context) = (context.gpu, Arc::clone(context));
        if gpu.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Ok(Self { context, pool: None });
        }
        // SAFETY: the struct holds only integers and pointers, and every version takes zero for what it adds.
        let mut properties: CUmemPoolProps = unsafe { mem::zeroed() };
        properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type_ = CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.__bindgen_anon_1.id = gpu.device;
        // SAFETY: it writes only the handle.
        let raw = context.create(|cu, raw| unsafe { cu.cuMemPoolCreate(raw, &properties) })?;
        let owner = Arc::clone(&context);
        // SAFETY: the handle is released once. The driver waits for frees that are pending.
        let pool = Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuMemPoolDestroy(raw) }));
        // SAFETY: the attribute is a 64-bit size.
        context.run(|cu| unsafe {
            let mut memory = 0;
            cu.cuDeviceTotalMem_v2(&mut memory, gpu.device)?;
            let mut kept = (memory / KEPT_SHARE) as u64;
            cu.cuMemPoolSetAttribute(raw, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut kept).cast())
        })?;
        Ok(Self { context, pool: Some(pool) })
    }

    pub fn allocate(&self, stream: &Stream, bytes: usize) -> Result<Option<Buffer>> {
        let mut raw = 0;
        // SAFETY: the handles are live, and the calls write only `raw`.
        let outcome = self.context.run(|cu| unsafe {
            match &self.pool {
                Some(pool) => cu.cuMemAllocFromPoolAsync(&mut raw, bytes, pool.raw(), stream.raw()).or_else(|_| {
                    cu.cuMemPoolTrimTo(pool.raw(), 0)?;
                    cu.cuMemAllocFromPoolAsync(&mut raw, bytes, pool.raw(), stream.raw())
                }),
                None => cu.cuMemAlloc_v2(&mut raw, bytes),
            }
        });
        match outcome {
            Err(error) if error.code() == Some(CUDA_ERROR_OUT_OF_MEMORY as i32) => Ok(None),
            outcome => Ok(outcome.map(|()| Some(Buffer::at(raw as usize, bytes)))?),
        }
    }

    pub fn trim(&self) -> Result<()> {
        let Some(pool) = &self.pool else { return Ok(()) };
        // SAFETY: the handle is live.
        Ok(self.context.run(|cu| unsafe { cu.cuMemPoolTrimTo(pool.raw(), 0) })?)
    }

    pub fn free(&self, stream: &Stream, buffer: &Buffer) -> Result<()> {
        let raw = buffer.raw as CUdeviceptr;
        // SAFETY: a buffer is freed once, after the stream's work.
        Ok(self.context.clean_up(|cu| unsafe {
            match self.pool {
                Some(_) => cu.cuMemFreeAsync(raw, stream.raw()),
                // A wait that fails has no work left to wait for.
                None => cu.cuStreamSynchronize(stream.raw()).and(cu.cuMemFree_v2(raw)),
            }
        })?)
    }
}

/// Pins pages of Ferrule's own where the driver can. Under confidential computing and on some Jetsons it cannot, and has
/// to allocate the memory itself.
pub fn pin(context: &Arc<Context>, bytes: usize) -> Result<Box<dyn HostMemory>> {
    let pages = Pages::new(bytes)?;
    // SAFETY: the pages stay mapped until after they are unregistered.
    let register =
        |cu: &Table| unsafe { cu.cuMemHostRegister_v2(pages.address().cast(), bytes, CU_MEMHOSTREGISTER_PORTABLE) };
    let pinned: ferrule_drivers::Result<Box<dyn HostMemory>> = match context.run(register) {
        Ok(()) => Ok(Box::new(Registered { pages, context: Mutex::new(Some(Arc::clone(context))) })),
        Err(error) if is_unsupported(&error) => DriverMemory::new(context, bytes).map(|it| Box::new(it) as _),
        Err(error) => Err(error),
    };
    Ok(pinned.map_err(|error| error.because(format!("Asked to pin {}.", Bytes(bytes))))?)
}

fn is_unsupported(error: &ferrule_drivers::Error) -> bool {
    let code = error.code().map(|code| code as CUresult);
    matches!(code, None | Some(CUDA_ERROR_NOT_SUPPORTED | CUDA_ERROR_NOT_PERMITTED | CUDA_ERROR_OPERATING_SYSTEM))
}

/// Pinned memory that the driver has allocated. Freeing it unmaps it, so it is freed only when it is dropped.
struct DriverMemory(Handle<Self>);

impl DriverMemory {
    fn new(context: &Arc<Context>, bytes: usize) -> ferrule_drivers::Result<Self> {
        // SAFETY: it writes only the address.
        let raw = context.create(|cu, raw| unsafe { cu.cuMemHostAlloc(raw, bytes, CU_MEMHOSTALLOC_PORTABLE) })?;
        // SAFETY: that many bytes have just been allocated.
        unsafe { raw.cast::<u8>().write_bytes(0, bytes) };
        let context = Arc::clone(context);
        // SAFETY: the memory is freed once, when no copy is using it.
        Ok(Self(Handle::new(raw, move |raw| context.clean_up(|cu| unsafe { cu.cuMemFreeHost(raw) }))))
    }
}

impl HostMemory for DriverMemory {
    fn address(&self) -> *mut u8 {
        self.0.raw()
    }
}

/// Pages of Ferrule's own that the driver has pinned. They can be unpinned and still stay mapped.
struct Registered {
    pages: Pages,
    /// `None` once the pages are unpinned.
    context: Mutex<Option<Arc<Context>>>,
}

impl Registered {
    fn unpin(&self) {
        if let Some(context) = self.context.lock().take() {
            // SAFETY: the pages were registered, and no copy is using them.
            log_failure(context.clean_up(|cu| unsafe { cu.cuMemHostUnregister(self.address().cast()) }));
        }
    }
}

impl HostMemory for Registered {
    fn address(&self) -> *mut u8 {
        self.pages.address()
    }

    fn discard(&self) {
        self.unpin();
        self.pages.discard();
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        self.unpin();
    }
}
