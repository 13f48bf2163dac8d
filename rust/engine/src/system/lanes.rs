//! State that is kept once for each queue, so that threads on different queues share no lock and no cache line.

use parking_lot::Mutex;

/// A device's open queues are numbered from 0. With more queues than this, some share a lane, which is only slower.
const LANES: usize = 32;

#[derive(Default)]
pub struct Lanes<T>([Lane<T>; LANES]);

#[derive(Default)]
#[repr(align(64))]
struct Lane<T>(Mutex<T>);

impl<T> Lanes<T> {
    /// The state for the queue with this number.
    #[inline]
    pub fn of(&self, lane: usize) -> &Mutex<T> {
        &self.0[lane % LANES].0
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mutex<T>> {
        self.0.iter().map(|lane| &lane.0)
    }
}
