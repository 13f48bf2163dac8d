//! Has a device that is not being used give back what it keeps for speed: its pinned ring, and its pool's memory.
//!
//! One thread looks after all devices. It exists only while one of them has something to give back.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::time::Duration;

use ferrule_drivers::settings;
use parking_lot::{Condvar, Mutex};

use crate::{Device, background};

/// Pinning a whole ring again takes tens of milliseconds, which is under a percent of this.
const USUAL_MILLIS: u64 = 10_000;

static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let millis = settings::get("ferrule.idle.millis").and_then(|text| text.parse().ok());
    Duration::from_millis(millis.unwrap_or(USUAL_MILLIS).max(1))
});

/// `None` while there is no thread.
static WATCHED: Mutex<Option<Vec<Weak<Device>>>> = Mutex::new(None);
static DEVICE_FREED: Condvar = Condvar::new();

#[derive(Default)]
pub struct Activity {
    /// Whether the device has been used since the thread last looked.
    recent: AtomicBool,
    watched: AtomicBool,
}

/// Takes note of a use after which the device may keep something.
#[inline]
pub fn note_use(device: &Arc<Device>) {
    let activity = &device.activity;
    if !activity.recent.load(Ordering::Relaxed) {
        activity.recent.store(true, Ordering::SeqCst);
        if !activity.watched.swap(true, Ordering::SeqCst) {
            watch(Arc::downgrade(device));
        }
    }
}

/// Lets the thread end at once if this was the last device that it watched.
pub fn note_freed() {
    let _watched = WATCHED.lock();
    DEVICE_FREED.notify_one();
}

#[cold]
fn watch(device: Weak<Device>) {
    let mut watched = WATCHED.lock();
    if watched.is_none()
        && let Err(error) = background::spawn("ferrule-idle".to_owned(), run)
    {
        drop(watched);
        return log::debug!("An idle device keeps its memory, since no thread starts: {error}");
    }
    watched.get_or_insert_default().push(device);
}

fn run() {
    loop {
        let mut watched = WATCHED.lock();
        let any_is_open = |all: &mut Option<Vec<Weak<Device>>>| all.iter().flatten().any(|it| it.strong_count() > 0);
        DEVICE_FREED.wait_while_for(&mut watched, any_is_open, *PATIENCE);
        let mut devices = mem::take(watched.get_or_insert_default());
        drop(watched);
        devices.retain(|device| device.upgrade().is_some_and(|device| stays_watched(&device)));
        let mut watched = WATCHED.lock();
        devices.append(watched.get_or_insert_default());
        *watched = (!devices.is_empty()).then_some(devices);
        if watched.is_none() {
            return;
        }
    }
}

fn stays_watched(device: &Device) -> bool {
    let activity = &device.activity;
    if activity.recent.swap(false, Ordering::SeqCst) {
        return true;
    }
    device.give_back();
    activity.watched.store(false, Ordering::SeqCst);
    // A use in between has found the device watched, and left it to this thread.
    activity.recent.load(Ordering::SeqCst) && !activity.watched.swap(true, Ordering::SeqCst)
}
