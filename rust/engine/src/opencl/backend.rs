//! Queues, events and copies.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::context::Context;
use super::image::{ClImage, Samplers};
use super::memory::{Mapped, Pool};
use super::program::Program;
use super::query::{Query, query};
use super::{Target, probe};
use crate::backend::{Backend, Buffer, Compiler, DriverImage, Fence, Mapper, Module, Span, Stream};
use crate::record::Fact;
use crate::source::{Dialect, Unit};
use crate::{DeviceInfo, DeviceKind, Direction, Error, HostMemory, ImageShape, Result, Sampler, allocate_host};

pub struct OpenCl {
    cl: &'static Table,
    pub(super) context: Arc<Context>,
    pub(super) pool: Pool,
    samplers: Samplers,
    /// Maps pinned memory, and never waits for a kernel. `None` where the device shares the host's memory.
    pinning: Option<Arc<Stream>>,
    /// A buffer is mapped by one thread at a time, under the lock that its serial picks. PoCL 3.1 tells mappings apart
    /// by their address alone, so one thread's unmap frees the record that another's map is still returning from.
    mapping: [Mutex<()>; 16],
}

impl OpenCl {
    pub fn open(target: Target, info: &DeviceInfo, foreign: Option<usize>) -> Result<Self> {
        let context = Arc::new(Context::new(target, foreign)?);
        let pinning = if info.shares_host_memory { None } else { Some(Arc::new(context.new_stream(false)?)) };
        Ok(Self {
            cl: target.cl,
            context,
            pool: Pool::new(info, info.kind == DeviceKind::Cpu && target.works_in_host_memory()),
            samplers: Samplers::default(),
            pinning,
            mapping: Default::default(),
        })
    }

    fn own_event(&self, raw: cl_event) -> Fence {
        let cl = self.cl;
        // SAFETY: the handle is released once. The driver keeps it for waits that are pending.
        Fence::new(raw, move |raw| unsafe { cl.clReleaseEvent(raw) })
    }

    /// # Safety
    /// As for `start_copy`, and `event` is null or can be written.
    unsafe fn enqueue_copy(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        host: *mut u8,
        event: *mut cl_event,
    ) -> Result<()> {
        let (cl, stream, mem, host) = (self.cl, stream.raw(), mem(span), host.cast());
        let Span { offset, bytes, .. } = span;
        // SAFETY: by the contract above.
        unsafe {
            match direction {
                Direction::Upload => {
                    cl.clEnqueueWriteBuffer(stream, mem, CL_FALSE, offset, bytes, host, 0, null(), event)
                }
                Direction::Download => {
                    cl.clEnqueueReadBuffer(stream, mem, CL_FALSE, offset, bytes, host, 0, null(), event)
                }
            }?;
            // The copy is enqueued whatever this says, and a failure shows when it is waited for.
            let _ = cl.clFlush(stream);
        }
        Ok(())
    }
}

pub fn mem(span: Span) -> cl_mem {
    span.buffer.raw as cl_mem
}

impl Backend for OpenCl {
    fn new_stream(&self, timed: bool) -> Result<Stream> {
        Ok(self.context.new_stream(timed)?)
    }

    fn finish(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the handle is live.
        Ok(unsafe { self.cl.clFinish(stream.raw()) }?)
    }

    fn mark(&self, stream: &Stream, _timed: bool) -> Result<Fence> {
        let (cl, mut raw) = (self.cl, null_mut());
        // SAFETY: it writes only the handle.
        unsafe { cl.clEnqueueMarkerWithWaitList(stream.raw(), 0, null(), &mut raw) }?;
        let fence = self.own_event(raw);
        // Without this, a poll or another queue could wait for work that was never sent.
        // SAFETY: the handle is live.
        unsafe { cl.clFlush(stream.raw()) }?;
        Ok(fence)
    }

    fn hold(&self, stream: &Stream, fence: &Fence) -> Result<()> {
        // SAFETY: the handles are live, and the list has one event.
        Ok(unsafe { self.cl.clEnqueueBarrierWithWaitList(stream.raw(), 1, &fence.raw(), null_mut()) }?)
    }

    fn is_passed(&self, fence: &Fence) -> Result<bool> {
        let mut status: cl_int = 0;
        let (name, value) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
        // SAFETY: the answer is one `cl_int`.
        unsafe { self.cl.clGetEventInfo(fence.raw(), name, size_of::<cl_int>(), value, null_mut()) }?;
        if status < 0 {
            return Err(ferrule_drivers::Error::failed("clGetEventInfo", STATUSES, status).into());
        }
        Ok(status == CL_COMPLETE)
    }

    fn wait(&self, fence: &Fence) -> Result<()> {
        // SAFETY: the list has one live event.
        Ok(unsafe { self.cl.clWaitForEvents(1, &fence.raw()) }?)
    }

