//! Device buffers, and pinned host memory.

use std::ptr::null;
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::buffers::Backing;
use super::context::{Context, Mem};
use crate::backend::Stream;
use crate::model::{Buffer, Bytes, Division, Result, log_failure};
use crate::system::{HostMemory, allocate_host};

/// Creates a buffer. `service` is a stream that runs no kernels, on a device that has memory of its own.
pub fn allocate(context: &Context, service: Option<&Stream>, bytes: usize, division: Division) -> Result<Buffer> {
    if context.shortcuts.works_in_host_memory {
        let memory = allocate_host(bytes)?.into();
        return Ok(context.buffers.add(context.new_mem_in(&memory, 0, bytes)?, Backing::Host(memory), bytes, division));
    }
    let mem = context.new_mem(CL_MEM_READ_WRITE, bytes)?;
    // Drivers allocate at a buffer's first use, so this is what finds a full device. NVIDIA's driver 580 also loses what
    // is written through the sub-buffers of a buffer that no command has used itself.
    if let Some(stream) = service {
        static ZERO: u8 = 0;
        let (cl, zero) = (context.cl, (&raw const ZERO).cast());
        // SAFETY: the buffer has at least the one byte that is written.
        let write =
            |event| unsafe { cl.clEnqueueWriteBuffer(stream.raw(), mem.raw(), CL_TRUE, 0, 1, zero, 0, null(), event) };
        context.wait(&context.with_event(write)?)?;
    }
    let backing = Backing::Buffer { raw: mem.raw::<()>() as usize, start: 0 };
    Ok(context.buffers.add(mem, backing, bytes, division))
}

/// A buffer in host memory that stays mapped, which is how OpenCL's drivers hand out pinned memory.
pub struct Mapped {
    context: Arc<Context>,
    stream: Arc<Stream>,
    mem: Mem,
    address: usize,
}

impl Mapped {
    pub fn new(context: &Arc<Context>, stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let explain = |error: ferrule_drivers::Error| error.because(format!("Asked to pin {}.", Bytes(bytes)));
        let mem = context.new_mem(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes).map_err(explain)?;
        let address = context.map(stream, mem.raw(), CL_MAP_READ | CL_MAP_WRITE, 0, bytes).map_err(explain)?;
        // SAFETY: that many bytes have just been mapped.
        unsafe { address.write_bytes(0, bytes) };
        Ok(Self { context: Arc::clone(context), stream: Arc::clone(stream), mem, address: address as usize })
    }
}

impl HostMemory for Mapped {
    fn address(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: it undoes the map in `new`.
        log_failure(unsafe { self.context.unmap(&self.stream, self.mem.raw(), self.address()) });
    }
}
