//! The one way by which work enters a queue.
//!
//! A submission locks its own queue, then the queues that it must wait for, then the allocations that it touches. It
//! takes its ticket and enters the histories in that one step, so all threads agree on the order. It releases the
//! allocations before it calls the driver, and the other queues as soon as it has their fences.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::allocation::{HeldUp, State};
use super::timeline::Live;
use super::{Access, Allocation, Claimant, Event, Place, Places, Profiler, Timeline, closed, unique_id};
use crate::backend::{Fence, Stream};
use crate::model::{Error, Result};
use crate::system::Guard;

/// How many other queues a queue remembers having waited for.
const REMEMBERED_WAITS: usize = 4;
const NO_BATCH: u64 = 0;

/// Is kept with a list of accesses that is submitted again and again, and names the batch that the list last entered.
///
/// A batch is a run of launches in one queue with no marker or other work between them. Its number is unique in the process.
#[derive(Default)]
pub struct Stamp(AtomicU64);

impl Stamp {
    /// This must be called whenever the list changes.
    pub fn clear(&mut self) {
        *self.0.get_mut() = NO_BATCH;
    }
}

#[derive(Clone, Copy)]
pub struct Work<'a> {
    accesses: &'a [Access],
    is_launch: bool,
    stamp: Option<&'a Stamp>,
    has_claim: bool,
    is_mark: bool,
    is_preparation: bool,
    starts_batch: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LastWork {
    /// It is `NO_BATCH` unless the work is a launch.
    batch: u64,
    footprint: usize,
    /// The address of the work's stamp, or 0.
    stamp: usize,
    /// The id of the allocation, if the work is a small copy.
    copied: Option<u64>,
}

/// Work that has its place in the order. The caller enqueues it on `stream`, while this keeps the queue locked.
pub struct Submission<'a> {
    timeline: &'a Arc<Timeline>,
    live: LockedQueue<'a>,
}

type LockedQueue<'a> = Guard<'a, Option<Live>>;

/// Why work could not take its place yet.
enum Obstacle {
    Claim(Arc<dyn Claimant>, HeldUp),
    /// It must follow work on these queues, and not all of them are locked.
    Queues(Places),
}

impl<'a> Work<'a> {
    /// A fill, a copy or a wait.
    pub fn new(accesses: &'a [Access]) -> Self {
        Self {
            accesses,
            is_launch: false,
            stamp: None,
            has_claim: false,
            is_mark: false,
            is_preparation: false,
            starts_batch: false,
        }
    }

    /// No work, only a ticket for a marker that is about to follow.
    pub fn mark() -> Self {
        Self { is_mark: true, ..Self::new(&[]) }
    }

    /// Kernels. With a stamp, a repetition can take the fast path.
    #[inline]
    pub fn launch(accesses: &'a [Access], stamp: Option<&'a Stamp>) -> Self {
        Self { is_launch: true, stamp, ..Self::new(accesses) }
    }

    /// Kernels that start a batch of their own. An earlier launch that is repeated after them then enters the histories
    /// again, so `Allocation::write_count` shows it.
    pub fn sequence(accesses: &'a [Access]) -> Self {
        Self { starts_batch: true, ..Self::launch(accesses, None) }
    }

    /// Gives a new array its contents, just before the work that uses it first. No marker goes between the two.
    pub fn preparation(accesses: &'a [Access]) -> Self {
        Self { is_preparation: true, ..Self::launch(accesses, None) }
    }

    /// Work that a blocking copy submits in its own stead. The only claim that it can meet is that copy's.
    pub fn of_claimant(accesses: &'a [Access]) -> Self {
        Self { has_claim: true, ..Self::new(accesses) }
    }

    /// A hash of what the work touches. A collision costs a needless wait at worst.
    fn footprint(&self) -> usize {
        let words = |Access { view, range }: &Access| {
            [view.allocation.id as usize * 2 + usize::from(range.write), range.start, range.end]
        };
        self.accesses.iter().flat_map(words).fold(1, |hash: usize, word| hash.wrapping_mul(1_000_003) ^ word)
    }

    #[inline]
    fn stamp_address(&self) -> usize {
        self.stamp.map_or(0, |stamp| std::ptr::from_ref(stamp) as usize)
    }

    #[inline]
    fn has_closed_view(&self) -> bool {
        self.accesses.iter().any(|access| access.view.is_closed())
    }
}