    fn nanos_between(&self, start: &Fence, end: &Fence) -> Result<i64> {
        let time = |fence: &Fence| {
            let (cl, event) = (self.cl, fence.raw());
            query!(cl.clGetEventProfilingInfo(event)).number(CL_PROFILING_COMMAND_END)
        };
        Ok(time(end)?.wrapping_sub(time(start)?) as i64)
    }

    fn allocate(&self, _: &Stream, bytes: usize) -> Result<Option<Buffer>> {
        self.pool.allocate(&self.context, bytes)
    }

    fn free(&self, _: &Stream, buffer: &Buffer) -> Result<()> {
        self.pool.free(buffer);
        Ok(())
    }

    fn trim(&self) -> Result<()> {
        self.pool.trim();
        Ok(())
    }

    fn out_of_memory(&self) -> (Error, Option<usize>) {
        (ferrule_drivers::Error::failed("clCreateBuffer", STATUSES, CL_MEM_OBJECT_ALLOCATION_FAILURE).into(), None)
    }

    fn pin(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        match &self.pinning {
            Some(stream) => Ok(Box::new(Mapped::new(&self.context, stream, bytes)?)),
            None => allocate_host(bytes),
        }
    }

    fn fill(&self, stream: &Stream, span: Span, pattern: &[u8]) -> Result<()> {
        let (bytes, width, none) = (pattern.as_ptr().cast(), pattern.len(), null_mut());
        // SAFETY: the driver copies the pattern before it returns.
        Ok(unsafe {
            self.cl.clEnqueueFillBuffer(stream.raw(), mem(span), bytes, width, span.offset, span.bytes, 0, none, none)
        }?)
    }

    fn copy(&self, stream: &Stream, from: Span, to: Span) -> Result<()> {
        let (stream, none) = (stream.raw(), null_mut());
        // SAFETY: both spans have this size.
        Ok(unsafe {
            self.cl.clEnqueueCopyBuffer(stream, mem(from), mem(to), from.offset, to.offset, to.bytes, 0, none, none)
        }?)
    }

    unsafe fn start_copy(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: by this function's contract.
        unsafe { self.enqueue_copy(stream, direction, span, host, null_mut()) }
    }

    unsafe fn start_marked_copy(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        host: *mut u8,
    ) -> Result<Fence> {
        let mut event = null_mut();
        // SAFETY: by this function's contract.
        unsafe { self.enqueue_copy(stream, direction, span, host, &mut event) }?;
        Ok(self.own_event(event))
    }

    fn mapper(&self) -> Option<&dyn Mapper> {
        self.pinning.is_none().then_some(self)
    }

    fn new_image(&self, shape: ImageShape) -> Result<Box<dyn DriverImage>> {
        Ok(Box::new(ClImage::new(&self.context, shape)?))
    }

    fn sampler(&self, sampler: Sampler) -> Result<u64> {
        self.samplers.get(&self.context, sampler)
    }
}

impl Compiler for OpenCl {
    fn dialect(&self) -> Result<Dialect> {
        Ok(Dialect::OneString)
    }

    fn compiler_identity(&self) -> Option<String> {
        let (cl, platform) = (self.cl, self.context.target.platform as cl_platform_id);
        let names = [CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS];
        let device = names.map(|name| self.context.target.about().text(name).ok());
        let platform = query!(cl.clGetPlatformInfo(platform)).text(CL_PLATFORM_VERSION).ok()?;
        let flags = std::env::var_os("POCL_EXTRA_BUILD_FLAGS");
        // Oclgrind shows the line of a fault only if it has compiled the source itself.
        (!platform.contains("Oclgrind")).then(|| format!("{platform} {device:?} {flags:?}"))
    }

    fn compile(&self, unit: &Unit) -> Result<Box<dyn Module>> {
        Ok(Box::new(Program::compile(&self.context, unit)?))
    }

    fn restore(&self, saved: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(Program::restore(&self.context, saved)?))
    }

    fn load(&self, binary: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(Program::load(&self.context, binary)?))
    }

    fn members(&self, unit: &Unit, ty: &str, paths: &[String]) -> Result<Option<Vec<Fact>>> {
        probe::members(&self.context, unit, ty, paths)
    }
}

impl Mapper for OpenCl {
    fn address_of(&self, span: Span) -> Option<*mut u8> {
        Some((self.pool.host_address(&span.buffer)? + span.offset) as *mut u8)
    }

    fn with_mapped(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        work: &mut dyn FnMut(*mut u8) -> Result<()>,
    ) -> Result<()> {
        let flags = if direction == Direction::Upload { CL_MAP_WRITE_INVALIDATE_REGION } else { CL_MAP_READ };
        let _alone = self.mapping[span.buffer.serial as usize % self.mapping.len()].lock();
        let address = self.context.map(stream, mem(span), flags, span.offset, span.bytes)?;
        let outcome = work(address);
        // SAFETY: it undoes the map above, and `work` has ended.
        unsafe { self.context.unmap(stream, mem(span), address) }?;
        outcome
    }
}
