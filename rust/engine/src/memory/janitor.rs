//! One thread for each device, which frees things once the work that uses them is done.
//!
//! A driver's call that frees memory can block for as long as a kernel runs. On this thread it holds up neither the
//! caller that closed the object nor any other device. The thread also gives back what an idle device keeps for speed.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ferrule_drivers::settings;
use parking_lot::{Condvar, Mutex};

use super::{DeviceMemory, open_devices};
use crate::backend::Owner;
use crate::model::{Error, Result, log_failure};
use crate::order::{Place, Places};
use crate::system::{Lock, Rank, threads};

/// Pinning a whole ring again takes tens of milliseconds, which is under a percent of this.
const USUAL_IDLE_MILLIS: u64 = 10_000;

/// Memory that has not been used for this long is given back.
static IDLE_PERIOD: LazyLock<Duration> = LazyLock::new(|| {
    let millis = settings::get("ferrule.idle.millis").and_then(|text| text.parse().ok());
    Duration::from_millis(millis.unwrap_or(USUAL_IDLE_MILLIS).max(1))
});

/// While work is pending, the pause between two looks at it doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_micros(500), Duration::from_millis(32)];

/// On a GPU that is never idle, pinned memory is released when this many bytes or buffers are waiting.
const MOST_DEFERRED_BYTES: usize = 256 << 20;
const MOST_DEFERRED_BUFFERS: usize = 1024;

pub struct Janitor {
    state: Mutex<State>,
    woken: Condvar,
    /// It is held during a sweep, so that a caller who needs memory also waits for what the thread is freeing.
    sweeping: Lock<()>,
    /// Whether the device has been used in the current period.
    was_used: AtomicBool,
}

#[derive(Default)]
struct State {
    retired: Vec<Retired>,
    has_news: bool,
    /// `None` once the device is closed.
    thread: Option<JoinHandle<()>>,
}

struct Retired {
    places: Places,
    /// The size, if this is pinned memory, whose release waits for an idle GPU.
    pinned_bytes: Option<usize>,
    _owner: Owner,
}

impl Default for Janitor {
    fn default() -> Self {
        let sweeping = Lock::new(Rank::Sweep, ());
        Self { state: Mutex::default(), woken: Condvar::new(), sweeping, was_used: AtomicBool::new(false) }
    }
}

impl Janitor {
    pub fn start(device: &Arc<DeviceMemory>) -> Result<()> {
        let (mut state, own) = (device.janitor.state.lock(), Arc::clone(device));
        let thread = threads::spawn("ferrule-janitor".to_owned(), move || own.janitor.run(&own));
        state.thread =
            Some(thread.map_err(|error| Error::Host(format!("The device's thread did not start: {error}.")))?);
        Ok(())
    }

    /// Ends the thread, and drops all that is retired now or later. The device's work must be done.
    pub fn stop(&self) {
        let thread = self.state.lock().thread.take();
        self.woken.notify_one();
        drop(thread.map(JoinHandle::join));
        let _sweeping = self.sweeping.lock();
        drop(self.take_retired());
    }

    pub fn add(&self, places: Places, pinned_bytes: Option<usize>, owner: Owner) {
        let mut state = self.state.lock();
        if state.thread.is_none() {
            drop(state);
            return drop(owner);
        }
        state.retired.push(Retired { places, pinned_bytes, _owner: owner });
        drop(state);
        self.note_use();
        self.wake();
    }

    pub fn wake(&self) {
        if !mem::replace(&mut self.state.lock().has_news, true) {
            self.woken.notify_one();
        }
    }

    /// Takes note of a use after which the device may keep something for speed.
    #[inline]
    pub fn note_use(&self) {
        if !self.was_used.load(Ordering::Relaxed) {
            self.was_used.store(true, Ordering::Relaxed);
        }
    }

    /// Drops what no pending work uses, and says whether anything is left.
    pub fn sweep(&self, device: &DeviceMemory) -> bool {
        let _sweeping = self.sweeping.lock();
        let mut unfinished: Vec<Place> = Vec::new();
        let mut is_done = |place: &Place| {
            // One question to the driver answers for all later places in the same queue.
            let is_behind = |known: &Place| known.timeline.id == place.timeline.id && known.ticket <= place.ticket;
            if unfinished.iter().any(is_behind) {
                return false;
            }
            let is_done = place.poll();
            if !is_done {
                unfinished.push(place.clone());
            }
            is_done
        };
        let (mut done, mut left): (Vec<_>, Vec<_>) =
            self.take_retired().into_iter().partition(|retired| retired.places.iter().all(&mut is_done));
        let pinned: Vec<usize> = done.iter().filter_map(|retired| retired.pinned_bytes).collect();
        let can_wait = pinned.len() < MOST_DEFERRED_BUFFERS && pinned.iter().sum::<usize>() < MOST_DEFERRED_BYTES;
        if !pinned.is_empty() && can_wait && !is_gpu_idle(device) {
            left.extend(done.extract_if(.., |retired| retired.pinned_bytes.is_some()));
        }
        drop(done);
        let mut state = self.state.lock();
        state.retired.splice(..0, left);
        !state.retired.is_empty()
    }

    fn take_retired(&self) -> Vec<Retired> {
        mem::take(&mut self.state.lock().retired)
    }

    fn run(&self, device: &DeviceMemory) {
        let (mut period_end, mut keeps_memory, mut pause) = (Instant::now() + *IDLE_PERIOD, false, None);
        while self.sleep(pause, period_end) {
            let _exit = threads::hold_back_exit();
            if Instant::now() >= period_end {
                period_end = Instant::now() + *IDLE_PERIOD;
                let was_used = self.was_used.swap(false, Ordering::Relaxed);
                if was_used {
                    device.pool.take_stale().into_iter().for_each(|it| device.retire(it.places.clone(), Box::new(it)));
                } else if keeps_memory {
                    log_failure(device.trim());
                }
                keeps_memory = was_used;
            }
            device.pool.shed();
            let is_waiting = self.sweep(device) || device.pool.is_too_large();
            pause = is_waiting.then(|| pause.map_or(PAUSES[0], |last: Duration| PAUSES[1].min(2 * last)));
        }
    }

    /// Sleeps for a pause, or else until there is news, and says whether the device is still open. News does not end a
    /// pause, so that a stream of closes cannot make this thread poll all the time.
    fn sleep(&self, pause: Option<Duration>, period_end: Instant) -> bool {
        let mut state = self.state.lock();
        let until = pause.map_or(period_end, |pause| Instant::now() + pause);
        state.has_news |= pause.is_some();
        self.woken.wait_while_until(&mut state, |it| it.thread.is_some() && (pause.is_some() || !it.has_news), until);
        state.has_news = false;
        state.thread.is_some()
    }
}

/// Each `Device` on a GPU has queues of its own.
fn is_gpu_idle(device: &DeviceMemory) -> bool {
    open_devices().iter().filter(|other| other.info.id == device.info.id).all(|other| other.order.is_quiet())
}
