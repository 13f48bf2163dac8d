//! Device memory from a stream-ordered pool, and pinned host memory.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrule_drivers::cuda::*;
use parking_lot::Mutex;

use super::context::Context;
use crate::backend::{Handle, Stream};
use crate::model::{Buffer, Bytes, Result, log_failure};
use crate::system::{HostMemory, Pages};

/// The driver's pool keeps up to one part in this many of the device's memory. The engine's own pool reuses only blocks
/// of the same size, so this is what makes allocations of changing sizes quick.
const KEPT_SHARE: usize = 32;

/// Allocates device memory without waiting for kernels, which `cuMemFree` would do.
pub struct Pool {
    context: Arc<Context>,
    /// `None` on a device without pools.
    driver: Option<DriverPool>,
}

/// A pool of our own, so that the settings of the default one stay as other libraries in the process have them.
struct DriverPool {
    /// It runs nothing but allocations and frees, so a wait for it is brief.
    stream: Stream,
    handle: Handle<Self>,
    most_kept: usize,
    /// What has been freed and not allocated again. The driver's own count would include the unused parts of its chunks.
    kept: AtomicUsize,
}

impl Pool {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let has_pools = context.gpu.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
        Ok(Self { context: Arc::clone(context), driver: has_pools.then(|| DriverPool::new(context)).transpose()? })
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let mut raw = 0;
        // SAFETY: the handles are live, and the calls write only `raw`.
        self.context.run(|cu| unsafe {
            let Some(pool) = &self.driver else { return cu.cuMemAlloc_v2(&mut raw, bytes) };
            let stream = pool.stream.raw();
            cu.cuMemAllocFromPoolAsync(&mut raw, bytes, pool.handle.raw(), stream)?;
            pool.update_kept(|kept| kept.saturating_sub(bytes));
            cu.cuStreamSynchronize(stream).inspect_err(|_| log_failure(cu.cuMemFreeAsync(raw, stream)))
        })?;
        Ok(Buffer::at(raw as usize, bytes))
    }

    pub fn free(&self, buffer: &Buffer) -> Result<()> {
        let raw = buffer.raw as CUdeviceptr;
        // SAFETY: a buffer is freed once, when no work uses it.
        Ok(self.context.clean_up(|cu| unsafe {
            let Some(pool) = &self.driver else { return cu.cuMemFree_v2(raw) };
            cu.cuMemFreeAsync(raw, pool.stream.raw())?;
            if pool.update_kept(|kept| pool.most_kept.min(kept + buffer.bytes)) + buffer.bytes > pool.most_kept {
                // The driver gives back what exceeds the threshold only during a wait.
                cu.cuStreamSynchronize(pool.stream.raw())?;
            }
            Ok(())
        })?)
    }

    /// Lets another GPU reach this memory, and returns false if the two have no way to each other.
    pub fn open_to(&self, other: &Context) -> Result<bool> {
        // SAFETY: the struct holds only integers.
        let (mut access, mut is_possible): (CUmemAccessDesc, _) = (unsafe { mem::zeroed() }, 0);
        access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        access.location.type_ = CU_MEM_LOCATION_TYPE_DEVICE;
        access.location.__bindgen_anon_1.id = other.gpu.device;
        // SAFETY: the handles are live, and the calls write only `is_possible`.
        Ok(other.run(|cu| unsafe {
            cu.cuDeviceCanAccessPeer(&mut is_possible, other.gpu.device, self.context.gpu.device)?;
            match &self.driver {
                _ if is_possible == 0 => Ok(false),
                Some(pool) => cu.cuMemPoolSetAccess(pool.handle.raw(), &access, 1).map(|()| true),
                None => match cu.cuCtxEnablePeerAccess(self.context.raw(), 0) {
                    Err(error) if error.code() == Some(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED as i32) => Ok(true),
                    outcome => outcome.map(|()| true),
                },
            }
        })?)
    }

    pub fn cached_bytes(&self) -> usize {
        self.driver.as_ref().map_or(0, |pool| pool.kept.load(Ordering::Relaxed))
    }

    pub fn trim(&self) -> Result<()> {
        let Some(pool) = &self.driver else { return Ok(()) };
        pool.update_kept(|_| 0);
        // SAFETY: the handles are live. The driver counts memory as unused only after a wait for its free.
        Ok(self.context.run(|cu| unsafe {
            cu.cuStreamSynchronize(pool.stream.raw())?;
            cu.cuMemPoolTrimTo(pool.handle.raw(), 0)
        })?)
    }
}

impl DriverPool {
    fn new(context: &Arc<Context>) -> Result<Self> {
        // SAFETY: the struct holds only integers and pointers, and every version takes zero for what it adds.
        let mut properties: CUmemPoolProps = unsafe { mem::zeroed() };
        properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type_ = CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.__bindgen_anon_1.id = context.gpu.device;
        // SAFETY: it writes only the handle.
        let raw = context.create(|cu, raw| unsafe { cu.cuMemPoolCreate(raw, &properties) })?;
        let owner = Arc::clone(context);
        // SAFETY: the handle is released once. The driver waits for frees that are pending.
        let handle = Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuMemPoolDestroy(raw) }));
        let mut memory = 0;
        // SAFETY: the attribute is a 64-bit size.
        context.run(|cu| unsafe {
            cu.cuDeviceTotalMem_v2(&mut memory, context.gpu.device)?;
            let mut threshold = (memory / KEPT_SHARE) as u64;
            cu.cuMemPoolSetAttribute(raw, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut threshold).cast())
        })?;
        Ok(Self { stream: context.new_stream()?, handle, most_kept: memory / KEPT_SHARE, kept: AtomicUsize::new(0) })
    }

    /// Returns the value before the update.
    fn update_kept(&self, update: impl Fn(usize) -> usize) -> usize {
        self.kept.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |kept| Some(update(kept))).unwrap_or_default()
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

    fn can_discard(&self) -> bool {
        true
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
