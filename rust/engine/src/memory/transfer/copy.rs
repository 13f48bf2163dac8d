//! Copies within the host's memory.

use std::ptr;

use crate::model::Direction;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Stores {
    /// Ordinary stores, for data that fits the cache.
    Cached,
    /// Stores that bypass the cache, so that the target is not read before it is written. The C library uses these
    /// only for copies far larger than a piece.
    Streaming,
}

impl Stores {
    /// Copies from `host` to `other` for an upload, and back for a download.
    ///
    /// # Safety
    /// Both ranges are valid, and do not overlap.
    #[inline]
    pub unsafe fn copy_with(self, direction: Direction, host: *mut u8, other: *mut u8, bytes: usize) {
        let (from, to) = if direction == Direction::Upload { (host, other) } else { (other, host) };
        #[cfg(target_arch = "x86_64")]
        if self == Self::Streaming && is_x86_feature_detected!("avx") {
            // SAFETY: by the contract above, on a processor that has the instructions.
            return unsafe { stream_avx(from, to, bytes) };
        }
        // SAFETY: by the contract above.
        unsafe { ptr::copy_nonoverlapping(from, to, bytes) }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
unsafe fn stream_avx(from: *const u8, to: *mut u8, bytes: usize) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm256_loadu_si256, _mm256_stream_si256};
    const LINE: usize = 64;
    const PAGE: usize = 4096;
    // The processor prefetches only within a page, so several are read side by side, and the next ones by hand.
    const BLOCK: usize = 4 * PAGE;

    // Whole cache lines only: a part of one would be read from memory after all.
    let head = to.align_offset(LINE).min(bytes);
    let [rest, tail] = [BLOCK, LINE].map(|unit| head + (bytes - head) / unit * unit);
    // SAFETY: every offset is below `bytes`, the streaming stores are aligned, and a prefetch cannot fault.
    unsafe {
        let stream_line = |at: usize| {
            for half in [at, at + LINE / 2] {
                _mm256_stream_si256(to.add(half).cast(), _mm256_loadu_si256(from.add(half).cast()));
            }
        };
        ptr::copy_nonoverlapping(from, to, head);
        for block in (head..rest).step_by(BLOCK) {
            for line in (block..block + PAGE).step_by(LINE) {
                for at in [line, line + PAGE, line + 2 * PAGE, line + 3 * PAGE] {
                    _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(at + BLOCK).cast());
                    stream_line(at);
                }
            }
        }
        (rest..tail).step_by(LINE).for_each(stream_line);
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), bytes - tail);
    }
    // Streaming stores are not ordered with the ordinary store that tells another thread, or the device, to go on.
    _mm_sfence();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_copies_exactly_the_range_at_any_alignment() {
        const SIZE: usize = 60_000;
        let mut random = fastrand::Rng::with_seed(1);
        let mut source: Vec<u8> = (0..SIZE).map(|_| random.u8(1..)).collect();
        for _ in 0..300 {
            let (from, to, bytes) = (random.usize(..128), random.usize(..128), random.usize(..SIZE - 128));
            let (mut target, mut expected) = (vec![0; SIZE], vec![0; SIZE]);
            expected[to..to + bytes].copy_from_slice(&source[from..from + bytes]);
            // SAFETY: both ranges end below `SIZE`.
            unsafe {
                Stores::Streaming.copy_with(
                    Direction::Upload,
                    source[from..].as_mut_ptr(),
                    target[to..].as_mut_ptr(),
                    bytes,
                )
            };
            assert_eq!(target, expected);
        }
    }
}
