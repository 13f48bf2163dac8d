//! Streams, events and copies.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use ferrule_drivers::cuda::*;
use parking_lot::Mutex;

use super::context::Context;
use super::events::Events;
use super::graph::CudaGraph;
use super::image::CudaImage;
use super::link::link;
use super::memory::{self, Pool};
use super::module::CudaModule;
use super::{Gpu, compiler, precompile, signature, toolkit};
use crate::backend::{Backend, Compiler, DriverGraph, DriverImage, Fence, Module, Probes, Stream, Streams, decode};
use crate::model::{Buffer, Direction, Element, Error, Fact, ImageShape, MemberName, Parameter, Result, Sampler, Span};
use crate::source::{Dialect, Unit};
use crate::system::HostMemory;

pub struct Cuda {
    pub(super) context: Arc<Context>,
    pool: Pool,
    events: Arc<Events>,
    /// For each other GPU that has asked, whether it can reach this one's memory.
    peers: Mutex<BTreeMap<CUdevice, bool>>,
}

impl Cuda {
    pub fn open(gpu: Gpu, foreign: Option<usize>) -> Result<Self> {
        let context = foreign.map_or_else(|| Context::retain(gpu), |raw| Ok(Context::foreign(gpu, raw)))?;
        Ok(Self { pool: Pool::new(&context)?, events: Events::new(&context), peers: Mutex::default(), context })
    }
}

#[inline]
pub fn address(span: Span) -> CUdeviceptr {
    (span.buffer.raw + span.offset) as CUdeviceptr
}

impl Streams for Cuda {
    fn finish(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the handle is live.
        Ok(self.context.clean_up(|cu| unsafe { cu.cuStreamSynchronize(stream.raw()) })?)
    }

    fn mark(&self, stream: &Stream, timed: bool) -> Result<Fence> {
        let fence = self.events.take(timed)?;
        // SAFETY: the handles are live.
        self.context.run(|cu| unsafe { cu.cuEventRecord(fence.raw(), stream.raw()) })?;
        Ok(fence)
    }

    fn shares_fences(&self) -> bool {
        true
    }

    fn is_capturing(&self, stream: &Stream) -> bool {
        let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: it writes only the status. After a failure, the caller's next call reports it.
        let _ = self.context.run(|cu| unsafe { cu.cuStreamIsCapturing(stream.raw(), &mut status) });
        status != CU_STREAM_CAPTURE_STATUS_NONE
    }

    fn wait_for(&self, stream: &Stream, fence: &Fence) -> Result<()> {
        // SAFETY: the handles are live.
        Ok(self.context.run(|cu| unsafe { cu.cuStreamWaitEvent(stream.raw(), fence.raw(), 0) })?)
    }

    fn is_passed(&self, fence: &Fence) -> Result<bool> {
        // SAFETY: the handle is live.
        match self.context.run(|cu| unsafe { cu.cuEventQuery(fence.raw()) }) {
            Err(error) if error.code() == Some(CUDA_ERROR_NOT_READY as i32) => Ok(false),
            outcome => Ok(outcome.map(|()| true)?),
        }
    }

    fn wait(&self, fence: &Fence) -> Result<()> {
        // SAFETY: the handle is live.
        Ok(self.context.clean_up(|cu| unsafe { cu.cuEventSynchronize(fence.raw()) })?)
    }

    fn nanos_between(&self, start: &Fence, end: &Fence) -> Result<i64> {
        let mut millis = 0.0;
        // SAFETY: the handles are live, and it writes only `millis`.
        self.context.run(|cu| unsafe {
            if cu.cuEventElapsedTime_v2.exists() {
                cu.cuEventElapsedTime_v2(&mut millis, start.raw(), end.raw())
            } else {
                cu.cuEventElapsedTime(&mut millis, start.raw(), end.raw())
            }
        })?;
        Ok((f64::from(millis) * 1e6) as i64)
    }
}

impl Backend for Cuda {
    fn new_stream(&self) -> Result<Stream> {
        Ok(self.context.new_stream()?)
    }

