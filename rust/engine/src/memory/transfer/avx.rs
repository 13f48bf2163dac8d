//! Copy loops for x86-64, where they beat the C library's `memcpy`.
//!
//! A Java array's elements start 16 bytes after an aligned address, so source and target mostly lie at nearly the same
//! offset in their pages. On AMD's Zen 3, both `memcpy` and a loop over several pages
//! then fall to about 2 GB/s, while a loop in plain order reaches 10 or more.

use std::arch::x86_64::{
    __cpuid, _MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm256_loadu_si256, _mm256_store_si256, _mm256_stream_si256,
};
use std::ptr;
use std::sync::LazyLock;

use super::Stores;

const LINE: usize = 64;
const PAGE: usize = 4096;
/// A shorter copy is left to `memcpy`.
const SHORTEST: usize = 2048;

/// Takes the source, the target and the size. Both ranges are valid, and do not overlap.
type Loop = unsafe fn(*const u8, *mut u8, usize);

static IS_AMD: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: every x86-64 processor has this instruction.
    #[allow(unused_unsafe, reason = "it is safe in newer versions of Rust")]
    let vendor = unsafe { __cpuid(0) };
    vendor.ebx.to_le_bytes() == *b"Auth"
});

/// Returns `None` if `memcpy` is the best that this processor has.
#[inline]
pub fn loop_for(stores: Stores, bytes: usize) -> Option<Loop> {
    if bytes < SHORTEST || !is_x86_feature_detected!("avx") {
        return None;
    }
    match (stores, *IS_AMD) {
        (Stores::Streaming, true) => Some(in_order::<true>),
        (Stores::Cached, true) => Some(in_order::<false>),
        (Stores::Streaming, false) => Some(four_pages_at_once),
        (Stores::Cached, false) => None,
    }
}

#[target_feature(enable = "avx")]
unsafe fn in_order<const STREAMING: bool>(from: *const u8, to: *mut u8, bytes: usize) {
    // Whole cache lines only, since a part of one would be read from memory after all.
    let head = to.align_offset(LINE).min(bytes);
    let tail = head + (bytes - head) / LINE * LINE;
    // SAFETY: every offset is below `bytes`, each line of the target is aligned, and a prefetch cannot fault.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        for at in (head..tail).step_by(LINE) {
            _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(at + PAGE / 2).cast());
            copy_line::<STREAMING>(from.add(at), to.add(at));
        }
        ptr::copy_nonoverlapping(from.add(tail), to.add(tail), bytes - tail);
    }
    if STREAMING {
        // Streaming stores are not ordered with the ordinary store that tells another thread, or the device, to go on.
        _mm_sfence();
    }
}

/// Intel's processors prefetch only within a page. So several pages are read side by side, and the next ones by hand.
#[target_feature(enable = "avx")]
unsafe fn four_pages_at_once(from: *const u8, to: *mut u8, bytes: usize) {
    const BLOCK: usize = 4 * PAGE;
    let head = to.align_offset(LINE).min(bytes);
    let rest = head + (bytes - head) / BLOCK * BLOCK;
    // SAFETY: as in `in_order`, which also ends with the fence for all of the stores.
    unsafe {
        ptr::copy_nonoverlapping(from, to, head);
        for block in (head..rest).step_by(BLOCK) {
            for line in (block..block + PAGE).step_by(LINE) {
                for at in [line, line + PAGE, line + 2 * PAGE, line + 3 * PAGE] {
                    _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(at + BLOCK).cast());
                    copy_line::<true>(from.add(at), to.add(at));
                }
            }
        }
        in_order::<true>(from.add(rest), to.add(rest), bytes - rest);
    }
}

/// # Safety
/// Both have a line's bytes, and `to` is aligned to a line.
#[inline]
#[target_feature(enable = "avx")]
unsafe fn copy_line<const STREAMING: bool>(from: *const u8, to: *mut u8) {
    // SAFETY: by the contract above.
    unsafe {
        let halves = [(0, _mm256_loadu_si256(from.cast())), (LINE / 2, _mm256_loadu_si256(from.add(LINE / 2).cast()))];
        for (at, half) in halves {
            if STREAMING {
                _mm256_stream_si256(to.add(at).cast(), half)
            } else {
                _mm256_store_si256(to.add(at).cast(), half)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_loop_copies_exactly_the_range_at_any_alignment() {
        const SIZE: usize = 60_000;
        assert!(is_x86_feature_detected!("avx"), "this test needs a processor with AVX");
        let mut random = fastrand::Rng::with_seed(1);
        let source: Vec<u8> = (0..SIZE).map(|_| random.u8(1..)).collect();
        let loops: [Loop; 3] = [in_order::<true>, in_order::<false>, four_pages_at_once];
        for copy in loops.into_iter().cycle().take(600) {
            let longest = if random.bool() { 200 } else { SIZE - 128 };
            let (from, to, bytes) = (random.usize(..128), random.usize(..128), random.usize(..longest));
            let (mut target, mut expected) = (vec![0; SIZE], vec![0; SIZE]);
            expected[to..to + bytes].copy_from_slice(&source[from..from + bytes]);
            // SAFETY: both ranges end below `SIZE`.
            unsafe { copy(source[from..].as_ptr(), target[to..].as_mut_ptr(), bytes) };
            assert_eq!(target, expected);
        }
    }
}
