//! Finds out whether streaming or cached stores are faster for large uploads on this machine, as it is loaded now.
//!
//! With streaming stores, each byte crosses the memory bus three times. Cached stores save two of those if the device reads
//! from a shared cache that holds the whole ring, and are far slower if it does not. No setting of the processor tells which
//! is the case, so both are timed.

use std::time::Instant;

use parking_lot::Mutex;

use super::Stores;

/// A smaller upload has ended before the cores' own caches pass anything on.
const SMALLEST: usize = 128 << 20;
/// After this many uploads, the slower kind of store is tried again.
const RETRY: usize = 16;

const CHOICES: [Stores; 2] = [Stores::Streaming, Stores::Cached];

#[derive(Default)]
pub struct Trials(Mutex<Record>);

#[derive(Default)]
struct Record {
    uploads: usize,
    /// For each choice, its last two speeds. The better one counts, so that one disturbance changes nothing.
    speeds: [[f64; 2]; 2],
}

pub struct Trial<'a> {
    trials: &'a Trials,
    choice: usize,
    bytes: usize,
    start: Instant,
}

impl Trials {
    /// Sets the stores for an upload, if it is large enough for that to matter.
    pub fn begin(&self, bytes: usize, stores: &mut Stores) -> Option<Trial<'_>> {
        let choice = (bytes >= SMALLEST).then(|| self.0.lock().choose())?;
        *stores = CHOICES[choice];
        Some(Trial { trials: self, choice, bytes, start: Instant::now() })
    }
}

impl Trial<'_> {
    pub fn end(self) {
        self.trials.0.lock().note(self.choice, self.bytes as f64 / self.start.elapsed().as_secs_f64());
    }
}

impl Record {
    fn choose(&mut self) -> usize {
        self.uploads += 1;
        let [streaming, cached] = self.speeds.map(|[last, before]| last.max(before));
        // The third upload is the first to try, so that a program with only one or two risks nothing.
        usize::from((cached > streaming) != (self.uploads % RETRY == 3))
    }

    fn note(&mut self, choice: usize, speed: f64) {
        self.speeds[choice] = [speed, self.speeds[choice][0]];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_stores_are_used_and_a_change_is_followed() {
        let mut record = Record::default();
        for (speeds, faster) in [([40.0, 50.0], 1), ([40.0, 20.0], 0), ([30.0, 45.0], 1)] {
            let mut upload = || {
                let choice = record.choose();
                record.note(choice, speeds[choice]);
                choice
            };
            let choices: Vec<_> = (0..3 * RETRY).map(|_| upload()).collect();
            assert_eq!(choices[2 * RETRY..].iter().filter(|choice| **choice == faster).count(), RETRY - 1);
        }
    }
}