    fn allocate(&self, bytes: usize) -> Result<Option<Buffer>> {
        match self.pool.allocate(bytes) {
            Err(error) if error.is_out_of_memory() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn free(&self, buffer: &Buffer) -> Result<()> {
        self.pool.free(buffer)
    }

    fn cached_bytes(&self) -> usize {
        self.pool.cached_bytes()
    }

    fn trim(&self) -> Result<()> {
        self.pool.trim()
    }

    fn out_of_memory(&self) -> Error {
        ferrule_drivers::Error::failed("cuMemAlloc", STATUSES, CUDA_ERROR_OUT_OF_MEMORY as i32).into()
    }

    fn free_memory(&self) -> Result<Option<usize>> {
        let mut free = 0;
        // SAFETY: it writes only the two sizes.
        self.context.run(|cu| unsafe { cu.cuMemGetInfo_v2(&mut free, &mut 0) })?;
        Ok(Some(free))
    }

    fn pin(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        memory::pin(&self.context, bytes)
    }

    fn fill(&self, stream: &Stream, span: Span, pattern: &[u8]) -> Result<()> {
        let (to, count, stream) = (address(span), span.bytes / pattern.len(), stream.raw());
        let word = |at: usize| u32::from_ne_bytes(std::array::from_fn(|index| pattern[at + index]));
        // SAFETY: each call writes exactly the span.
        Ok(self.context.run(|cu| unsafe {
            match *pattern {
                [byte] => cu.cuMemsetD8Async(to, byte, count, stream),
                [low, high] => cu.cuMemsetD16Async(to, u16::from_ne_bytes([low, high]), count, stream),
                _ if pattern.len() == 4 || word(0) == word(4) => {
                    cu.cuMemsetD32Async(to, word(0), span.bytes / 4, stream)
                }
                // There is no 64-bit fill, so each half is a column of a matrix whose rows are the elements.
                _ => [0, 4].into_iter().try_for_each(|half| {
                    cu.cuMemsetD2D32Async(to + half as CUdeviceptr, 8, word(half), 1, count, stream)
                }),
            }
        })?)
    }

    fn copy(&self, stream: &Stream, from: Span, to: Span) -> Result<()> {
        // SAFETY: both spans have this size.
        Ok(self
            .context
            .run(|cu| unsafe { cu.cuMemcpyDtoDAsync_v2(address(to), address(from), to.bytes, stream.raw()) })?)
    }

    fn reaches(&self, other: &dyn Backend) -> bool {
        let Some(other) = (other as &dyn Any).downcast_ref::<Self>() else { return false };
        let gpu = other.context.gpu.device;
        gpu == self.context.gpu.device
            || *other.peers.lock().entry(self.context.gpu.device).or_insert_with(|| {
                other
                    .pool
                    .open_to(&self.context)
                    .inspect_err(|error| log::debug!("No direct copies: {error}"))
                    .unwrap_or(false)
            })
    }

    fn copy_between(&self, stream: &Stream, from: (&dyn Backend, Span), to: (&dyn Backend, Span)) -> Result<()> {
        let [source, target] = [from.0, to.0].map(|backend| backend.driver_context() as CUcontext);
        let (from, to) = (from.1, to.1);
        // SAFETY: both spans have this size, and each lies in its context.
        Ok(self.context.run(|cu| unsafe {
            cu.cuMemcpyPeerAsync(address(to), target, address(from), source, to.bytes, stream.raw())
        })?)
    }

    unsafe fn start_copy(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: the caller keeps `host` valid.
        Ok(self.context.run(|cu| unsafe {
            match direction {
                Direction::Upload => cu.cuMemcpyHtoDAsync_v2(address(span), host.cast(), span.bytes, stream.raw()),
                Direction::Download => cu.cuMemcpyDtoHAsync_v2(host.cast(), address(span), span.bytes, stream.raw()),
            }
        })?)
    }

    fn new_graph(&self) -> Result<Option<Box<dyn DriverGraph>>> {
        Ok(Some(Box::new(CudaGraph::new(&self.context, &self.events)?)))
    }

    fn new_image(&self, shape: ImageShape) -> Result<Box<dyn DriverImage>> {
        Ok(Box::new(CudaImage::new(&self.context, shape)?))
    }

    fn sampler(&self, _: Sampler) -> Result<u64> {
        Ok(0)
    }
}

impl Compiler for Cuda {
    fn dialect(&self) -> Result<Dialect> {
        // Without NVRTC there are no headers, but the cache may have the program.
        Ok(Dialect::Cuda(toolkit::header_folders().unwrap_or_default()))
    }

    fn compiler_identity(&self) -> Option<String> {
        compiler::identity(self.context.gpu.capability().ok()?)
    }

    fn has_separate_compiler(&self) -> bool {
        true
    }

    fn target(&self) -> Result<String> {
        Ok(format!("sm_{}", self.context.gpu.capability()?))
    }

    fn rank(&self, target: &str) -> Result<Option<i32>> {
        Ok(precompile::rank(target, self.context.gpu.capability()?))
    }

    fn compile(&self, unit: &Unit) -> Result<Box<dyn Module>> {
        let mut compiled = compiler::compile(unit, self.context.gpu.capability()?)?;
        if compiler::is_relocatable(unit) {
            compiled.image = link(&self.context, &compiled.image)?;
        }
        Ok(Box::new(CudaModule::of_compiled(&self.context, compiled)?))
    }

    fn restore(&self, saved: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(CudaModule::of_compiled(&self.context, decode(saved)?)?))
    }

    fn load(&self, binary: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(CudaModule::of_binary(&self.context, binary)?))
    }
}

impl Probes for Cuda {
    fn members(&self, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
        compiler::members(unit, self.context.gpu.capability()?, members)
    }

    fn is_made_of(&self, unit: &Unit, ty: &str, element: Element, count: usize) -> Result<bool> {
        compiler::is_made_of(unit, self.context.gpu.capability()?, ty, element, count)
    }

    fn pointer_parameter(&self, spelling: &str) -> Option<Parameter> {
        Some(signature::parameter(spelling))
    }
}
