//! Queues, events and copies.

use std::collections::hash_map::Entry;
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock};

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::buffers::Place;
use super::context::Context;
use super::image::{ClImage, Samplers};
use super::memory::{self, Mapped};
use super::program::Program;
use super::query::{Query, query};
use super::{Target, probe};
use crate::backend::{Backend, Compiler, DriverImage, Fence, Mapper, Module, Probes, Stream, Streams};
use crate::model::{
    Buffer, DeviceInfo, Direction, Division, Element, Error, Fact, ImageShape, MemberName, Result, Sampler, Span,
};
use crate::source::{Dialect, Unit};
use crate::system::{HostMemory, allocate_discardable};

/// NVIDIA's driver 580 counts the patterns of a fill in 32 bits, from the start of the memory object. Beyond that it hangs
/// or faults, so a fill that reaches past this many patterns is made in pieces, each on a slice of its own.
const MOST_PATTERNS: usize = 1 << 30;

pub struct OpenCl {
    cl: &'static Table,
    pub(super) context: Arc<Context>,
    samplers: Samplers,
    slice_alignment: usize,
    reads_packed_arguments: OnceLock<bool>,
    /// Maps pinned memory and touches new buffers, so it never waits for a kernel. `None` where the device shares the host's memory.
    service: Option<Arc<Stream>>,
    /// A buffer is mapped by one thread at a time, under the lock that its serial picks. PoCL 3.1 tells mappings apart
    /// by their address alone, so one thread's unmap frees the record that another's map is still returning from.
    mapping: [Mutex<()>; 16],
}

