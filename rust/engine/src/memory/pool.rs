//! Keeps the memory of closed arrays for new arrays of the same size, and counts all memory against the device's limit.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::backend::Backend;
use crate::model::{Buffer, Result, log_failure};
use crate::order::Places;

/// The pool keeps up to one part in this many of the device's memory.
const KEPT_SHARE: usize = 8;
const MOST_BLOCKS: usize = 256;

pub struct Pool {
    /// Oldest first, each with the period in which it was put here.
    blocks: Mutex<VecDeque<(Block, usize)>>,
    period: AtomicUsize,
    pooled: AtomicUsize,
    /// Some drivers allocate only at a buffer's first use, so it is the count of bytes that finds a full device in time.
    device_bytes: usize,
    /// The bytes of all blocks and images, wherever they are.
    held: Arc<AtomicUsize>,
    pub limit: Option<usize>,
}

/// A buffer of the driver, which is freed when this is dropped.
pub struct Block {
    pub buffer: Buffer,
    /// The work of the last array that had it. Nothing may overwrite or free the block before that is done.
    pub places: Places,
    backend: Arc<dyn Backend>,
    _charge: Charge,
}

/// Bytes that count as held until this is dropped.
pub struct Charge {
    bytes: usize,
    held: Arc<AtomicUsize>,
}

impl Pool {
    pub fn new(device_bytes: usize, limit: Option<usize>) -> Self {
        Self {
            blocks: Mutex::default(),
            period: AtomicUsize::new(0),
            pooled: AtomicUsize::new(0),
            device_bytes,
            held: Arc::default(),
            limit,
        }
    }

    pub fn pooled_bytes(&self) -> usize {
        self.pooled.load(Ordering::Relaxed)
    }

    pub fn held_bytes(&self) -> usize {
        self.held.load(Ordering::Relaxed)
    }

    pub fn is_too_large(&self) -> bool {
        self.pooled_bytes() > self.device_bytes / KEPT_SHARE
    }

    /// Returns `None` if these bytes, those held and those that the driver caches would exceed the limit or the device.
    pub fn charge(&self, bytes: usize, cached: usize) -> Option<Charge> {
        let room = self.limit.map_or(usize::MAX, |limit| limit.saturating_sub(cached)).min(self.device_bytes);
        let add = |held: usize| held.checked_add(bytes).filter(|held| *held <= room);
        self.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).ok()?;
        Some(Charge { bytes, held: Arc::clone(&self.held) })
    }

    /// Takes the newest block of this size whose last work suits the caller. A larger one would hide a kernel's overrun
    /// from tools such as Oclgrind.
    pub fn take(&self, bytes: usize, suits: impl Fn(&Places) -> bool) -> Option<Block> {
        let mut blocks = self.blocks.lock();
        let index = blocks.iter().rposition(|(block, _)| block.buffer.bytes == bytes && suits(&block.places))?;
        blocks.remove(index).map(|(block, _)| self.leave(block))
    }

    /// The last work of the block of this size that has been here longest.
    pub fn oldest_places(&self, bytes: usize) -> Option<Places> {
        self.blocks.lock().iter().find(|(block, _)| block.buffer.bytes == bytes).map(|(block, _)| block.places.clone())
    }

    /// Returns the oldest block if there are too many now.
    pub fn put(&self, block: Block) -> Option<Block> {
        let mut blocks = self.blocks.lock();
        self.pooled.fetch_add(block.buffer.bytes, Ordering::Relaxed);
        blocks.push_back((block, self.period.load(Ordering::Relaxed)));
        if blocks.len() > MOST_BLOCKS { blocks.pop_front().map(|(block, _)| self.leave(block)) } else { None }
    }

    pub fn take_all(&self) -> Vec<Block> {
        self.blocks.lock().drain(..).map(|(block, _)| self.leave(block)).collect()
    }

    /// Ends a period, and takes the blocks that nobody has wanted during all of it.
    pub fn take_stale(&self) -> Vec<Block> {
        let (mut blocks, ended) = (self.blocks.lock(), self.period.fetch_add(1, Ordering::Relaxed));
        let stale = blocks.partition_point(|(_, period)| *period < ended);
        blocks.drain(..stale).map(|(block, _)| self.leave(block)).collect()
    }

    /// Frees the oldest blocks while the pool is too large. A block that work still uses stays, since freeing it would
    /// give nothing back yet, and a loop of allocate, launch and close can reuse it at once.
    pub fn shed(&self) {
        if self.is_too_large() {
            let all: Places = self.blocks.lock().iter().flat_map(|(block, _)| block.places.iter().cloned()).collect();
            all.poll();
        }
        while self.is_too_large() {
            let mut blocks = self.blocks.lock();
            let Some(index) = blocks.iter().position(|(block, _)| block.places.are_done()) else { return };
            let block = blocks.remove(index).map(|(block, _)| self.leave(block));
            drop(blocks);
            drop(block);
        }
    }

    fn leave(&self, block: Block) -> Block {
        self.pooled.fetch_sub(block.buffer.bytes, Ordering::Relaxed);
        block
    }
}

impl Block {
    /// Asks the driver for the charged bytes, and returns `None` if the device is full.
    pub fn allocate(backend: &Arc<dyn Backend>, charge: Charge) -> Result<Option<Self>> {
        let buffer = backend.allocate(charge.bytes)?;
        Ok(buffer.map(|buffer| Self {
            buffer,
            places: Places::default(),
            backend: Arc::clone(backend),
            _charge: charge,
        }))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        log_failure(self.backend.free(&self.buffer));
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
