//! Passes the slices that OpenCL cannot pass, since a sub-buffer must start at a multiple of the device's alignment.
//!
//! Such a slice is copied to the start of a scratch array before the launch, and back afterwards if the kernel may write it.
//! Arguments that overlap share one copy, so that the kernel still sees them as the same memory.

use super::problem::{Failure, Problem};
use super::{Arrays, Binder, Call};
use crate::backend::Value;
use crate::model::Span;
use crate::order::Access;

/// An argument that is an array.
struct Slice {
    index: usize,
    span: Span,
    access: Access,
}

impl Slice {
    /// Whether a write through one of the two could show through the other.
    fn shares_with(&self, other: &Self) -> bool {
        let (own, theirs) = (self.span, other.span);
        let overlaps = own.offset < theirs.offset + theirs.bytes && theirs.offset < own.offset + own.bytes;
        self.access.conflicts(&other.access) && (overlaps || own.buffer.serial != theirs.buffer.serial)
    }
}

#[cold]
pub fn realign(binder: &Binder, arrays: Arrays<'_>, call: &mut Call) -> Result<(), Failure> {
    let slice = |(index, value): (usize, &Value)| match *value {
        Value::Array(span) if span.bytes > 0 => {
            Some(Slice { index, span, access: call.accesses[call.places[index].1].clone() })
        }
        _ => None,
    };
    let mut left: Vec<Slice> = call.values.iter().enumerate().filter_map(slice).collect();
    while let Some(first) = left.iter().position(|slice| binder.is_misaligned(&slice.span)) {
        let mut group = vec![left.remove(first)];
        while let Some(next) = left.iter().position(|slice| group.iter().any(|known| known.shares_with(slice))) {
            group.push(left.remove(next));
        }
        detour(arrays, &group, call)?;
    }
    Ok(())
}

fn detour(arrays: Arrays<'_>, group: &[Slice], call: &mut Call) -> Result<(), Failure> {
    let (device, buffer) = (&arrays.program.device, group[0].span.buffer);
    let start = group.iter().map(|slice| slice.span.offset).fold(usize::MAX, usize::min);
    let bytes = group.iter().map(|slice| slice.span.offset + slice.span.bytes).fold(0, usize::max) - start;
    let fits = |Slice { span, .. }: &&Slice| {
        let distance = span.offset.abs_diff(group[0].span.offset);
        span.buffer.serial == buffer.serial && distance.is_multiple_of(device.info.slice_alignment)
    };
    if let Some(other) = group.iter().find(|slice| !fits(slice)) {
        return Err(Problem::Overlap(group[0].index, other.index).into());
    }
    let scratch = device.allocate(bytes, false)?.ok_or_else(|| device.does_not_fit(bytes))?;
    let (whole, access) = scratch.whole().reach(true, arrays.queue)?;
    call.detours.before.push((Span::new(buffer, start, bytes), whole));
    for Slice { index, span, access } in group {
        let moved = Span::new(whole.buffer, span.offset - start, span.bytes);
        call.values[*index] = Value::Array(moved);
        call.detours.after.extend(access.writes().then_some((moved, *span)));
    }
    call.accesses.push(access);
    call.scratch.push(scratch);
    Ok(())
}
