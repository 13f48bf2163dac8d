//! A pool of buffers, and pinned host memory.

use std::collections::VecDeque;
use std::sync::Arc;

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::allocations::Backing;
use super::context::{Context, Mem};
use crate::backend::{Buffer, Division, Stream};
use crate::error::{Bytes, log_failure};
use crate::{DeviceInfo, Error, HostMemory, Result, allocate_host};

/// The pool keeps up to one part in this many of the device's memory, and at most this many buffers.
const KEPT_SHARE: usize = 8;
const KEPT_BUFFERS: usize = 256;

/// Buffers are freed and reused in the order of one stream, so reuse needs no wait. Only a buffer of the very size is
/// reused: a larger one would hide a kernel's overrun from Oclgrind.
pub struct Pool {
    context: Arc<Context>,
    capacity: usize,
    division: Division,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Of all buffers, idle or not.
    owned_bytes: usize,
    /// Oldest first.
    idle: VecDeque<Buffer>,
    idle_bytes: usize,
}

impl Pool {
    pub fn new(context: &Arc<Context>, info: &DeviceInfo) -> Self {
        let division = Division::Aligned(info.slice_alignment as u32);
        Self { context: Arc::clone(context), capacity: info.memory, division, state: Mutex::default() }
    }

    /// `first_use` enqueues a command on a buffer that is new.
    pub fn allocate(&self, bytes: usize, first_use: impl Fn(cl_mem) -> Result<()>) -> Result<Option<Buffer>> {
        let mut state = self.state.lock();
        if let Some(index) = state.idle.iter().rposition(|buffer| buffer.bytes == bytes) {
            state.idle_bytes -= bytes;
            return Ok(state.idle.remove(index));
        }
        // Drivers allocate on first use, so it is this count that finds a full device in time.
        while state.owned_bytes + bytes > self.capacity {
            if !self.release_oldest(&mut state) {
                return Ok(None);
            }
        }
        let (mem, backing) = loop {
            match self.create(bytes, &first_use) {
                Ok(created) => break created,
                Err(error) if !is_out_of_memory(&error) => return Err(error),
                Err(_) if !self.release_oldest(&mut state) => return Ok(None),
                Err(_) => {}
            }
        };
        state.owned_bytes += bytes;
        Ok(Some(self.context.allocations.add(mem, backing, bytes, self.division)))
    }

    fn create(&self, bytes: usize, first_use: impl Fn(cl_mem) -> Result<()>) -> Result<(Mem, Backing)> {
        if self.context.shortcuts.works_in_host_memory {
            let memory = allocate_host(bytes)?.into();
            return Ok((self.context.new_mem_in(&memory, 0, bytes)?, Backing::Host(memory)));
        }
        let mem = self.context.new_mem(CL_MEM_READ_WRITE, bytes)?;
        first_use(mem.raw())?;
        let raw = mem.raw::<()>() as usize;
        Ok((mem, Backing::Buffer { raw, start: 0 }))
    }

    pub fn trim(&self) {
        let mut state = self.state.lock();
        while self.release_oldest(&mut state) {}
    }

    pub fn free(&self, buffer: &Buffer) {
        let (mut state, kept) = (self.state.lock(), self.capacity / KEPT_SHARE);
        state.idle_bytes += buffer.bytes;
        // One that is too large to keep goes first, and takes no others with it.
        if buffer.bytes > kept {
            state.idle.push_front(*buffer)
        } else {
            state.idle.push_back(*buffer)
        }
        while state.idle_bytes > kept || state.idle.len() > KEPT_BUFFERS {
            self.release_oldest(&mut state);
        }
    }

    fn release_oldest(&self, state: &mut State) -> bool {
        let Some(buffer) = state.idle.pop_front() else { return false };
        state.idle_bytes -= buffer.bytes;
        state.owned_bytes -= buffer.bytes;
        self.context.allocations.remove(&buffer);
        true
    }
}

impl Drop for Pool {
    /// Pinned memory can keep the context for much longer.
    fn drop(&mut self) {
        self.trim();
    }
}

fn is_out_of_memory(error: &Error) -> bool {
    let Error::Driver(error) = error else { return matches!(error, Error::Host(_)) };
    matches!(error.code(), Some(CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY))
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
