//! A blocking copy between two devices that cannot reach each other's memory.
//!
//! It claims its range in both arrays, waits for the earlier work on them, and then copies through pinned memory. So no other
//! work sees a part of it. If other work needs a range while the copy is still waiting, the copy lets that go first and claims
//! anew. Its caller has not returned by then, so that order is as good as the other.

use std::mem;
use std::sync::Arc;

use super::plan::Plan;
use super::ring::{BLOCK, Lease};
use super::{HostBytes, NativeBytes, route, workers};
use crate::memory::storage::Storage;
use crate::memory::{DeviceMemory, Region};
use crate::model::{Direction, Result, Span};
use crate::order::{Access, Claimant, Event, Places};
use crate::system::{Lock, Rank};

const PIECE: usize = BLOCK / 2;
/// After letting other work go first this often, the copy has that work wait instead, so that it is made in the end.
const MOST_RETREATS: u32 = 3;

pub struct Crossing {
    /// The source and the target.
    sides: [Side; 2],
    state: Lock<State>,
}

struct Side {
    storage: Arc<Storage>,
    span: Span,
    access: Access,
}

struct State {
    stage: Stage,
    retreats: u32,
}

enum Stage {
    Unplaced,
    /// The caller is claiming the ranges, one after the other.
    Claiming,
    /// The events are those of the earlier work.
    Claimed(Vec<Event>),
    Ended(Result<()>),
}

impl Crossing {
    pub fn new(source: &Region<'_>, target: &Region<'_>) -> Result<Arc<Self>> {
        let side = |region: &Region<'_>, write| -> Result<Side> {
            region.device().order.check_open()?;
            region.device().janitor.note_use();
            let (span, access) = region.reach(write, None)?;
            Ok(Side { storage: Arc::clone(region.storage()), span, access })
        };
        let state = Lock::new(Rank::Transfer, State { stage: Stage::Unplaced, retreats: 0 });
        Ok(Arc::new(Self { sides: [side(source, false)?, side(target, true)?], state }))
    }

    /// Takes the copy as far as it can go, and returns the event that it then waits for.
    pub fn advance(self: &Arc<Self>) -> Result<Option<Event>> {
        let mut state = self.state.lock();
        loop {
            match &mut state.stage {
                Stage::Unplaced | Stage::Claiming => {
                    // Claiming may have another copy make way, which takes that copy's lock.
                    state.stage = Stage::Claiming;
                    drop(state);
                    let places = self.claim_both();
                    state = self.state.lock();
                    match state.stage {
                        Stage::Claiming => state.stage = Stage::Claimed(places.events()?),
                        _ => self.leave(&mut state, Stage::Unplaced),
                    }
                }
                Stage::Claimed(events) => match Event::first_pending(events, Event::wait_briefly)? {
                    None => self.leave(&mut state, Stage::Ended(self.copy())),
                    pending => return Ok(pending),
                },
                Stage::Ended(outcome) => return mem::replace(outcome, Ok(())).map(|()| None),
            }
        }
    }

    /// Returns true if nothing has been copied.
    pub fn cancel(&self) -> Result<bool> {
        let mut state = self.state.lock();
        if let Stage::Ended(outcome) = &mut state.stage {
            return mem::replace(outcome, Ok(())).map(|()| false);
        }
        self.leave(&mut state, Stage::Unplaced);
        Ok(true)
    }

    /// All copies claim in the same order, so two of them do not keep taking one range each.
    fn claim_both(self: &Arc<Self>) -> Places {
        let mut accesses = self.sides.each_ref().map(|side| &side.access);
        accesses.sort_by_key(|access| access.allocation().id);
        let places = accesses.map(|access| access.claim(Arc::clone(self) as _));
        places.iter().flat_map(Places::iter).cloned().collect()
    }

    fn leave(&self, state: &mut State, next: Stage) {
        state.stage = next;
        self.sides.iter().for_each(|side| side.access.allocation().end_claim(self));
    }

    fn copy(&self) -> Result<()> {
        let [(source, from), (target, to)] = self.sides.each_ref().map(|side| (&*side.storage.device, side.span));
        let in_host_memory = |device: &DeviceMemory, span: Span| {
            // SAFETY: the span is claimed, so nothing else uses it during the copy.
            device.backend.mapper()?.address_of(span).map(|it| unsafe { NativeBytes::new(it, span.bytes, false) })
        };
        let copy = || match (in_host_memory(source, from), in_host_memory(target, to)) {
            (Some(host), _) => route::run(&target.ring, Direction::Upload, to, &host),
            (_, Some(host)) => route::run(&source.ring, Direction::Download, from, &host),
            _ => through_both_rings(source, from, target, to),
        };
        source.order.time_on_host(BETWEEN_DEVICES, || target.order.time_on_host(BETWEEN_DEVICES, copy))
    }
}

