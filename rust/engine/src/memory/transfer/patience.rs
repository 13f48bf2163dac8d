//! How a thread waits for other threads, or for the device, in the middle of a transfer.

use std::hint;
use std::time::{Duration, Instant};

/// A thread that has found nothing to do for this long gives up its core between looks.
pub const SPIN: Duration = Duration::from_micros(50);

#[derive(Default)]
pub struct Patience(Option<Instant>);

impl Patience {
    pub fn wait(&mut self, give_way: impl FnOnce()) {
        if self.0.get_or_insert_with(Instant::now).elapsed() < SPIN { hint::spin_loop() } else { give_way() }
    }
}
