//! Places at which a test can have Ferrule panic. A release build has none.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Place {
    /// The start of a native method.
    Entry,
    /// A driver's call into Java.
    Callback,
    /// A piece of a transfer, on whichever thread copies it.
    Piece,
    /// The thread that a compiler runs on.
    Compiler,
}

#[cfg(debug_assertions)]
static PASSES_LEFT: [std::sync::atomic::AtomicU64; 4] = [const { std::sync::atomic::AtomicU64::new(0) }; 4];

#[inline(always)]
pub fn pass(_place: Place) {
    #[cfg(debug_assertions)]
    {
        use std::sync::atomic::Ordering::Relaxed;
        if PASSES_LEFT[_place as usize].fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1) {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(format!("a tripwire at {_place:?}")));
        }
    }
}

/// Has the n-th pass from now panic, or none for 0. Returns how many passes the last wire still had to go.
#[cfg(debug_assertions)]
pub fn arm(place: usize, passes: u64) -> u64 {
    PASSES_LEFT[place].swap(passes, std::sync::atomic::Ordering::Relaxed)
}
