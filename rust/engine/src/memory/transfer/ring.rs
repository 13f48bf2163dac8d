//! The pinned memory and streams that transfers go through.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, thread};

use parking_lot::{Condvar, Mutex};
use smallvec::SmallVec;

use super::plan::SMALL;
use super::trial::Trials;
use super::workers::Employer;
use crate::backend::{Backend, Owner, Stream};
use crate::model::{Direction, Result, Span, log_failure};
use crate::system::HostMemory;

/// The size of one pinned block, which is also the longest copy that the device is given.
pub const BLOCK: usize = 8 << 20;
/// The most pinned memory that a ring takes.
const CAPACITY: usize = 128 << 20;

/// Blocks are made when they are first needed, since pinning takes milliseconds for each.
pub struct Ring {
    pub(super) backend: Arc<dyn Backend>,
    pub(super) trials: Trials,
    state: Mutex<State>,
    freed: Condvar,
    _workers: Employer,
}

struct State {
    /// The blocks that no transfer is using, least recently used first.
    idle: VecDeque<Box<dyn HostMemory>>,
    unmade: usize,
    streams: Vec<Stream>,
}

/// A stream and some blocks, for one transfer.
pub(super) struct Lease<'a> {
    ring: &'a Ring,
    stream: Option<Stream>,
    blocks: SmallVec<[Box<dyn HostMemory>; 1]>,
    /// How many blocks count against the ring's capacity for this lease, including those that are not pinned yet.
    reserved: usize,
}

impl Ring {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        let state = State { idle: VecDeque::new(), unmade: CAPACITY / BLOCK, streams: Vec::new() };
        Self {
            backend,
            trials: Trials::default(),
            state: Mutex::new(state),
            freed: Condvar::new(),
            _workers: Employer::new(),
        }
    }

    /// Takes as many blocks as can be had for `bytes` bytes. It waits if other transfers have them all.
    pub(super) fn lease(&self, bytes: usize) -> Result<Lease<'_>> {
        let wanted = bytes.div_ceil(BLOCK);
        let mut state = self.state.lock();
        self.freed.wait_while(&mut state, |state| wanted > 0 && state.idle.is_empty() && state.unmade == 0);
        let (idle, taken) = (state.idle.len(), wanted.min(state.idle.len()));
        // A small copy is quickest in the memory that was used last.
        let blocks = state.idle.drain(if bytes <= SMALL { idle - taken..idle } else { 0..taken }).collect();
        let to_make = (wanted - taken).min(state.unmade);
        state.unmade -= to_make;
        let mut lease = Lease { ring: self, stream: state.streams.pop(), blocks, reserved: taken + to_make };
        drop(state);
        lease.complete()?;
        Ok(lease)
    }

    /// Gives up all that is not in use. `release` gets each block with its size.
    pub fn shrink(&self, release: impl Fn(usize, Owner)) {
        let mut state = self.state.lock();
        let (blocks, _streams) = (mem::take(&mut state.idle), mem::take(&mut state.streams));
        state.unmade += blocks.len();
        drop(state);
        blocks.into_iter().for_each(|block| release(BLOCK, Box::new(block)));
    }
}

impl Lease<'_> {
    fn complete(&mut self) -> Result<()> {
        if self.stream.is_none() {
            self.stream = Some(self.ring.backend.new_stream()?);
        }
        while self.blocks.len() < self.reserved {
            match self.ring.backend.pin(BLOCK) {
                Ok(block) => self.blocks.push(block),
                Err(error) if self.blocks.is_empty() => return Err(error),
                Err(error) => {
                    log::debug!("A transfer goes on with less pinned memory: {error}");
                    break;
                }
            }
        }
        Ok(())
    }

    pub fn stream(&self) -> &Stream {
        self.stream.as_ref().expect("a lease is handed out with its stream")
    }

    pub fn bytes(&self) -> usize {
        self.blocks.len() * BLOCK
    }

    /// The address for an offset in the transfer. Offsets beyond the lease's size wrap around.
    pub fn address(&self, offset: usize) -> *mut u8 {
        self.blocks[offset / BLOCK % self.blocks.len()].address().wrapping_add(offset % BLOCK)
    }

    /// One blocking copy by the device.
    ///
    /// # Safety
    /// `host` is valid for the span's size.
    pub unsafe fn copy(&self, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: by the contract above.
        unsafe { self.ring.backend.copy_now(self.stream(), direction, span, host) }
    }

    /// Waits for whatever a failed transfer has left in flight.
    pub fn drain(&self) {
        self.stream.iter().for_each(|stream| log_failure(self.ring.backend.finish(stream)));
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.drain();
        }
        let mut state = self.ring.state.lock();
        state.streams.extend(self.stream.take());
        state.unmade += self.reserved - self.blocks.len();
        state.idle.extend(self.blocks.drain(..));
        self.ring.freed.notify_all();
    }
}