impl Timeline {
    /// Gives work its place after all that it conflicts with.
    ///
    /// There is a fast path for a launch that has already entered the queue's open batch. It keeps the ticket that it got
    /// then, so no history needs updating. That is safe because the only way to wait for a ticket is a marker at the end of
    /// the stream: whoever follows the launch, or frees its memory, also follows all its repetitions and ends the batch.
    #[inline]
    pub fn submit<'a>(self: &'a Arc<Self>, work: Work<'_>) -> Result<Submission<'a>> {
        let live = self.live.lock();
        if live.as_ref().is_some_and(|live| self.can_repeat(live, work)) {
            return Ok(Submission { timeline: self, live });
        }
        self.submit_anew(live, work)
    }

    #[inline]
    fn can_repeat(&self, live: &Live, work: Work<'_>) -> bool {
        let (Some(last), Some(stamp)) = (&live.unmarked, work.stamp) else { return false };
        let is_in_batch = last.batch != NO_BATCH && last.batch == stamp.0.load(Ordering::Relaxed);
        let needs_no_marker = || last.stamp == work.stamp_address() || self.separations.load(Ordering::Relaxed) == 0;
        is_in_batch && needs_no_marker() && !live.is_shut && !work.has_closed_view()
    }

    /// Submits a small copy only if that makes nobody wait for longer: the queue is free, the copy follows no other
    /// queue, and no long work that the copy does not depend on is ahead of it.
    pub fn submit_if_next<'a>(self: &'a Arc<Self>, work: Work<'_>) -> Option<Submission<'a>> {
        let mut own = self.live.try_lock()?;
        let live = own.as_mut().filter(|live| !live.is_shut && !live.is_closed && !self.is_exposed())?;
        let (mut states, mut needed) = (States::lock(work.accesses), 0);
        for access in work.accesses {
            let state = states.of(access);
            if access.view.is_closed() || state.claimant_of(access.range).is_some() {
                return None;
            }
            for place in state.history.conflicts(access.range) {
                needed = Arc::ptr_eq(&place.timeline, self).then_some(needed.max(place.ticket))?;
            }
        }
        if live.last_slow > needed && self.is_pending(live.last_slow) {
            return None;
        }
        self.enter(live, &mut states, work, work.footprint()).copied = Some(work.accesses[0].allocation().id);
        Some(Submission { timeline: self, live: own })
    }

