//! Buffers in a device's memory, and ranges of them.

/// The way that a copy between the host and a device goes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Direction {
    Upload,
    Download,
}

/// A driver's handle or address of some device memory. It does not own the memory.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: usize,
    pub bytes: usize,
    /// Tells this buffer from a freed one that had the same handle.
    pub serial: u64,
    pub division: Division,
}

impl Buffer {
    /// Memory that is reached by its address, as all of CUDA's is.
    pub fn at(address: usize, bytes: usize) -> Self {
        Self { raw: address, bytes, serial: 0, division: Division::Anywhere }
    }
}

/// Where a buffer can be divided into parts that different queues work on at the same time.
#[derive(Clone, Copy)]
pub enum Division {
    Anywhere,
    /// A part starts at a multiple of this many bytes.
    Aligned(u32),
    Nowhere,
}

/// A range of bytes within a buffer. Whoever makes a span must keep the buffer from being freed.
#[derive(Clone, Copy)]
pub struct Span {
    pub buffer: Buffer,
    pub offset: usize,
    pub bytes: usize,
    /// The start and end of the part of the buffer that work on this span occupies. It includes the span.
    pub extent: (usize, usize),
}

impl Direction {
    /// What a profile calls such a copy.
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Upload { "upload" } else { "download" }
    }
}

impl Span {
    #[inline]
    pub fn new(buffer: Buffer, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= buffer.bytes);
        let extent = match buffer.division {
            Division::Aligned(step) if bytes > 0 => (offset - offset % step as usize, offset + bytes),
            Division::Nowhere if bytes > 0 => (0, buffer.bytes),
            _ => (offset, offset + bytes),
        };
        Self { buffer, offset, bytes, extent }
    }

    /// Gives the source and the target of a copy one extent, if theirs overlap.
    pub fn for_copy(mut from: Self, mut to: Self) -> (Self, Self) {
        let ((from_start, from_end), (to_start, to_end)) = (from.extent, to.extent);
        if from.buffer.raw == to.buffer.raw && from_start.max(to_start) < from_end.min(to_end) {
            from.extent = (from_start.min(to_start), from_end.max(to_end));
            to.extent = from.extent;
        }
        (from, to)
    }

    /// Whether the buffer's own handle can stand for the span. That is so for an empty span too, since a sub-buffer
    /// cannot be empty.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.bytes == self.buffer.bytes || self.bytes == 0
    }

    /// A piece of the same work, which keeps the extent.
    #[inline]
    pub fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= self.bytes);
        Self { offset: self.offset + offset, bytes, ..self }
    }
}
