//! A context on one device, and the queues and buffers that are made in it.

use std::ffi::c_void;
use std::ptr;

use ferrule_drivers::Result;
use ferrule_drivers::opencl::*;

use super::Target;
use crate::HostMemory;
use crate::backend::{Handle, Span, Stream};

/// OpenCL counts references itself, so what is made in a context keeps it alive.
pub struct Context {
    pub cl: &'static Table,
    pub target: Target,
    handle: Handle<Self>,
}

pub enum MemKind {}
pub type Mem = Handle<MemKind>;

impl Context {
    /// Makes one, or retains one that other code has made.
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
        Ok(Self { cl, target, handle: Handle::new(raw, move |raw| unsafe { cl.clReleaseContext(raw) }) })
    }

    pub fn raw(&self) -> cl_context {
        self.handle.raw()
    }

    /// On NVIDIA's driver, profiling adds nothing measurable to a launch, but doubles the cost of a small copy.
    pub fn new_stream(&self, timed: bool) -> Result<Stream> {
        let (cl, properties) = (self.cl, if timed { CL_QUEUE_PROFILING_ENABLE } else { 0 });
        // SAFETY: the handles are live.
        let raw = unsafe { cl.clCreateCommandQueue(self.raw(), self.target.device(), properties) }?;
        // SAFETY: the handle is released once. The driver lets pending work finish.
        Ok(Stream::new(raw, move |raw| unsafe { cl.clReleaseCommandQueue(raw) }))
    }

    pub fn new_mem(&self, flags: cl_mem_flags, bytes: usize) -> Result<Mem> {
        // SAFETY: no host memory is passed.
        Ok(self.own(unsafe { self.cl.clCreateBuffer(self.raw(), flags, bytes, ptr::null_mut()) }?))
    }

    /// A buffer in some memory of the host's, which is dropped when the driver has let go of it.
    pub fn new_mem_in(&self, memory: Box<dyn HostMemory>, bytes: usize) -> Result<Mem> {
        unsafe extern "system" fn drop_memory(_: cl_mem, memory: *mut c_void) {
            // SAFETY: it is the box from below, and the driver calls this once.
            drop(unsafe { Box::from_raw(memory.cast::<Box<dyn HostMemory>>()) });
        }
        let (cl, flags) = (self.cl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR);
        // SAFETY: the memory has so many bytes. If the driver does not take the callback, it is leaked.
        unsafe {
            let mem = self.own(cl.clCreateBuffer(self.raw(), flags, bytes, memory.address().cast())?);
            cl.clSetMemObjectDestructorCallback(mem.raw(), Some(drop_memory), Box::into_raw(Box::new(memory)).cast())?;
            Ok(mem)
        }
    }

    pub fn sub_buffer(&self, span: Span) -> Result<Mem> {
        let region = cl_buffer_region { origin: span.offset, size: span.bytes };
        let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the buffer is live, and the region lies within it.
        Ok(self.own(unsafe { self.cl.clCreateSubBuffer(span.buffer.raw as cl_mem, 0, kind, region) }?))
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
        // SAFETY: by the contract above.
        unsafe {
            self.cl.clEnqueueUnmapMemObject(stream.raw(), mem, address.cast(), 0, ptr::null(), ptr::null_mut())?;
            self.cl.clFinish(stream.raw())
        }
    }
}
