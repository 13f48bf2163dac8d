//! The engine's own threads. Each ends by itself soon after the last device has been closed.

use std::io;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

static STARTED: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

pub(crate) fn spawn(name: String, work: fn()) -> io::Result<()> {
    let mut started = STARTED.lock();
    let ended: Vec<_> = started.extract_if(.., |thread| thread.is_finished()).collect();
    started.push(thread::Builder::new().name(name).spawn(work)?);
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
