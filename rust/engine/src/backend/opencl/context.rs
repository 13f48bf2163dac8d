//! A context on one device, and the queues and buffers that are made in it.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::Result;
use ferrule_drivers::opencl::*;
use ferrule_drivers::unloading::Obstacle;
use parking_lot::Mutex;

use super::Target;
use super::buffers::Buffers;
use super::shortcuts::Shortcuts;
use crate::backend::{Fence, Handle, Stream};
use crate::system::HostMemory;

/// OpenCL counts references itself, so what is made in a context keeps it alive.
pub struct Context {
    pub cl: &'static Table,
    pub target: Target,
    pub shortcuts: Shortcuts,
    pub buffers: Buffers,
    /// By stream, the small buffer that its timed fences fill.
    pub stamps: Arc<Mutex<HashMap<usize, Mem>>>,
    handle: Handle<Self>,
}

pub enum MemKind {}
pub type Mem = Handle<MemKind>;

impl Context {
    /// Creates a context, or retains the one that other code has made.
    pub fn new(target: Target, foreign: Option<usize>) -> Result<Self> {
        let cl = target.cl;
        let properties = [CL_CONTEXT_PLATFORM as cl_context_properties, target.platform as cl_context_properties, 0];
        let raw = match foreign.map(|raw| raw as cl_context) {
            // SAFETY: the caller of `Device::around` vouches for it.
            Some(raw) => unsafe { cl.clRetainContext(raw) }.map(|()| raw)?,
            // SAFETY: the list ends in 0, and there is one device.
            None => unsafe { cl.clCreateContext(properties.as_ptr(), 1, &target.device(), None, ptr::null_mut()) }?,
        };
        // SAFETY: the handle is released once.
        let handle = Handle::new(raw, move |raw| unsafe { cl.clReleaseContext(raw) });
        let (shortcuts, buffers) = (Shortcuts::of(target), Buffers::default());
        Ok(Self { cl, target, shortcuts, buffers, stamps: Arc::default(), handle })
    }

    pub fn raw(&self) -> cl_context {
        self.handle.raw()
    }

    /// On NVIDIA's driver, profiling adds nothing measurable to a launch, but doubles the cost of a small copy.
    pub fn new_stream(&self, timed: bool) -> Result<Stream> {
        let (cl, properties) = (self.cl, if timed { CL_QUEUE_PROFILING_ENABLE } else { 0 });
        // SAFETY: the handles are live.
        let raw = unsafe { cl.clCreateCommandQueue(self.raw(), self.target.device(), properties) }?;
        Ok(self.own_stream(raw))
    }

    pub fn own_stream(&self, raw: cl_command_queue) -> Stream {
        let (cl, stamps) = (self.cl, Arc::clone(&self.stamps));
        Stream::new(raw, move |raw| {
            stamps.lock().remove(&(raw as usize));
            // SAFETY: the handle is released once. The driver lets pending work finish.
            unsafe { cl.clReleaseCommandQueue(raw) }
        })
    }

    /// Enqueues a command, and returns its event. `enqueue` gets the place for the event.
    pub fn with_event(&self, enqueue: impl FnOnce(*mut cl_event) -> Result<()>) -> Result<Fence> {
        let (cl, mut raw) = (self.cl, ptr::null_mut());
        enqueue(&mut raw)?;
        // SAFETY: the handle is released once. The driver keeps it for waits that are pending.
        Ok(Fence::new(raw, move |raw| unsafe { cl.clReleaseEvent(raw) }))
    }

    /// Blocks until a command is done, and reports its failure. `clFinish` is no substitute: in Mesa 22.3 it does not wait
    /// for what has been flushed already, and in later versions it does not report failures.
    pub fn wait(&self, fence: &Fence) -> Result<()> {
        // SAFETY: the list has one live event.
        unsafe { self.cl.clWaitForEvents(1, &fence.raw()) }
    }

    pub fn new_mem(&self, flags: cl_mem_flags, bytes: usize) -> Result<Mem> {
        // SAFETY: no host memory is passed.
        Ok(self.own(unsafe { self.cl.clCreateBuffer(self.raw(), flags, bytes, ptr::null_mut()) }?))
    }

    /// Creates a buffer over a range of host memory. The memory is kept until the driver destroys the buffer.
    pub fn new_mem_in(&self, memory: &Arc<dyn HostMemory>, offset: usize, bytes: usize) -> Result<Mem> {
        type Kept = (Arc<dyn HostMemory>, Obstacle);
        unsafe extern "system" fn let_go(_: cl_mem, kept: *mut c_void) {
            // SAFETY: it is the box from below, and the driver calls this once.
            drop(unsafe { Box::from_raw(kept.cast::<Kept>()) });
        }
        let (cl, flags) = (self.cl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR);
        let kept: Box<Kept> = Box::new((Arc::clone(memory), Obstacle::default()));
        // SAFETY: the range lies within the memory. If the driver does not take the callback, the memory is leaked.
        unsafe {
            let mem = self.own(cl.clCreateBuffer(self.raw(), flags, bytes, memory.address().add(offset).cast())?);
            cl.clSetMemObjectDestructorCallback(mem.raw(), Some(let_go), Box::into_raw(kept).cast())?;
            Ok(mem)
        }
    }

    pub fn sub_buffer(&self, parent: cl_mem, origin: usize, size: usize) -> Result<Mem> {
        let region = cl_buffer_region { origin, size };
        let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the buffer is live, and the driver checks the region.
        Ok(self.own(unsafe { self.cl.clCreateSubBuffer(parent, 0, kind, region) }?))
    }

    pub fn own(&self, raw: cl_mem) -> Mem {
        let cl = self.cl;
        // SAFETY: the handle is released once. The driver keeps the memory for work that is pending.
        Mem::new(raw, move |raw| unsafe { cl.clReleaseMemObject(raw) })
    }

    /// Blocks until the range, which lies within the buffer, can be reached at the returned address.
    pub fn map(
        &self,
        stream: &Stream,
        mem: cl_mem,
        flags: cl_map_flags,
        offset: usize,
        bytes: usize,
    ) -> Result<*mut u8> {
        let (stream, none) = (stream.raw(), ptr::null_mut());
        // SAFETY: the handles are live.
        Ok(unsafe { self.cl.clEnqueueMapBuffer(stream, mem, CL_TRUE, flags, offset, bytes, 0, none, none) }?.cast())
    }

    /// Blocks until the device has the range back.
    ///
    /// # Safety
    /// `address` came from `map` on this buffer, and is not used again.
    pub unsafe fn unmap(&self, stream: &Stream, mem: cl_mem, address: *mut u8) -> Result<()> {
        let (cl, stream, address) = (self.cl, stream.raw(), address.cast());
        // SAFETY: by the contract above.
        let unmap = |event| unsafe { cl.clEnqueueUnmapMemObject(stream, mem, address, 0, ptr::null(), event) };
        self.wait(&self.with_event(unmap)?)
    }
}