/// What a profile calls such a copy.
pub const BETWEEN_DEVICES: &str = "copy between devices";

impl Claimant for Crossing {
    fn make_way(&self) {
        let mut state = self.state.lock();
        if !self.sides.iter().any(|side| side.access.allocation().is_claimed_by(self)) {
            return;
        }
        let must_wait = state.retreats >= MOST_RETREATS;
        let is_over = |event: &Event| if must_wait { event.wait().map(|()| true) } else { event.wait_briefly() };
        let next = match &state.stage {
            Stage::Claimed(events) => match Event::first_pending(events, is_over) {
                Ok(Some(_)) => Stage::Unplaced,
                outcome => Stage::Ended(outcome.and_then(|_| self.copy())),
            },
            _ => Stage::Unplaced,
        };
        state.retreats += 1;
        self.leave(&mut state, next);
    }
}

/// Each device copies at full speed only with memory that it has pinned itself. So while one piece comes down from the source,
/// the host copies the piece before it, and the one before that goes up to the target.
fn through_both_rings(source: &DeviceMemory, from: Span, target: &DeviceMemory, to: Span) -> Result<()> {
    // A lease can wait for another to end, so all copies take their two in the same order.
    let bytes = from.bytes.min(BLOCK);
    let (down, up) = if source.order.id < target.order.id {
        (source.ring.lease(bytes)?, target.ring.lease(bytes)?)
    } else {
        let up = target.ring.lease(bytes)?;
        (source.ring.lease(bytes)?, up)
    };
    let start = |device: &DeviceMemory, lease: &Lease<'_>, direction, whole: Span, at: usize| {
        let part = whole.part(at, PIECE.min(whole.bytes - at));
        // SAFETY: a piece lies within one block, and the lease is kept until its stream is empty.
        unsafe { device.backend.start_marked_copy(lease.stream(), direction, part, lease.address(at), false) }
    };
    let pipeline = || {
        let (mut landing, mut leaving) = (start(source, &down, Direction::Download, from, 0)?, [None, None]);
        for at in (0..from.bytes).step_by(PIECE) {
            source.backend.wait(&landing)?;
            if at + PIECE < from.bytes {
                landing = start(source, &down, Direction::Download, from, at + PIECE)?;
            }
            let half = &mut leaving[at / PIECE % 2];
            half.iter().try_for_each(|fence| target.backend.wait(fence))?;
            // SAFETY: neither device is using these halves of the two blocks.
            unsafe {
                let piece = NativeBytes::new(down.address(at), PIECE.min(from.bytes - at), false);
                let plan = Plan::staged(Direction::Upload, piece.size(), workers::most_threads());
                route::copy_by_plan(plan, Direction::Upload, &piece, up.address(at))?;
            }
            *half = Some(start(target, &up, Direction::Upload, to, at)?);
        }
        leaving.iter().flatten().try_for_each(|fence| target.backend.wait(fence))
    };
    pipeline().inspect_err(|_| [&down, &up].into_iter().for_each(Lease::drain))
}
