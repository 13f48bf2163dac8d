//! The engine's own threads. Each ends by itself soon after the last device has been closed.

use std::cell::Cell;
use std::io;
use std::thread::{self, JoinHandle};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

static STARTED: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// A thread reads it while it calls a driver on nobody's behalf. It is locked for good when the process exits.
static EXIT_GATE: RwLock<()> = RwLock::new(());

thread_local! {
    /// What this thread calls when its work is done. It is `None` on a thread that is not the engine's.
    static LAST_CALL: Cell<Option<fn()>> = const { Cell::new(None) };
}

/// Has the calling thread run `action` as its last step. Returns false, and does nothing, unless the thread is the engine's.
pub fn before_thread_ends(action: fn()) -> bool {
    let is_own = LAST_CALL.get().is_some();
    LAST_CALL.set(is_own.then_some(action));
    is_own
}

/// Holds the exit of the process back for up to a second, or blocks for good if that has begun.
///
/// A driver destroys its state in its exit handlers, so a call from a thread that is still running could crash the process.
/// Windows ends all other threads before it runs such handlers.
pub(crate) fn hold_back_exit() -> RwLockReadGuard<'static, ()> {
    #[cfg(unix)]
    {
        extern "C" fn close_gate() {
            std::mem::forget(EXIT_GATE.try_write_for(std::time::Duration::from_secs(1)));
        }
        static REGISTERED: parking_lot::Once = parking_lot::Once::new();
        // SAFETY: the C library runs the handler before it unloads this library, and forgets it then.
        REGISTERED.call_once(|| _ = unsafe { libc::atexit(close_gate) });
    }
    EXIT_GATE.read()
}

/// Compilers recurse deeply, and the calling thread's stack may be small. Untouched pages cost nothing.
pub(crate) const COMPILER_STACK: usize = 256 << 20;

/// Starts a thread that the caller must join.
pub(crate) fn spawn(name: String, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name).spawn(move || {
        LAST_CALL.set(Some(|| {}));
        work();
        LAST_CALL.take().inspect(|action| action());
    })
}

/// Starts a thread that `await_threads` joins.
pub(crate) fn spawn_detached(name: String, work: fn()) -> io::Result<()> {
    let mut started = STARTED.lock();
    let ended: Vec<_> = started.extract_if(.., |thread| thread.is_finished()).collect();
    started.push(spawn(name, work)?);
    drop(started);
    join(ended);
    Ok(())
}

/// Waits until no thread of the engine runs its code any more. No device may be open.
pub fn await_threads() {
    let started = std::mem::take(&mut *STARTED.lock());
    join(started);
}

/// A thread that has finished its work still runs the destructors of its thread-local values, so it is joined too.
fn join(threads: Vec<JoinHandle<()>>) {
    threads.into_iter().for_each(|thread| drop(thread.join()));
}
