//! How a transfer is cut up and shared among threads. The sizes were measured on the machine that docs/performance.md names.

use super::{HostBytes, Stores};
use crate::model::Direction;

/// Up to this size, overlapping the host's copy with the device's costs more driver calls than it gains.
pub const SMALL: usize = 384 << 10;
const FILE_PIECE: usize = 512 << 10;

#[derive(Debug, Eq, PartialEq)]
pub struct Plan {
    pub threads: usize,
    /// What a thread copies at a time. It is a power of two, so a multiple of every element's size.
    pub piece: usize,
    pub stores: Stores,
    /// Whether a thread pushes each piece of the ring out of its core's cache once it has read it.
    pub demotes: bool,
}

impl Plan {
    /// For a copy through pinned memory. A device is slow to read what a core has in its cache.
    pub fn staged(direction: Direction, bytes: usize, most_threads: usize) -> Self {
        let piece = if bytes <= 1 << 20 {
            32 << 10
        } else if bytes < 16 << 20 {
            64 << 10
        } else {
            128 << 10
        };
        let threads = (bytes / (64 << 10)).min(12).max(bytes / (8 << 20)).clamp(1, most_threads);
        let stores = if bytes <= SMALL { Self::stores_at_once(direction, bytes) } else { Stores::Streaming };
        // The next download's device would have to take those lines from the cores first, which halves its speed. Pushing
        // them out costs about as much as copying them, so it pays only where threads are plenty and the bus is the
        // limit. A larger download replaces the lines by itself.
        let demotes = direction == Direction::Download && bytes > SMALL && bytes <= 16 << 20 && threads >= 8;
        Self { threads, piece, stores, demotes }
    }

    /// Adapts the plan to the host's bytes. A file is written in order, since one that is open for appending ignores positions.
    pub fn suited_to(self, host: &dyn HostBytes, direction: Direction) -> Self {
        if !host.is_file() {
            return self;
        }
        let threads = if direction == Direction::Upload { self.threads } else { 1 };
        Self { threads, piece: FILE_PIECE, demotes: false, ..self }
    }

    /// For a copy that is made at once. The device reads what an upload stores, and the caller what a download does.
    pub fn stores_at_once(direction: Direction, bytes: usize) -> Stores {
        if direction == Direction::Upload && bytes >= 32 << 10 { Stores::Streaming } else { Stores::Cached }
    }

    /// For a copy within the host. A small one may be in the cache, and be wanted there afterwards.
    pub fn on_host(bytes: usize, most_threads: usize) -> Self {
        let stores = if bytes < 8 << 20 { Stores::Cached } else { Stores::Streaming };
        Self { threads: (bytes / (2 << 20)).clamp(1, most_threads), piece: 256 << 10, stores, demotes: false }
    }
}
