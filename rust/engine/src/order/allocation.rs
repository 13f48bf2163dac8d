//! One piece of memory as the order of work sees it, and the views through which work reaches it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::history::{History, Range};
use super::{Places, Role, Ticket, Timeline, unique_id};
use crate::system::{Lock, Rank};

/// How many markers a queue may put between its pieces of work after memory has passed between it and another queue.
const SEPARATIONS: u32 = 1024;
/// How long a new blocking copy lets work go first that an earlier copy has held up.
const COURTESY: Duration = Duration::from_millis(1);

/// Memory on a device or on the host. All slices and aliases of it share this.
pub struct Allocation {
    pub id: u64,
    pub(super) state: Lock<State>,
    /// The number of threads that a claim has turned away, and that have not got their turn yet.
    held_up: AtomicUsize,
}

#[derive(Default)]
pub(super) struct State {
    pub history: History,
    /// A blocking copy runs outside all queues, so it claims its range while it waits and copies.
    claims: Vec<(Range, Arc<dyn Claimant>)>,
    /// The last of the program's queues to use the memory, and whether that queue has written it since it took over.
    last_user: Option<(Arc<Timeline>, bool)>,
    write_count: u64,
}

/// A blocking copy that has claimed a range.
pub trait Claimant: Send + Sync {
    /// Ends the claim without waiting for any kernel, since later work needs the range. The caller holds no lock.
    fn make_way(&self);
}

/// The way to an allocation for one array, image or buffer. Once it is closed, no work that names it is accepted.
pub struct View {
    pub allocation: Arc<Allocation>,
    /// The view's first byte in the allocation.
    pub origin: usize,
    /// It is set while the allocation is locked, so work either is in the history by then or is refused.
    is_closed: AtomicBool,
}

/// A range of a view that work reads, or may write.
#[derive(Clone)]
pub struct Access {
    pub view: Arc<View>,
    /// Within the allocation.
    pub(super) range: Range,
}

/// Counts a thread as held up by a claim, until this is dropped.
pub(super) struct HeldUp(Arc<Allocation>);

impl Allocation {
    pub fn new() -> Arc<Self> {
        let id = unique_id();
        Arc::new(Self { id, state: Lock::new(Rank::Allocation(id), State::default()), held_up: AtomicUsize::new(0) })
    }

    /// All pending work on this memory.
    pub fn pending(&self) -> Places {
        self.state.lock().history.conflicts(Range::WRITE_ALL).cloned().collect()
    }

    /// Orders all later work on this memory after these places, such as the work of the array that had it before.
    pub fn inherit(&self, places: &Places) {
        let entries = places.iter().filter(|place| !place.is_done()).map(|place| (Range::WRITE_ALL, place.clone()));
        self.state.lock().history.0.extend(entries);
    }

    pub fn last_user(&self) -> Option<Arc<Timeline>> {
        self.state.lock().last_user.as_ref().map(|(timeline, _)| Arc::clone(timeline))
    }

    /// Counts the work and the blocking copies that have taken a place to write this memory.
    pub fn write_count(&self) -> u64 {
        self.state.lock().write_count
    }

    pub fn is_claimed_by(&self, claimant: &dyn Claimant) -> bool {
        self.state.lock().claims.iter().any(|claim| std::ptr::addr_eq(Arc::as_ptr(&claim.1), claimant))
    }

    pub fn end_claim(&self, claimant: &dyn Claimant) {
        let is_ended = |claim: &mut (Range, Arc<dyn Claimant>)| std::ptr::addr_eq(Arc::as_ptr(&claim.1), claimant);
        let ended = self.state.lock().claims.extract_if(.., is_ended).next();
        drop(ended);
    }
}

impl State {
    #[inline]
    pub fn claimant_of(&self, range: Range) -> Option<Arc<dyn Claimant>> {
        self.claims.iter().find(|(claimed, _)| claimed.conflicts(range)).map(|(_, claimant)| Arc::clone(claimant))
    }

    #[inline]
    pub fn record(&mut self, range: Range, timeline: &Arc<Timeline>, ticket: Ticket) {
        self.history.record(range, timeline, ticket);
        self.write_count += u64::from(range.write);
        match &mut self.last_user {
            Some((user, has_written)) if Arc::ptr_eq(user, timeline) => *has_written |= range.write,
            _ if timeline.role == Role::User => self.change_user(timeline, range.write),
            _ => {}
        }
    }

    /// Queues that hand results to each other will probably do so again. Queues that only read the same memory, such as
    /// a model's weights, never wait for each other and pay nothing.
    fn change_user(&mut self, timeline: &Arc<Timeline>, writes: bool) {
        if let Some((last, has_written)) = self.last_user.replace((Arc::clone(timeline), writes))
            && (has_written || writes)
        {
            [&last, timeline].iter().for_each(|user| user.separations.store(SEPARATIONS, Ordering::Relaxed));
        }
    }
}

impl View {
    pub fn new(allocation: Arc<Allocation>, origin: usize) -> Arc<Self> {
        Arc::new(Self { allocation, origin, is_closed: AtomicBool::new(false) })
    }

    pub fn close(&self) {
        let _locked = self.allocation.state.lock();
        self.is_closed.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// `extent` is the start and the end of the range within this view.
    #[inline]
    pub fn access(self: &Arc<Self>, extent: (usize, usize), write: bool) -> Access {
        let range = Range { start: self.origin + extent.0, end: self.origin + extent.1, write };
        Access { view: Arc::clone(self), range }
    }
}

impl Access {
    #[inline]
    pub fn allocation(&self) -> &Arc<Allocation> {
        &self.view.allocation
    }

    /// What tells this access from others, in a form that can be sorted.
    pub fn key(&self) -> impl Ord + use<> {
        (self.allocation().id, Arc::as_ptr(&self.view), self.range)
    }

    pub fn writes(&self) -> bool {
        self.range.write
    }

    pub fn conflicts(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.allocation(), other.allocation()) && self.range.conflicts(other.range)
    }

    /// The pending work that this access must follow.
    pub fn places_before(&self) -> Places {
        self.allocation().state.lock().history.conflicts(self.range).cloned().collect()
    }

    /// Gives a blocking copy its place in the order, and returns the work that it must follow. Until the claim ends, all
    /// conflicting work first has the claimant make way.
    ///
    /// The claimant must get an event for each of these places before it copies. A repeated launch joins the open batch of
    /// its queue without a look at any claim, and only a marker stops that.
    pub fn claim(&self, claimant: Arc<dyn Claimant>) -> Places {
        let allocation = self.allocation();
        if allocation.held_up.load(Ordering::Relaxed) > 0 {
            let start = Instant::now();
            while allocation.held_up.load(Ordering::Relaxed) > 0 && start.elapsed() < COURTESY {
                thread::yield_now();
            }
        }
        let mut _held_up = None;
        loop {
            let mut state = allocation.state.lock();
            let Some(earlier) = state.claimant_of(self.range) else {
                state.claims.push((self.range, claimant));
                state.write_count += u64::from(self.range.write);
                return state.history.conflicts(self.range).cloned().collect();
            };
            drop(state);
            _held_up = Some(HeldUp::by(allocation));
            earlier.make_way();
        }
    }
}

impl HeldUp {
    pub fn by(allocation: &Arc<Allocation>) -> Self {
        allocation.held_up.fetch_add(1, Ordering::Relaxed);
        Self(Arc::clone(allocation))
    }
}

impl Drop for HeldUp {
    fn drop(&mut self) {
        self.0.held_up.fetch_sub(1, Ordering::Relaxed);
    }
}
