//! The threads that help with large transfers. All devices share them. After a transfer they briefly look out for the next one,
//! and then sleep. They end once no device is open.
//!
//! A general thread pool would wait for every helper to wake, and for those that other transfers hold. Here a caller that has
//! finished takes back its invitations, and waits only for the helpers that have come.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{hint, mem, thread};

use ferrule_drivers::settings;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::patience::Patience;
use crate::model::Result;
use crate::system::threads;

/// It takes this many to keep PCIe 5 fed on a server whose memory is busy.
const ENOUGH_THREADS: usize = 15;

/// With no device open, a thread waits this long for another copy between a Java array and a `HostBuffer`.
const LINGER: Duration = Duration::from_millis(50);

/// Waking a thread takes longer than its share of a copy of a few MiB. So after a copy it stays awake for this long, which is
/// enough for a program that makes such copies one after the other.
const VIGIL: Duration = Duration::from_micros(300);
/// With fewer threads than this, there is no processor to spare for that.
const FEWEST_FOR_VIGIL: usize = 4;

static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| {
    let number = |name| settings::get(name)?.parse().ok().filter(|count| *count > 0);
    let processors = number("ferrule.processors").or_else(|| Some(thread::available_parallelism().ok()?.get()));
    number("ferrule.transfer.threads").unwrap_or(processors.unwrap_or(1).min(ENOUGH_THREADS))
});

static BOARD: Mutex<Board> = Mutex::new(Board { invitations: VecDeque::new(), threads: 0, awake: 0, employers: 0 });
/// Counts the jobs, so that a thread can look out for the next one without the lock.
static JOBS: AtomicUsize = AtomicUsize::new(0);
static INVITED: Condvar = Condvar::new();

struct Board {
    invitations: VecDeque<Arc<Job>>,
    threads: usize,
    /// How many threads are looking out for a job.
    awake: usize,
    employers: usize,
}

/// Keeps the helper threads from ending. Each open device has one of these.
pub struct Employer(());

impl Employer {
    pub fn new() -> Self {
        BOARD.lock().employers += 1;
        Self(())
    }
}

impl Drop for Employer {
    fn drop(&mut self) {
        let mut board = BOARD.lock();
        board.employers -= 1;
        if board.employers == 0 {
            INVITED.notify_all();
        }
    }
}

type Help<'a> = &'a (dyn Fn() -> Result<()> + Sync);

struct Job {
    /// It is valid only while there is an invitation, or a helper inside.
    help: Help<'static>,
    inside: AtomicUsize,
    outcome: Mutex<thread::Result<Result<()>>>,
}

/// The most threads that one copy may use, including the calling thread.
pub fn most_threads() -> usize {
    *MOST_THREADS
}

/// Runs `own` here, and `help` on those other threads that come before it ends. Their error or panic is passed on.
pub fn share(threads: usize, own: impl FnOnce() -> Result<()>, help: impl Fn() -> Result<()> + Sync) -> Result<()> {
    if threads == 1 {
        return own();
    }
    // SAFETY: before this function is left, the invitations are gone and so is every helper.
    let help = unsafe { mem::transmute::<Help<'_>, Help<'static>>(&help) };
    let job = Arc::new(Job { help, inside: AtomicUsize::new(0), outcome: Mutex::new(Ok(Ok(()))) });
    invite(&job, threads - 1);
    let outcome = panic::catch_unwind(AssertUnwindSafe(own));
    lock_board().invitations.retain(|invitation| !Arc::ptr_eq(invitation, &job));
    let mut patience = Patience::default();
    while job.inside.load(Ordering::Acquire) > 0 {
        patience.wait(thread::yield_now);
    }
    let helped = mem::replace(&mut *job.outcome.lock(), Ok(Ok(())));
    [outcome, helped].map(|outcome| outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))).into_iter().collect()
}

fn invite(job: &Arc<Job>, helpers: usize) {
    let mut board = lock_board();
    board.invitations.extend((0..helpers).map(|_| Arc::clone(job)));
    // Without another thread, a transfer is only slower.
    while board.threads < helpers && threads::spawn_detached(format!("ferrule-copy-{}", board.threads), serve).is_ok() {
        board.threads += 1;
    }
    let is_short = board.invitations.len() > board.awake;
    drop(board);
    JOBS.fetch_add(1, Ordering::Relaxed);
    if is_short {
        INVITED.notify_one();
    }
}

/// Spins until there is an invitation or the vigil is over, and returns the locked board.
fn keep_vigil() -> MutexGuard<'static, Board> {
    let end = Instant::now() + VIGIL;
    let mut board = lock_board();
    board.awake += 1;
    while board.invitations.is_empty() && Instant::now() < end {
        let seen = JOBS.load(Ordering::Relaxed);
        drop(board);
        while JOBS.load(Ordering::Relaxed) == seen && Instant::now() < end {
            hint::spin_loop();
        }
        board = lock_board();
    }
    board.awake -= 1;
    board
}

/// Many threads come for the lock at the same moment, and each holds it for far less time than parking would take.
fn lock_board() -> MutexGuard<'static, Board> {
    let attempt = |_| {
        BOARD.try_lock().or_else(|| {
            hint::spin_loop();
            None
        })
    };
    (0..1000).find_map(attempt).unwrap_or_else(|| BOARD.lock())
}

fn serve() {
    loop {
        let mut board = if most_threads() >= FEWEST_FOR_VIGIL { keep_vigil() } else { lock_board() };
        while board.invitations.is_empty() {
            if board.employers > 0 {
                INVITED.wait(&mut board);
            } else if INVITED.wait_for(&mut board, LINGER).timed_out() && board.invitations.is_empty() {
                board.threads -= 1;
                return;
            }
        }
        let job = board.invitations.pop_front().expect("there is an invitation");
        job.inside.fetch_add(1, Ordering::Relaxed);
        let others = board.invitations.len().saturating_sub(board.awake).min(2);
        drop(board);
        // Waking a thread takes microseconds, so the helpers wake each other.
        for _ in 0..others {
            INVITED.notify_one();
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(job.help));
        if !matches!(outcome, Ok(Ok(()))) {
            *job.outcome.lock() = outcome;
        }
        job.inside.fetch_sub(1, Ordering::Release);
    }
}