    #[inline(never)]
    fn submit_anew<'a>(self: &'a Arc<Self>, mut own: LockedQueue<'a>, work: Work<'_>) -> Result<Submission<'a>> {
        let (mut others, mut _held_up) = (Places::default(), None);
        loop {
            let mut locked = SmallVec::new();
            if others.iter().next().is_some() {
                drop(own);
                (own, locked) = self.lock_with(&others);
            }
            let live = own.as_mut().ok_or_else(|| closed(&self.device_name))?;
            let obstacle = self.try_to_enter(live, &mut locked, work)?;
            drop(locked);
            match obstacle {
                None => return Ok(Submission { timeline: self, live: own }),
                Some(Obstacle::Claim(claimant, held_up)) => {
                    drop(own);
                    _held_up = Some(held_up);
                    claimant.make_way();
                    own = self.live.lock();
                }
                // A stream cannot wait for a fence of another family. Only host memory is shared in this way.
                Some(Obstacle::Queues(places)) if places.iter().any(|place| place.timeline.family != self.family) => {
                    drop(own);
                    places.iter().filter(|place| place.timeline.family != self.family).try_for_each(Place::wait)?;
                    own = self.live.lock();
                }
                Some(Obstacle::Queues(places)) => others.extend(places.iter().cloned()),
            }
        }
    }

    /// Locks this queue and those of some places, in the order of their ids.
    fn lock_with<'a, 'b>(
        &'a self,
        others: &'b Places,
    ) -> (LockedQueue<'a>, SmallVec<[(&'b Timeline, LockedQueue<'b>); 2]>) {
        let mut others: SmallVec<[&Timeline; 2]> = others.iter().map(|place| &*place.timeline).collect();
        others.sort_unstable_by_key(|other| other.id);
        let (before, after) = others.split_at(others.partition_point(|other| other.id < self.id));
        let mut locked: SmallVec<_> = before.iter().map(|other| (*other, other.live.lock())).collect();
        let own = self.live.lock();
        locked.extend(after.iter().map(|other| (*other, other.live.lock())));
        (own, locked)
    }

    /// The other queues must be locked before this work enters a history. Otherwise one of them could take work that
    /// waits for this work, and then put the fence that this work waits for behind it.
    fn try_to_enter(
        self: &Arc<Self>,
        live: &mut Live,
        others: &mut [(&Timeline, LockedQueue<'_>)],
        work: Work<'_>,
    ) -> Result<Option<Obstacle>> {
        if live.is_shut {
            return Err(closed(&self.device_name));
        }
        if !others.is_empty() {
            self.check_not_captured(live)?;
            let mut others = others.iter().filter_map(|(other, live)| Some((other, live.as_ref()?)));
            others
                .try_for_each(|(other, live)| if live.is_closed { Ok(()) } else { other.check_not_captured(live) })?;
        }
        let footprint = work.footprint();
        self.separate(live, work, footprint)?;
        let (mut states, mut needed) = (States::lock(work.accesses), Places::default());
        if work.has_closed_view() {
            return Err(Error::Closed("An array or an image that this work uses is closed.".to_owned()));
        }
        for access in work.accesses {
            let state = states.of(access);
            if let Some(claimant) = state.claimant_of(access.range).filter(|_| !work.has_claim) {
                return Ok(Some(Obstacle::Claim(claimant, HeldUp::by(access.allocation()))));
            }
            let is_needed = |place: &&Place| !Arc::ptr_eq(&place.timeline, self) && !live.has_waited_for(place);
            state.history.conflicts(access.range).filter(is_needed).for_each(|it| needed.add(&it.timeline, it.ticket));
        }
        if !needed.iter().all(|place| others.iter().any(|(other, _)| other.id == place.timeline.id)) {
            return Ok(Some(Obstacle::Queues(needed)));
        }
        self.enter(live, &mut states, work, footprint);
        drop(states);
        if !work.is_mark && !work.is_preparation {
            live.last_slow = self.issued();
        }
        let mut outcome = Ok(None);
        for place in needed.iter() {
            let other = others
                .iter_mut()
                .find(|(other, _)| other.id == place.timeline.id)
                .and_then(|(_, other)| other.as_mut());
            // The histories now say that this ticket follows the place, so that must hold after a failure too.
            if let Some(other) = other
                && let Err(error) = live.follow(place, other)
            {
                place.timeline.finish(other);
                outcome = Err(error);
            }
        }
        outcome
    }

    fn enter<'a>(
        self: &Arc<Self>,
        live: &'a mut Live,
        states: &mut States<'_>,
        work: Work<'_>,
        footprint: usize,
    ) -> &'a mut LastWork {
        let ticket = self.issue();
        work.accesses.iter().for_each(|access| states.of(access).record(access.range, self, ticket));
        let open_batch = live.unmarked.map(|last| last.batch).filter(|batch| *batch != NO_BATCH && !work.starts_batch);
        let batch = if work.is_launch { open_batch.unwrap_or_else(unique_id) } else { NO_BATCH };
        work.stamp.iter().for_each(|stamp| stamp.0.store(batch, Ordering::Relaxed));
        live.unmarked.insert(LastWork { batch, footprint, stamp: work.stamp_address(), copied: None })
    }

    /// A fence can only go at the end of a stream. So whoever later depends on the previous work would wait for the new
    /// work too, unless a marker goes between them now. A marker costs about as much as a launch, so there is one only:
    /// - before the first launch after other work, so that a kernel holds up no unrelated copy. A small copy of the
    ///   launch's own input does not count, since it would otherwise cost each request a marker;
    /// - for a while after memory has passed between this queue and another.
    fn separate(&self, live: &mut Live, work: Work<'_>, footprint: usize) -> Result<()> {
        let Some(last) = live.unmarked.filter(|last| last.footprint != footprint && !work.is_mark) else {
            return Ok(());
        };
        let spend = || self.separations.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        let is_input = |id| work.is_preparation || work.accesses.iter().any(|access| access.allocation().id == id);
        let starts_launches = work.is_launch && last.batch == NO_BATCH && !last.copied.is_some_and(is_input);
        if (starts_launches || spend().is_ok()) && self.check_not_captured(live).is_ok() {
            self.mark(live, false)?;
        }
        Ok(())
    }
}

impl Live {
    fn has_waited_for(&self, place: &Place) -> bool {
        self.waited.iter().any(|(id, ticket)| *id == place.timeline.id && *ticket >= place.ticket)
    }

