//! The threads that help with large transfers. All devices share them, and they sleep when there are none.

use std::sync::LazyLock;
use std::thread;

use ferrule_drivers::settings;
use parking_lot::Mutex;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

/// This many saturate PCIe 5.
const ENOUGH_THREADS: usize = 12;

static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| {
    let number = |name| settings::get(name)?.parse().ok().filter(|count| *count > 0);
    let processors = number("ferrule.processors").or_else(|| Some(thread::available_parallelism().ok()?.get()));
    number("ferrule.transfer.threads").unwrap_or(processors.unwrap_or(1).min(ENOUGH_THREADS))
});

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(most_threads() - 1);
    let pool = builder.thread_name(|index| format!("ferrule-copy-{index}")).build();
    pool.inspect_err(|error| log::warn!("Transfers run on the calling thread alone: {error}")).ok()
});

/// The calling thread included.
pub fn most_threads() -> usize {
    *MOST_THREADS
}

/// Runs `own` here and `help` on each of the other threads, and returns an error of theirs once all have ended.
pub fn share(threads: usize, own: impl FnOnce() -> Result<()>, help: impl Fn() -> Result<()> + Sync) -> Result<()> {
    let Some(pool) = (threads > 1).then(|| POOL.as_ref()).flatten() else { return own() };
    let helped = Mutex::new(Ok(()));
    let outcome = pool.in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                if let Err(error) = help() {
                    *helped.lock() = Err(error);
                }
            });
        }
        own()
    });
    outcome.and(helped.into_inner())
}
