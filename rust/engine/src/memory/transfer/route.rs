//! Picks the fastest way for one copy between the host and a device. It knows nothing of queues or their order.

use std::ops::Range;

use super::pieces::Pieces;
use super::plan::{Plan, SMALL};
use super::{HostBytes, Ring, Stores, pipeline, workers};
use crate::model::{Direction, Result, Span};

/// Copies a span that no pending work uses.
pub fn run(ring: &Ring, direction: Direction, span: Span, host: &dyn HostBytes) -> Result<()> {
    assert_eq!(span.bytes, host.size());
    let mapper = ring.backend.mapper();
    if let Some(address) = mapper.and_then(|mapper| mapper.address_of(span)) {
        // SAFETY: the span has the host's size, and the caller has waited for the device.
        return unsafe { copy_on_host(direction, host, address) };
    }
    match (host.pinned_address(), mapper) {
        _ if span.bytes == 0 => Ok(()),
        // SAFETY: the host's memory is borrowed for this call.
        (Some(address), _) => unsafe { ring.lease(0)?.copy(direction, span, address) },
        // Mapping and unmapping are two commands, and this is one.
        _ if span.bytes <= SMALL => at_once(ring, direction, span, host),
        (None, Some(mapper)) => {
            // SAFETY: the mapped span has the host's size.
            let mut copy = |address| unsafe { copy_on_host(direction, host, address) };
            mapper.with_mapped(ring.lease(0)?.stream(), direction, span, &mut copy)
        }
        (None, None) => pipeline::run(ring, direction, span, host),
    }
}

fn at_once(ring: &Ring, direction: Direction, span: Span, host: &dyn HostBytes) -> Result<()> {
    let lease = ring.lease(span.bytes)?;
    let plan = if ring.backend.mapper().is_some() {
        Plan::on_host(span.bytes, 1)
    } else {
        Plan::staged(direction, span.bytes, workers::most_threads())
    };
    // SAFETY: the lease has room for the span, and only this transfer uses it.
    unsafe {
        let on_host = || copy_by_plan(plan, direction, host, lease.address(0));
        let on_device = || lease.copy(direction, span, lease.address(0));
        match direction {
            Direction::Upload => on_host().and_then(|()| on_device()),
            Direction::Download => on_device().and_then(|()| on_host()),
        }
    }
}

/// Copies all of `host` to `other` for an upload, and back for a download, on as many threads as pay.
///
/// # Safety
/// `other` is valid for the host's size.
pub unsafe fn copy_on_host(direction: Direction, host: &dyn HostBytes, other: *mut u8) -> Result<()> {
    let plan = Plan::on_host(host.size(), workers::most_threads());
    // SAFETY: by the contract above.
    unsafe { copy_by_plan(plan, direction, host, other) }
}

/// # Safety
/// `other` is valid for the host's size.
pub(super) unsafe fn copy_by_plan(
    plan: Plan,
    direction: Direction,
    host: &dyn HostBytes,
    other: *mut u8,
) -> Result<()> {
    let (plan, other) = (plan.suited_to(host, direction), other as usize);
    // SAFETY: each piece lies within both, and goes to one thread.
    share_pieces(plan, host.size(), |piece, stores| unsafe {
        host.copy(direction, piece.start, (other + piece.start) as *mut u8, piece.len(), stores)
    })
}

/// Splits a copy between two places of the host into pieces, and calls `copy` for each. A large copy uses several threads.
pub fn copy_in_pieces(bytes: usize, copy: impl Fn(Range<usize>, Stores) -> Result<()> + Sync) -> Result<()> {
    share_pieces(Plan::on_host(bytes, workers::most_threads()), bytes, copy)
}

fn share_pieces(plan: Plan, bytes: usize, copy: impl Fn(Range<usize>, Stores) -> Result<()> + Sync) -> Result<()> {
    let pieces = Pieces::new(bytes, plan.piece);
    let copy_pieces = || {
        while let Some(piece) = pieces.take(usize::MAX) {
            copy(piece, plan.stores)?;
        }
        Ok(())
    };
    workers::share(plan.threads, copy_pieces, copy_pieces)
}