impl OpenCl {
    pub fn open(target: Target, info: &DeviceInfo, foreign: Option<usize>) -> Result<Self> {
        let context = Arc::new(Context::new(target, foreign)?);
        let service = if info.shares_host_memory { None } else { Some(Arc::new(context.new_stream(false)?)) };
        Ok(Self {
            cl: target.cl,
            samplers: Samplers::default(),
            slice_alignment: info.slice_alignment,
            reads_packed_arguments: OnceLock::new(),
            service,
            context,
            mapping: Default::default(),
        })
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
    ) -> ferrule_drivers::Result<()> {
        let (cl, stream, host, place) = (self.cl, stream.raw(), host.cast(), self.context.place_of(span)?);
        let (mem, offset, bytes) = (place.mem, place.offset, span.bytes);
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

    fn enqueue_fill(&self, stream: &Stream, place: &Place, bytes: usize, pattern: &[u8]) -> Result<()> {
        let (cl, stream, width, pattern) = (self.cl, stream.raw(), pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the driver copies the pattern before it returns.
        let fill = |event| unsafe {
            cl.clEnqueueFillBuffer(stream, place.mem, pattern, width, place.offset, bytes, 0, null(), event)
        };
        Ok(if self.context.shortcuts.fills_without_event {
            fill(null_mut())
        } else {
            self.context.with_event(fill).map(drop)
        }?)
    }

    /// The event of the smallest real command: a fill of a buffer that only this stream uses.
    fn stamp(&self, stream: &Stream) -> ferrule_drivers::Result<Fence> {
        static PATTERN: u32 = 0;
        let (cl, stream, size) = (self.cl, stream.raw(), size_of_val(&PATTERN));
        let mem = match self.context.stamps.lock().entry(stream as usize) {
            Entry::Occupied(known) => known.get().raw(),
            Entry::Vacant(slot) => slot.insert(self.context.new_mem(CL_MEM_READ_WRITE, size)?).raw(),
        };
        // SAFETY: the buffer has the pattern's size, and lasts as long as the stream.
        self.context.with_event(|event| unsafe {
            cl.clEnqueueFillBuffer(stream, mem, (&raw const PATTERN).cast(), size, 0, size, 0, null(), event)
        })
    }
}

impl Streams for OpenCl {
    fn finish(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the handle is live. With no event to wait for, this is the only way left.
        let fence = self.mark(stream, false).inspect_err(|_| drop(unsafe { self.cl.clFinish(stream.raw()) }))?;
        self.wait(&fence)
    }

    fn flush(&self, stream: &Stream) {
        if !self.context.shortcuts.starts_work_itself {
            // SAFETY: the handle is live.
            let _ = unsafe { self.cl.clFlush(stream.raw()) };
        }
    }

    fn new_timed_stream(&self) -> Result<Option<Stream>> {
        Ok(Some(self.context.new_stream(true)?))
    }

    fn mark(&self, stream: &Stream, timed: bool) -> Result<Fence> {
        let fence = if timed && !self.context.shortcuts.times_markers {
            self.stamp(stream)
        } else {
            // SAFETY: it writes only the handle.
            self.context
                .with_event(|event| unsafe { self.cl.clEnqueueMarkerWithWaitList(stream.raw(), 0, null(), event) })
        }?;
        // Without this, a poll or another queue could wait for work that was never sent.
        // SAFETY: the handle is live.
        unsafe { self.cl.clFlush(stream.raw()) }?;
        Ok(fence)
    }

    fn wait_for(&self, stream: &Stream, fence: &Fence) -> Result<()> {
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
        Ok(self.context.wait(fence)?)
    }

    fn nanos_between(&self, start: &Fence, end: &Fence) -> Result<i64> {
        let time = |fence: &Fence| {
            let (cl, event) = (self.cl, fence.raw());
            query!(cl.clGetEventProfilingInfo(event)).number(CL_PROFILING_COMMAND_END)
        };
        match (time(start)?, time(end)?) {
            // No clock is this young. Mesa 22.3 accepts the question, and answers with a small constant.
            (start, end) if start.min(end) < 1000 => Err(Error::unavailable(
                "This OpenCL driver keeps no times for its events. Measure with System.nanoTime() around await()."
                    .to_owned(),
            )),
            (start, end) => Ok(end.wrapping_sub(start) as i64),
        }
    }
}

impl Backend for OpenCl {
    fn new_stream(&self) -> Result<Stream> {
        Ok(self.context.new_stream(false)?)
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Buffer>> {
        let division = Division::Aligned(self.slice_alignment as u32);
        match memory::allocate(&self.context, self.service.as_deref(), bytes, division) {
            Err(error) if error.is_out_of_memory() || matches!(error, Error::Host(_)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn free(&self, buffer: &Buffer) -> Result<()> {
        self.context.buffers.remove(buffer);
        Ok(())
    }

    fn out_of_memory(&self) -> Error {
        ferrule_drivers::Error::failed("clCreateBuffer", STATUSES, CL_MEM_OBJECT_ALLOCATION_FAILURE).into()
    }

    fn pin(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        match &self.service {
            Some(stream) => Ok(Box::new(Mapped::new(&self.context, stream, bytes)?)),
            None => allocate_discardable(bytes),
        }
    }

    fn fill(&self, stream: &Stream, span: Span, pattern: &[u8]) -> Result<()> {
        let (longest, end) = (MOST_PATTERNS * pattern.len(), span.offset + span.bytes);
        if end - span.extent.0 <= longest {
            return self.enqueue_fill(stream, &self.context.place_of(span)?, span.bytes, pattern);
        }
        for start in (span.offset - span.offset % self.slice_alignment..end).step_by(longest) {
            let (from, to) = (start.max(span.offset), end.min(start + longest));
            let place = self.context.place_within(span.part(from - span.offset, to - from), start, to)?;
            self.enqueue_fill(stream, &place, to - from, pattern)?;
        }
        Ok(())
    }

    fn copy(&self, stream: &Stream, from: Span, to: Span) -> Result<()> {
        let (stream, bytes, none) = (stream.raw(), to.bytes, null_mut());
        let (from, to) = (self.context.place_of(from)?, self.context.place_of(to)?);
        // SAFETY: both spans have this size.
        Ok(unsafe {
            self.cl.clEnqueueCopyBuffer(stream, from.mem, to.mem, from.offset, to.offset, bytes, 0, none, none)
        }?)
    }

    unsafe fn start_copy(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: by this function's contract.
        Ok(unsafe { self.enqueue_copy(stream, direction, span, host, null_mut()) }?)
    }

    unsafe fn start_marked_copy(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        host: *mut u8,
        _timed: bool,
    ) -> Result<Fence> {
        // SAFETY: by this function's contract.
        Ok(self.context.with_event(|event| unsafe { self.enqueue_copy(stream, direction, span, host, event) })?)
    }

    unsafe fn copy_now(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: by this function's contract, and the copy ends within this call.
        self.wait(&unsafe { self.start_marked_copy(stream, direction, span, host, false) }?)
    }

    fn mapper(&self) -> Option<&dyn Mapper> {
        self.service.is_none().then_some(self)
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
        Ok(Dialect::OpenCl)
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

    fn target(&self) -> Result<String> {
        let (target, about) = (self.context.target, self.context.target.about());
        let (name, version) = (about.text(CL_DEVICE_NAME)?, about.text(CL_DRIVER_VERSION)?);
        Ok(format!("\"{name}\" with the OpenCL driver {} {version}", target.platform_name()))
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

    fn reads_packed_arguments(&self) -> Result<bool> {
        if let Some(known) = self.reads_packed_arguments.get() {
            return Ok(*known);
        }
        let answer = probe::reads_packed_arguments(&self.context)?;
        Ok(*self.reads_packed_arguments.get_or_init(|| answer))
    }
}

impl Probes for OpenCl {
    fn members(&self, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
        probe::members(&self.context, unit, members)
    }

    fn is_made_of(&self, unit: &Unit, ty: &str, element: Element, count: usize) -> Result<bool> {
        probe::is_made_of(&self.context, unit, ty, element, count)
    }
}

impl Mapper for OpenCl {
    fn address_of(&self, span: Span) -> Option<*mut u8> {
        Some(self.context.buffers.host_address(&span.buffer)?.wrapping_add(span.offset))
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
        let place = self.context.place_of(span)?;
        let address = self.context.map(stream, place.mem, flags, place.offset, span.bytes)?;
        let outcome = work(address);
        // SAFETY: it undoes the map above, and `work` has ended.
        unsafe { self.context.unmap(stream, place.mem, address) }?;
        outcome
    }
}
