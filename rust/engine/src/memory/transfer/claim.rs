//! A blocking copy that runs outside all queues, and claims its range to keep its place in the order.
//!
//! The thread that asked for the copy may be parked for as long as an earlier kernel runs. Later work on the range must
//! neither overtake the copy nor wait for that kernel on the host. So the thread that submits such work makes the copy
//! itself if it can be made now, and else sends it on a detour through a temporary array, which a queue can order.

use std::mem;
use std::sync::Arc;

use super::{HostBytes, route};
use crate::memory::storage::Storage;
use crate::memory::{Array, Region};
use crate::model::{Direction, Result, Span};
use crate::order::{Access, Claimant, Event, Work};
use crate::system::{Lock, Rank};

pub struct Claim {
    storage: Arc<Storage>,
    span: Span,
    access: Access,
    direction: Direction,
    state: Lock<State>,
}

struct State {
    stage: Stage,
    /// It is taken out when the caller has left, so that no other thread touches it afterwards.
    host: Option<Box<dyn HostBytes>>,
}

enum Stage {
    /// The copy has no place. That is so at first, and again if it had to make way and there was no memory for a detour.
    Unplaced,
    /// The range is claimed. The events are those of the earlier work, once the caller has fetched them.
    Claimed(Option<Vec<Event>>),
    /// A download whose bytes will be in this array when the event is complete.
    Saved(Array, Event),
    /// An upload to an exposed array, which is in a queue and must be complete before it returns.
    Finishing(Event),
    Ended(Result<()>),
}

impl Claim {
    pub fn new(region: &Region<'_>, direction: Direction, host: Box<dyn HostBytes>) -> Result<Arc<Self>> {
        let (span, access) = region.reach(direction == Direction::Upload, None)?;
        let state = Lock::new(Rank::Transfer, State { stage: Stage::Unplaced, host: Some(host) });
        Ok(Arc::new(Self { storage: Arc::clone(region.storage()), span, access, direction, state }))
    }

    /// Takes the copy as far as it can go, and returns the event that it then waits for. `is_over` looks at an event.
    pub fn advance(self: &Arc<Self>, is_over: impl Fn(&Event) -> Result<bool>) -> Result<Option<Event>> {
        let mut state = self.state.lock();
        loop {
            let events = match &state.stage {
                Stage::Claimed(Some(events)) => &events[..],
                Stage::Saved(_, event) | Stage::Finishing(event) => std::slice::from_ref(event),
                _ => &[],
            };
            if let Some(event) = Event::first_pending(events, &is_over)? {
                return Ok(Some(event));
            }
            match &state.stage {
                Stage::Unplaced => {
                    // Claiming may have another copy make way, which takes that copy's lock.
                    state.stage = Stage::Claimed(None);
                    drop(state);
                    let places = self.access.claim(Arc::clone(self) as _);
                    state = self.state.lock();
                    if let Stage::Claimed(events) = &mut state.stage {
                        *events = Some(places.events()?);
                    }
                }
                Stage::Claimed(_) => {
                    let outcome = self.copy(&state, self.span);
                    self.leave(&mut state, Stage::Ended(outcome));
                }
                Stage::Saved(array, _) => {
                    state.stage = Stage::Ended(self.copy(&state, array.whole().reach(false, None)?.0))
                }
                Stage::Finishing(_) | Stage::Ended(_) => return take_outcome(&mut state).map(|()| None),
            }
        }
    }

    /// Returns true if nothing has been copied.
    pub fn cancel(&self) -> Result<bool> {
        let mut state = self.state.lock();
        match &state.stage {
            Stage::Finishing(event) => event.wait().map(|()| false),
            Stage::Ended(_) => take_outcome(&mut state).map(|()| false),
            _ => {
                self.leave(&mut state, Stage::Unplaced);
                Ok(true)
            }
        }
    }

    pub fn abandon(&self) {
        let mut state = self.state.lock();
        self.leave(&mut state, Stage::Unplaced);
        state.host = None;
    }

    /// Goes on to a stage that has no claim.
    fn leave(&self, state: &mut State, next: Stage) {
        if matches!(mem::replace(&mut state.stage, next), Stage::Claimed(_)) {
            self.access.allocation().end_claim(self);
        }
    }

    fn copy(&self, state: &State, span: Span) -> Result<()> {
        let host = state.host.as_deref().expect("an abandoned copy has no claim");
        let device = &self.storage.device;
        device.order.time_on_host(self.direction.name(), || route::run(&device.ring, self.direction, span, host))
    }

    fn stage_without_claim(&self, state: &State) -> Result<Stage> {
        if self.access.places_before().wait_briefly()?.is_none() {
            return Ok(Stage::Ended(self.copy(state, self.span)));
        }
        let device = &self.storage.device;
        let Ok(Some(array)) = device.allocate(self.span.bytes, false) else { return Ok(Stage::Unplaced) };
        let is_upload = self.direction == Direction::Upload;
        let (temporary, access) = array.whole().reach(!is_upload, None)?;
        if is_upload {
            if !access.allocation().pending().are_done() {
                return Ok(Stage::Unplaced);
            }
            self.copy(state, temporary)?;
        }
        let (from, to) = if is_upload { (temporary, self.span) } else { (self.span, temporary) };
        let (queue, mut storage) = (device.side_queue()?, self.storage.lock());
        let submission = queue.timeline.submit(Work::of_claimant(&[self.access.clone(), access]))?;
        device.backend.copy(submission.stream(), from, to)?;
        let event = submission.mark(false)?;
        Ok(match self.direction {
            Direction::Download => Stage::Saved(array, event),
            Direction::Upload if storage.is_exposed => Stage::Finishing(event),
            Direction::Upload => {
                storage.hide(event.place);
                Stage::Ended(Ok(()))
            }
        })
    }
}

impl Claimant for Claim {
    /// A failure is the copy's, so it is kept for the thread that asked for the copy.
    fn make_way(&self) {
        let mut state = self.state.lock();
        // Another thread may have ended the claim that the caller has met.
        if self.access.allocation().is_claimed_by(self) {
            let next = self.stage_without_claim(&state).unwrap_or_else(|error| Stage::Ended(Err(error)));
            self.leave(&mut state, next);
        }
    }
}

fn take_outcome(state: &mut State) -> Result<()> {
    match mem::replace(&mut state.stage, Stage::Ended(Ok(()))) {
        Stage::Ended(outcome) => outcome,
        _ => Ok(()),
    }
}
