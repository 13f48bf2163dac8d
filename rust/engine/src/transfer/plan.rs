//! How a transfer is cut into chunks and shared among threads.

use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Stores;
use super::ring::SLOT;

/// Below this, the driver's cost for a chunk outweighs what overlapping it gains.
const SMALLEST_CHUNK: usize = 256 << 10;
/// Waking a thread pays only if it gets about this much to copy.
const BYTES_PER_THREAD: usize = 1 << 20;
/// A thread's first and last chunk overlap nothing, so it gets more than one.
const CHUNKS_PER_THREAD: usize = 2;
/// A smaller transfer may be in the cache, and be wanted there afterwards.
const STREAMING_FROM: usize = 4 << 20;

#[derive(Debug, Eq, PartialEq)]
pub struct Plan {
    pub threads: usize,
    /// A power of two, so a multiple of every element's size.
    pub chunk: usize,
    pub stores: Stores,
}

impl Plan {
    pub fn of(bytes: usize, most_threads: usize) -> Self {
        let threads = (bytes / BYTES_PER_THREAD).clamp(1, most_threads);
        let chunk = (bytes / (threads * CHUNKS_PER_THREAD)).next_power_of_two().clamp(SMALLEST_CHUNK, SLOT);
        Self { threads, chunk, stores: if bytes < STREAMING_FROM { Stores::Cached } else { Stores::Streaming } }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Chunk {
    pub offset: usize,
    pub bytes: usize,
}

/// Hands each chunk to the first thread that asks, so that a slow or late thread holds nothing up.
pub struct Chunks {
    next: AtomicUsize,
    total: usize,
    size: usize,
}

impl Chunks {
    pub fn new(total: usize, size: usize) -> Self {
        Self { next: AtomicUsize::new(0), total, size }
    }

    pub fn remain(&self) -> bool {
        self.next.load(Ordering::Relaxed) < self.total
    }

    pub fn take(&self) -> impl Iterator<Item = Chunk> {
        iter::from_fn(|| {
            let offset = self.next.fetch_add(self.size, Ordering::Relaxed);
            (offset < self.total).then(|| Chunk { offset, bytes: self.size.min(self.total - offset) })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_fit_a_slot_and_cover_each_byte_once() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let bits = random.u32(1..34);
            let (bytes, most_threads) = (random.usize(1..1 << bits), random.usize(1..16));
            let plan = Plan::of(bytes, most_threads);
            assert!((1..=most_threads).contains(&plan.threads) && plan.chunk <= SLOT && plan.chunk.is_multiple_of(8));
            let end = Chunks::new(bytes, plan.chunk).take().fold(0, |end, chunk| {
                assert!(chunk.offset == end && chunk.bytes > 0);
                end + chunk.bytes
            });
            assert_eq!(end, bytes);
        }
    }

    #[test]
    fn a_small_copy_is_one_chunk_on_the_calling_thread() {
        let plan = Plan::of(64 << 10, 12);
        assert!(plan.threads == 1 && plan.chunk >= 64 << 10);
    }
}
