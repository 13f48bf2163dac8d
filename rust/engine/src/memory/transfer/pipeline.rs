//! A transfer through the ring, in which the host's copies and the device's overlap.
//!
//! Only the calling thread calls the driver, on one stream. With a stream for each thread, every copy would cost the
//! device about 10 us, so pieces would have to be large, and the first and last of them would overlap nothing.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::patience::{Patience, SPIN};
use super::pieces::Pieces;
use super::plan::Plan;
use super::ring::{BLOCK, Lease, Ring};
use super::trial::Trial;
use super::{HostBytes, copy, workers};
use crate::backend::{Backend, Fence};
use crate::model::{Direction, Result, Span};
use crate::system::tripwire::{self, Place};

/// How much of the ring one transfer takes. A device is slow to reach memory that a core still has in its own cache, so
/// this is more than the caches of all the copying threads together.
const UPLOAD_ROOM: usize = 32 << 20;
const DOWNLOAD_ROOM: usize = 64 << 20;
/// How many of the device's copies may be in flight. More would only keep later pieces from joining a longer run.
const IN_FLIGHT: usize = 3;
const SHORTEST_RUN: usize = 128 << 10;

pub fn run(ring: &Ring, direction: Direction, span: Span, host: &dyn HostBytes) -> Result<()> {
    let room = if direction == Direction::Upload { UPLOAD_ROOM } else { DOWNLOAD_ROOM };
    let lease = ring.lease(span.bytes.min(room))?;
    let mut plan = Plan::staged(direction, span.bytes, workers::most_threads()).suited_to(host, direction);
    let trial = if direction == Direction::Upload && !host.is_file() {
        ring.trials.begin(span.bytes, &mut plan.stores)
    } else {
        None
    };
    let pipeline = Pipeline {
        direction,
        span,
        host,
        pieces: Pieces::new(span.bytes, plan.piece),
        copied: (0..span.bytes.div_ceil(plan.piece)).map(|_| AtomicBool::new(false)).collect(),
        open: AtomicUsize::new(if direction == Direction::Upload { lease.bytes() } else { 0 }),
        stopped: AtomicBool::new(false),
        lease,
        plan,
    };
    let (drive, help) =
        (|| pipeline.or_stop(|| pipeline.drive(&*ring.backend)), || pipeline.or_stop(|| pipeline.help()));
    // After a failure too, the buffer and the blocks are free only once nothing is in flight.
    workers::share(pipeline.plan.threads, drive, help).inspect_err(|_| pipeline.lease.drain())?;
    trial.into_iter().for_each(Trial::end);
    Ok(())
}

/// A byte of the transfer passes through the lease at its offset modulo the lease's size.
struct Pipeline<'a> {
    direction: Direction,
    span: Span,
    host: &'a dyn HostBytes,
    lease: Lease<'a>,
    plan: Plan,
    pieces: Pieces,
    /// For each piece, whether the host's copy of it is done.
    copied: Vec<AtomicBool>,
    /// Up to here the host may copy: the device has emptied the ring for it, or filled it.
    open: AtomicUsize,
    stopped: AtomicBool,
}

impl Pipeline<'_> {
    /// Starts the device's copies as their pieces become ready, and copies pieces on the host in between.
    fn drive(&self, backend: &dyn Backend) -> Result<()> {
        let (total, room) = (self.span.bytes, self.lease.bytes());
        let (mut copied, mut sent, mut patience) = (0, 0, Patience::default());
        let mut in_flight = VecDeque::<(Fence, usize)>::new();
        while (copied < total || sent < total) && !self.stopped.load(Ordering::Relaxed) {
            while copied < total && self.copied[copied / self.plan.piece].load(Ordering::Acquire) {
                copied = total.min(copied + self.plan.piece);
            }
            let ready = if self.direction == Direction::Upload { copied } else { total.min(copied + room) };
            if let Some(end) = self.next_run(sent, ready, in_flight.len()) {
                let (part, address) = (self.span.part(sent, end - sent), self.lease.address(sent));
                // SAFETY: a run lies within one block, and the lease is kept until its stream is empty.
                let fence =
                    unsafe { backend.start_marked_copy(self.lease.stream(), self.direction, part, address, false) }?;
                in_flight.push_back((fence, end));
                sent = end;
            } else if let Some((fence, end)) = in_flight.front()
                && backend.is_passed(fence)?
            {
                self.open.store(if self.direction == Direction::Upload { end + room } else { *end }, Ordering::Release);
                in_flight.pop_front();
            } else if !self.copy_piece()? {
                patience.wait(thread::yield_now);
                continue;
            }
            patience = Patience::default();
        }
        in_flight.iter().try_for_each(|(fence, _)| backend.wait(fence))
    }

    /// Where the device's next copy should end, if one should start now.
    fn next_run(&self, sent: usize, ready: usize, in_flight: usize) -> Option<usize> {
        let total = self.span.bytes;
        let mut longest = total.min((sent / BLOCK + 1) * BLOCK);
        if self.direction == Direction::Download {
            // The host can copy nothing before the first run has landed, and nothing overlaps its copy of the last.
            let run = (sent / 2).min((total - sent) / 3).max(SHORTEST_RUN).next_multiple_of(self.plan.piece);
            longest = longest.min(sent + run);
        }
        let end = longest.min(ready);
        let is_due = if end == longest { in_flight < IN_FLIGHT } else { in_flight < 2 && end - sent >= SHORTEST_RUN };
        (end > sent && is_due).then_some(end)
    }

    fn help(&self) -> Result<()> {
        let mut patience = Patience::default();
        while self.pieces.remain() && !self.stopped.load(Ordering::Relaxed) {
            if self.copy_piece()? {
                patience = Patience::default();
            } else {
                // The bus is what limits the transfer, and the ring covers the time that waking takes.
                patience.wait(|| thread::sleep(SPIN));
            }
        }
        Ok(())
    }

    /// Copies the next piece on the host, and returns false if none is ready.
    fn copy_piece(&self) -> Result<bool> {
        let Some(piece) = self.pieces.take(self.open.load(Ordering::Acquire)) else { return Ok(false) };
        tripwire::pass(Place::Piece);
        let address = self.lease.address(piece.start);
        // SAFETY: the piece lies within the host's bytes and within one block, where nothing else is using it.
        unsafe { self.host.copy(self.direction, piece.start, address, piece.len(), self.plan.stores) }?;
        if self.plan.demotes {
            // SAFETY: the piece is still this thread's.
            unsafe { copy::demote(address, piece.len()) };
        }
        self.copied[piece.start / self.plan.piece].store(true, Ordering::Release);
        Ok(true)
    }

    /// A thread that fails or panics stops the others, which would wait for its piece for ever.
    fn or_stop(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        struct Stop<'a>(&'a AtomicBool);
        impl Drop for Stop<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let stop = Stop(&self.stopped);
        work().map(|()| std::mem::forget(stop))
    }
}