    /// Has this queue's later work wait for a place in another queue.
    fn follow(&mut self, place: &Place, other: &mut Live) -> Result<()> {
        let Some(marker) = place.timeline.marker_after(other, place.ticket)? else { return Ok(()) };
        self.streams.wait_for(&self.stream, &marker.fence)?;
        self.waited.retain(|(id, _)| *id != place.timeline.id);
        self.waited.truncate(REMEMBERED_WAITS - 1);
        self.waited.insert(0, (place.timeline.id, marker.ticket));
        Ok(())
    }
}

/// The locked allocations of some accesses, by ascending id.
struct States<'a>(SmallVec<[(u64, Guard<'a, State>); 8]>);

impl<'a> States<'a> {
    fn lock(accesses: &'a [Access]) -> Self {
        let mut allocations: SmallVec<[&Allocation; 8]> =
            accesses.iter().map(|access| &**access.allocation()).collect();
        allocations.sort_unstable_by_key(|allocation| allocation.id);
        allocations.dedup_by_key(|allocation| allocation.id);
        Self(allocations.into_iter().map(|allocation| (allocation.id, allocation.state.lock())).collect())
    }

    fn of(&mut self, access: &Access) -> &mut State {
        let index = self.0.partition_point(|(id, _)| *id < access.allocation().id);
        &mut self.0[index].1
    }
}

impl Submission<'_> {
    #[inline]
    pub fn stream(&self) -> &Stream {
        &self.live.as_ref().expect("a removed queue accepts no work").stream
    }

    pub fn place(&self) -> Place {
        self.timeline.last_place()
    }

    #[inline]
    pub fn note_launch(&mut self, kernel: &Arc<str>) {
        self.parts().1.launches.note(kernel);
    }

    /// Enqueues work. A profile that is running times it under this name.
    #[inline]
    pub fn run<T>(&mut self, name: &str, enqueue: impl FnOnce(&Stream) -> Result<T>) -> Result<T> {
        let live = self.parts().1;
        if live.profiler.is_none() { enqueue(&live.stream) } else { self.run_profiled(name, enqueue) }
    }

    #[cold]
    #[inline(never)]
    fn run_profiled<T>(&mut self, name: &str, enqueue: impl FnOnce(&Stream) -> Result<T>) -> Result<T> {
        match self.profiler()? {
            Some(profiler) => profiler.time(name, self.timeline.id, self.stream(), || enqueue(self.stream())),
            None => enqueue(self.stream()),
        }
    }

    /// Returns the profile that is running, unless the work goes into other code's graph. The stream then keeps times.
    #[inline]
    pub fn profiler(&mut self) -> Result<Option<Arc<Profiler>>> {
        let (timeline, live) = self.parts();
        if live.profiler.is_none() || timeline.check_not_captured(live).is_err() {
            return Ok(None);
        }
        live.keep_times().map(|()| live.profiler.clone())
    }

    /// Makes sure that the work goes on a stream that can have timed fences.
    pub fn timed(mut self) -> Result<Self> {
        self.parts().1.keep_times()?;
        Ok(self)
    }

    /// Makes the queue's later work wait for an event of its family.
    pub fn wait_for(&mut self, event: &Event) -> Result<()> {
        let (timeline, live) = self.parts();
        timeline.check_not_captured(live)?;
        live.streams.wait_for(&live.stream, &event.fence)
    }

    /// Returns an event after the work. It also covers work that has reached the stream by another way.
    pub fn mark(mut self, timed: bool) -> Result<Event> {
        let (timeline, live) = self.parts();
        let marker = timeline.mark(live, timed)?;
        Ok(timeline.event(live, marker))
    }

    /// Enqueues work that comes with a fence of its own. If that fails, whatever it has started has ended on return.
    pub fn run_marked(mut self, name: &str, enqueue: impl FnOnce(&Stream) -> Result<Fence>) -> Result<Event> {
        let (timeline, live) = self.parts();
        timeline.make_room_for_marker(live)?;
        let fence = self.run(name, enqueue);
        let (timeline, live) = self.parts();
        let fence = fence.inspect_err(|_| timeline.finish(live))?;
        let marker = timeline.add_marker(live, fence);
        Ok(timeline.event(live, marker))
    }

    #[inline]
    fn parts(&mut self) -> (&Arc<Timeline>, &mut Live) {
        (self.timeline, self.live.as_mut().expect("a removed queue accepts no work"))
    }
}

impl Drop for Submission<'_> {
    /// A marker has flushed the stream already.
    #[inline]
    fn drop(&mut self) {
        if let Some(live) = self.live.as_ref().filter(|live| live.unmarked.is_some()) {
            live.streams.flush(&live.stream);
        }
    }
}
