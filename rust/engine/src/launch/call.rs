//! Pairs a launch's arguments with the kernel's parameters.
//!
//! A driver's launch pushes this code out of the processor's caches each time, so its cost is its size. What can be
//! decided from types alone is therefore decided once, in a table, and all wording is left to `problem`.

use smallvec::SmallVec;

use super::argument::{Sort, TAGS};
use super::problem::Problem;
use super::{Argument, Element, Limits, rules};
use crate::backend::Value;
use crate::order::{Access, Order};
use crate::signature::{Kind, Parameter, Type};

/// Drivers start each block of local memory at up to this alignment.
const LOCAL_ALIGNMENT: usize = 128;

/// What a parameter does with an argument of some sort and element. An offset and a size have no bit of `mask`.
#[derive(Clone, Copy)]
enum Rule {
    Refuse,
    /// Every value passes as it is.
    Scalar {
        size: u8,
    },
    /// It depends on the value.
    Convert,
    Array {
        mask: u8,
        write: bool,
    },
    Local {
        mask: u8,
    },
}

/// The rules of one kernel's parameters.
pub struct Binder {
    slots: Vec<(Kind, [Rule; TAGS])>,
    slice_alignment: usize,
    local_memory: usize,
    local_is_dynamic: bool,
}

/// Checked arguments.
#[derive(Default)]
pub struct Call {
    pub values: SmallVec<[Value; 8]>,
    pub accesses: SmallVec<[Access; 8]>,
    local_bytes: usize,
}

impl Binder {
    pub fn new(parameters: &[Parameter], limits: &Limits, slice_alignment: usize) -> Self {
        let slot =
            |it: &Parameter| (it.kind, std::array::from_fn(|tag| rule(it.kind, Sort::of(tag), Element::of(tag))));
        let Limits { local_memory, local_is_dynamic, .. } = *limits;
        Self { slots: parameters.iter().map(slot).collect(), slice_alignment, local_memory, local_is_dynamic }
    }

    /// CUDA's dynamic shared memory is no parameter, so it may stand anywhere among the arguments.
    #[inline]
    pub fn is_dynamic(&self, argument: &Argument) -> bool {
        argument.sort() == Sort::Local && self.local_is_dynamic
    }

    /// Fills an empty call. The arrays are looked up in the order, whose lock keeps them from being freed.
    #[inline]
    pub fn bind(&self, arguments: &[Argument], order: &Order, call: &mut Call) -> Result<(), Problem> {
        let mut slots = self.slots.iter();
        for (index, argument) in arguments.iter().enumerate() {
            if self.is_dynamic(argument) {
                self.add_local(argument.bytes, call)?;
                continue;
            }
            let (kind, rules) = slots.next().ok_or(Problem::Count)?;
            match rules[argument.tag()] {
                Rule::Scalar { size } => {
                    call.values.push(Value::Scalar { bits: argument.value as u64, size: size.into() })
                }
                Rule::Array { mask, write } if (argument.offset | argument.bytes) & usize::from(mask) == 0 => {
                    let (array, span) = order
                        .find(argument.value as u64, argument.offset, argument.bytes)
                        .ok_or(Problem::Closed(index))?;
                    if span.offset != 0 && span.bytes != 0 && !span.offset.is_multiple_of(self.slice_alignment) {
                        return Err(Problem::Misplaced(index));
                    }
                    call.accesses.push(Access { array, start: span.offset, end: span.offset + span.bytes, write });
                    call.values.push(Value::Array(span));
                }
                rule => self.add_unusual(argument, index, *kind, rule, call)?,
            }
        }
        if slots.len() == 0 { Ok(()) } else { Err(Problem::Count) }
    }

    #[inline(never)]
    fn add_unusual(
        &self,
        argument: &Argument,
        index: usize,
        kind: Kind,
        rule: Rule,
        call: &mut Call,
    ) -> Result<(), Problem> {
        match (rule, kind) {
            (Rule::Convert, Kind::Value(ty)) => {
                let (bits, size) =
                    rules::scalar(argument.element(), argument.value, ty).ok_or(Problem::Mismatch(index))?;
                call.values.push(Value::Scalar { bits, size });
                Ok(())
            }
            (Rule::Local { mask }, _) if argument.bytes & usize::from(mask) == 0 => {
                self.add_local(argument.bytes, call)
            }
            (Rule::Array { mask, .. } | Rule::Local { mask }, _) => {
                Err(Problem::Uneven { index, lanes: (usize::from(mask) + 1) / argument.element().size() })
            }
            _ => Err(Problem::Mismatch(index)),
        }
    }

    #[inline(never)]
    fn add_local(&self, bytes: usize, call: &mut Call) -> Result<(), Problem> {
        if self.local_is_dynamic && call.values.iter().any(|value| matches!(value, Value::Local(_))) {
            return Err(Problem::SecondDynamic);
        }
        call.local_bytes = call.local_bytes.next_multiple_of(LOCAL_ALIGNMENT).saturating_add(bytes);
        call.values.push(Value::Local(bytes));
        let (wanted, most) = (call.local_bytes, self.local_memory);
        if wanted <= most { Ok(()) } else { Err(Problem::LocalMemory { wanted, most }) }
    }
}

fn rule(kind: Kind, sort: Sort, element: Element) -> Rule {
    let mask = |pointee| rules::lanes(element, pointee).map(|lanes| (lanes * element.size() - 1) as u8);
    let rule = match (sort, kind) {
        (Sort::Scalar, Kind::Value(ty)) => {
            let unchanged = |value| rules::scalar(element, value, ty).filter(|(bits, _)| *bits == value as u64);
            let [least, greatest] = element.extremes().map(unchanged);
            Some(least.and(greatest).map_or(Rule::Convert, |(_, size)| Rule::Scalar { size: size as u8 }))
        }
        (Sort::Array, Kind::Pointer { to, read_only }) => mask(to).map(|mask| Rule::Array { mask, write: !read_only }),
        // A binary does not tell a pointer from a 64-bit integer.
        (Sort::Array, Kind::Value(Type::Bits { size: 8, .. })) => Some(Rule::Array { mask: 0, write: true }),
        // Nothing on the host reads local memory, so plain bytes pass for any type.
        (Sort::Local, Kind::Local(_)) if element == Element::Byte => Some(Rule::Local { mask: 0 }),
        (Sort::Local, Kind::Local(to)) => mask(to).map(|mask| Rule::Local { mask }),
        _ => None,
    };
    rule.unwrap_or(Rule::Refuse)
}
