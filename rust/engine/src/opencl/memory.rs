//! A pool of buffers, and pinned host memory.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::context::{Context, Mem};
use crate::backend::{Buffer, Stream};
use crate::error::{Bytes, log_failure};
use crate::{DeviceInfo, Error, HostMemory, Result, allocate_host};

/// The pool keeps up to this share of the device's memory, in so many buffers.
const KEPT_SHARE: usize = 8;
const KEPT_BUFFERS: usize = 256;

/// Buffers are freed and reused in the order of one stream, so reuse needs no wait. Only a buffer of the very size is
/// reused: a larger one would hide a kernel's overrun from Oclgrind.
pub struct Pool {
    capacity: usize,
    /// Whether the buffers lie in memory of our own.
    is_in_host_memory: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Every buffer, idle or not, by its serial, with its address on the host if it has one.
    owned: HashMap<u64, (Mem, Option<usize>)>,
    owned_bytes: usize,
    /// Oldest first.
    idle: VecDeque<Buffer>,
    idle_bytes: usize,
    serial: u64,
}

impl Pool {
    pub fn new(info: &DeviceInfo, is_in_host_memory: bool) -> Self {
        Self { capacity: info.memory, is_in_host_memory, state: Mutex::default() }
    }

    pub fn allocate(&self, context: &Context, bytes: usize) -> Result<Option<Buffer>> {
        let mut state = self.state.lock();
        if let Some(index) = state.idle.iter().rposition(|buffer| buffer.bytes == bytes) {
            state.idle_bytes -= bytes;
            return Ok(state.idle.remove(index));
        }
        // Drivers allocate on first use, so it is this count that finds a full device in time.
        while state.owned_bytes + bytes > self.capacity {
            if !state.release_oldest() {
                return Ok(None);
            }
        }
        let (mem, address) = loop {
            match self.create(context, bytes) {
                Ok(created) => break created,
                Err(error) if !is_out_of_memory(&error) => return Err(error),
                Err(_) if !state.release_oldest() => return Ok(None),
                Err(_) => {}
            }
        };
        state.serial += 1;
        state.owned_bytes += bytes;
        let buffer = Buffer { raw: mem.raw::<()>() as usize, bytes, serial: state.serial };
        state.owned.insert(buffer.serial, (mem, address));
        Ok(Some(buffer))
    }

    fn create(&self, context: &Context, bytes: usize) -> Result<(Mem, Option<usize>)> {
        if !self.is_in_host_memory {
            return Ok((context.new_mem(CL_MEM_READ_WRITE, bytes)?, None));
        }
        let memory = allocate_host(bytes)?;
        let address = memory.address() as usize;
        Ok((context.new_mem_in(memory, bytes)?, Some(address)))
    }

    pub fn host_address(&self, buffer: &Buffer) -> Option<usize> {
        self.state.lock().owned.get(&buffer.serial)?.1
    }

    /// For a buffer that the pool does not own.
    pub fn next_serial(&self) -> u64 {
        let mut state = self.state.lock();
        state.serial += 1;
        state.serial
    }

    pub fn trim(&self) {
        let mut state = self.state.lock();
        while state.release_oldest() {}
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
            state.release_oldest();
        }
    }
}

impl State {
    fn release_oldest(&mut self) -> bool {
        let Some(buffer) = self.idle.pop_front() else { return false };
        self.idle_bytes -= buffer.bytes;
        self.owned_bytes -= buffer.bytes;
        self.owned.remove(&buffer.serial);
        true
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
        // SAFETY: so many bytes have just been mapped.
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
