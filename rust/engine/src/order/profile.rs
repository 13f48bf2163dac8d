//! Times each piece of work on a device while a profile runs.
//!
//! Work in a queue is timed by a fence before and after it. Those are read once they have been passed, so profiling makes
//! nothing wait. A blocking copy runs outside all queues, and is timed by the host's clock.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::unique_id;
use crate::backend::{Fence, Stream, Streams};
use crate::model::Result;

/// With more unread pieces of work than this, the oldest are polled, so that a long profile holds few of the driver's events.
const UNPOLLED: usize = 256;
/// The timeline has this many pieces of work at most. The totals count all.
const MOST_INTERVALS: usize = 1_000_000;

pub struct Profiler {
    streams: Arc<dyn Streams>,
    /// The profile's start by the host's clock, and by the device's unless its driver keeps no times.
    start: (Instant, Option<Fence>),
    state: Mutex<State>,
}

/// What a profile has measured. Times are in nanoseconds, from its start.
#[derive(Default)]
pub struct Profile {
    pub totals: Vec<Total>,
    pub intervals: Vec<Interval>,
}

/// All work of one name.
pub struct Total {
    pub name: String,
    pub count: i64,
    pub nanos: i64,
}

/// One piece of work.
pub struct Interval {
    /// An index into `totals`.
    pub name: usize,
    /// The queue's id, or 0 for a blocking copy.
    pub queue: u64,
    pub start: i64,
    pub nanos: i64,
    /// When the host gave the work, and which thread did. Java finds the work of a range by these.
    pub given: i64,
    pub thread: u64,
}

#[derive(Default)]
struct State {
    profile: Profile,
    names: BTreeMap<String, usize>,
    unread: VecDeque<(Interval, [Arc<Fence>; 2])>,
}

/// A number for the calling thread.
pub fn thread_number() -> u64 {
    thread_local! {
        static NUMBER: u64 = unique_id();
    }
    NUMBER.try_with(|number| *number).unwrap_or(0)
}

impl Profiler {
    /// `stream` is idle, and can have timed fences.
    pub(super) fn new(streams: &Arc<dyn Streams>, stream: &Stream) -> Result<Self> {
        let fence = streams.mark(stream, true)?;
        streams.wait(&fence)?;
        let start = (Instant::now(), streams.nanos_between(&fence, &fence).is_ok().then_some(fence));
        Ok(Self { streams: Arc::clone(streams), start, state: Mutex::default() })
    }

    /// The nanoseconds since the profile's start.
    pub fn now(&self) -> i64 {
        self.start.0.elapsed().as_nanos() as i64
    }

    /// Times the work that `enqueue` puts on a queue's stream. Where the driver keeps no times, it waits for that work.
    pub(crate) fn time<T>(
        &self,
        name: &str,
        queue: u64,
        stream: &Stream,
        enqueue: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.start.1.is_none() {
            self.streams.finish(stream)?;
            return self
                .time_on_host(name, queue, || enqueue().and_then(|it| self.streams.finish(stream).map(|()| it)));
        }
        let start = Arc::new(self.streams.mark(stream, true)?);
        let outcome = enqueue()?;
        // The work is enqueued, so its caller must not be told otherwise. A failure shows at the next wait.
        if let Ok(end) = self.streams.mark(stream, true) {
            self.add(name, queue, [start, Arc::new(end)]);
        }
        Ok(outcome)
    }

    pub(crate) fn time_on_host<T>(&self, name: &str, queue: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = self.now();
        let outcome = work()?;
        let (nanos, mut state) = (self.now() - start, self.state.lock());
        let name = state.index_of(name);
        state.record(Interval { name, queue, start, nanos, given: start, thread: thread_number() });
        Ok(outcome)
    }

    /// Takes the timed fences before and after a piece of work.
    pub(crate) fn add(&self, name: &str, queue: u64, fences: [Arc<Fence>; 2]) {
        let (given, mut state) = (self.now(), self.state.lock());
        let name = state.index_of(name);
        state
            .unread
            .push_back((Interval { name, queue, start: given, nanos: 0, given, thread: thread_number() }, fences));
        while state.unread.len() > UNPOLLED && self.streams.is_passed(&state.unread[0].1[1]).unwrap_or(true) {
            self.read_oldest(&mut state);
        }
    }

    /// Waits for the work so far, and returns what has been measured.
    pub fn take(&self) -> Result<Profile> {
        let mut state = std::mem::take(&mut *self.state.lock());
        while let Some((_, [_, end])) = state.unread.front() {
            self.streams.wait(end)?;
            self.read_oldest(&mut state);
        }
        Ok(state.profile)
    }

    /// A queue that other code has made may keep no times. Its work is then counted without any.
    fn read_oldest(&self, state: &mut State) {
        let Some((mut interval, [start, end])) = state.unread.pop_front() else { return };
        let since_start = self.start.1.as_ref().and_then(|first| self.streams.nanos_between(first, &start).ok());
        interval.start = since_start.unwrap_or(interval.given);
        interval.nanos = self.streams.nanos_between(&start, &end).unwrap_or(0).max(0);
        state.record(interval);
    }
}

impl State {
    fn index_of(&mut self, name: &str) -> usize {
        self.names.get(name).copied().unwrap_or_else(|| {
            self.profile.totals.push(Total { name: name.to_owned(), count: 0, nanos: 0 });
            *self.names.entry(name.to_owned()).or_insert(self.profile.totals.len() - 1)
        })
    }

    fn record(&mut self, interval: Interval) {
        let total = &mut self.profile.totals[interval.name];
        (total.count, total.nanos) = (total.count + 1, total.nanos + interval.nanos);
        if self.profile.intervals.len() < MOST_INTERVALS {
            self.profile.intervals.push(interval);
        }
    }
}
