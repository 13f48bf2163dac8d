//! Hands each piece of a transfer to the first thread that asks, so that a late thread holds nothing up.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Pieces {
    next: AtomicUsize,
    total: usize,
    size: usize,
}

impl Pieces {
    pub fn new(total: usize, size: usize) -> Self {
        Self { next: AtomicUsize::new(0), total, size }
    }

    pub fn remain(&self) -> bool {
        self.next.load(Ordering::Relaxed) < self.total
    }

    /// The next piece, unless it ends beyond `limit`.
    pub fn take(&self, limit: usize) -> Option<Range<usize>> {
        let end_of = |start: usize| self.total.min(start + self.size);
        let advance = |start| Some(end_of(start)).filter(|end| start < *end && *end <= limit);
        self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok().map(|start| start..end_of(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_each_byte_once_and_keep_to_the_limit() {
        let pieces = Pieces::new(10, 4);
        let taken = [7, 7, 8, 9, 10, 10].map(|limit| pieces.take(limit));
        assert_eq!(taken, [Some(0..4), None, Some(4..8), None, Some(8..10), None]);
    }
}
