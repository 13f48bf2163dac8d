//! Pairs a launch's arguments with the kernel's parameters.
//!
//! What can be decided from types alone is decided once, in a table, and all wording is left to `problem`.

use std::sync::Arc;

use super::Argument;
use super::argument::{Sort, TAGS};
use super::objects::{self, Object};
use super::problem::{Failure, Problem};
use crate::backend::Value;
use crate::memory::DeviceMemory;
use crate::model::{Element, Kind, Limits, Parameter, Space, Span, Type, lanes, scalar_as};
use crate::order::{Access, Timeline};

/// Drivers start each block of local memory at up to this alignment.
const LOCAL_ALIGNMENT: usize = 128;

/// What a parameter does with an argument of some tag. An array's offset and size must be multiples of `mask + 1`.
#[derive(Clone, Copy)]
enum Rule {
    Refuse,
    /// Every value of the Java type is accepted unchanged.
    Scalar {
        size: u8,
    },
    /// The value must be converted, and is refused if it does not fit.
    Convert,
    Array {
        mask: u8,
        write: bool,
    },
    /// An array that must fit the constant memory.
    Constant {
        mask: u8,
    },
    Local {
        mask: u8,
    },
    Record,
    Object,
}

/// The rules of one kernel's parameters.
pub struct Binder {
    slots: Vec<(Kind, [Rule; TAGS])>,
    slice_alignment: usize,
    local_memory: usize,
    constant_memory: usize,
    local_is_dynamic: bool,
}

/// Where a launch finds its arrays.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub device: &'a DeviceMemory,
    /// The queue that the launch is about to enter. A prepared launch has none yet.
    pub queue: Option<&'a Arc<Timeline>>,
}

impl Arrays<'_> {
    #[inline]
    fn find(
        self,
        argument: &Argument,
        index: usize,
        range: (usize, usize),
        write: bool,
    ) -> Result<(Span, Access), Failure> {
        Ok(self.device.keys.reach(argument.value as u64, range, write, self.queue)?.ok_or(Problem::Closed(index))?)
    }
}

/// Checked arguments.
#[derive(Default)]
pub struct Call {
    /// One value for each argument.
    pub values: Vec<Value>,
    pub accesses: Vec<Access>,
    /// For each argument, how many parameters and how many accesses come before its own.
    places: Vec<(usize, usize)>,
    local_bytes: usize,
}

impl Call {
    pub fn clear(&mut self) {
        self.values.clear();
        self.accesses.clear();
        self.places.clear();
        self.local_bytes = 0;
    }
}

impl Binder {
    pub fn new(parameters: &[Parameter], limits: &Limits, slice_alignment: usize) -> Self {
        let slots = parameters.iter().map(|it| (it.kind, std::array::from_fn(|tag| rule(it, tag)))).collect();
        let Limits { local_memory, constant_memory, local_is_dynamic, .. } = *limits;
        Self { slots, slice_alignment, local_memory, constant_memory, local_is_dynamic }
    }

    /// CUDA's dynamic shared memory is no parameter, so it may stand anywhere among the arguments.
    #[inline]
    pub fn is_dynamic(&self, argument: &Argument) -> bool {
        matches!(argument.sort(), Sort::Local | Sort::LocalRecords) && self.local_is_dynamic
    }

    /// Fills an empty call. It does not keep its arrays open: the order refuses it if one is closed meanwhile.
    pub fn bind(&self, arguments: &[Argument], arrays: Arrays<'_>, call: &mut Call) -> Result<(), Failure> {
        let mut slots = self.slots.iter();
        for (index, argument) in arguments.iter().enumerate() {
            call.places.push((self.slots.len() - slots.len(), call.accesses.len()));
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
                    self.add_array(argument, index, write, arrays, call)?
                }
                rule => self.add_unusual(argument, index, *kind, rule, arrays, call)?,
            }
        }
        if slots.len() == 0 { Ok(()) } else { Err(Problem::Count.into()) }
    }

    /// Checks a scalar that is to replace the argument at `index` of a call, and returns its value if it is accepted.
    #[inline]
    pub fn scalar(&self, call: &Call, index: usize, argument: &Argument) -> Option<Value> {
        let (kind, rules) = self.slots.get(call.places[index].0)?;
        let (bits, size) = match (rules[argument.tag()], *kind) {
            (Rule::Scalar { size }, _) => (argument.value as u64, size.into()),
            (Rule::Convert, Kind::Value(ty)) => scalar_as(argument.element(), argument.value, ty)?,
            _ => return None,
        };
        Some(Value::Scalar { bits, size })
    }

    /// Replaces the array at `index` of a call by another of the same type. Returns false, and changes nothing, if it
    /// is refused.
    #[inline(never)]
    pub fn replace_array(&self, call: &mut Call, index: usize, argument: &Argument, arrays: Arrays<'_>) -> bool {
        let (parameter, access) = call.places[index];
        let Some(Rule::Array { mask, write }) = self.slots.get(parameter).map(|(_, rules)| rules[argument.tag()])
        else {
            return false;
        };
        let found = self.find_array(argument, index, write, arrays);
        let found = found.ok().filter(|_| (argument.offset | argument.bytes) & usize::from(mask) == 0);
        found.map(|found| (call.values[index], call.accesses[access]) = found).is_some()
    }

    /// Checks what the arguments' types alone decide.
    pub fn check_types(&self, arguments: &[Argument]) -> Result<(), Problem> {
        let mut slots = self.slots.iter();
        for (index, argument) in arguments.iter().enumerate().filter(|(_, argument)| !self.is_dynamic(argument)) {
            let passes = match slots.next().map(|(kind, rules)| (rules[argument.tag()], *kind)).ok_or(Problem::Count)? {
                (Rule::Convert, Kind::Value(ty)) => scalar_as(argument.element(), 0, ty).is_some(),
                (rule, _) => !matches!(rule, Rule::Refuse),
            };
            passes.then_some(()).ok_or(Problem::Mismatch(index))?;
        }
        match arguments.iter().filter(|argument| self.is_dynamic(argument)).count() {
            _ if slots.len() > 0 => Err(Problem::Count),
            0 | 1 => Ok(()),
            _ => Err(Problem::SecondDynamic),
        }
    }

    fn add_array(
        &self,
        argument: &Argument,
        index: usize,
        write: bool,
        arrays: Arrays<'_>,
        call: &mut Call,
    ) -> Result<(), Failure> {
        let (value, access) = self.find_array(argument, index, write, arrays)?;
        call.values.push(value);
        call.accesses.push(access);
        Ok(())
    }

    #[inline]
    fn find_array(
        &self,
        argument: &Argument,
        index: usize,
        write: bool,
        arrays: Arrays<'_>,
    ) -> Result<(Value, Access), Failure> {
        let (span, access) = arrays.find(argument, index, (argument.offset, argument.bytes), write)?;
        if span.offset != 0 && span.bytes != 0 && !span.offset.is_multiple_of(self.slice_alignment) {
            return Err(Problem::Misplaced(index).into());
        }
        Ok((Value::Array(span), access))
    }

    #[inline(never)]
    fn add_unusual(
        &self,
        argument: &Argument,
        index: usize,
        kind: Kind,
        rule: Rule,
        arrays: Arrays<'_>,
        call: &mut Call,
    ) -> Result<(), Failure> {
        let is_whole = |mask| (argument.offset | argument.bytes) & usize::from(mask) == 0;
        match (rule, kind) {
            (Rule::Convert, Kind::Value(ty)) => {
                let (bits, size) = scalar_as(argument.element(), argument.value, ty).ok_or(Problem::Mismatch(index))?;
                call.values.push(Value::Scalar { bits, size });
            }
            (Rule::Record, _) => {
                call.values.push(Value::Bytes { address: argument.value as usize, size: argument.bytes })
            }
            (Rule::Object, _) => {
                if argument.object() != Object::Sampler {
                    let write = objects::check_image(argument, index, kind)?;
                    call.accesses.push(arrays.find(argument, index, (0, 1), write)?.1);
                }
                call.values.push(Value::Handle(argument.offset as u64));
            }
            (Rule::Constant { .. }, _) if argument.bytes > self.constant_memory => {
                return Err(Problem::ConstantMemory { index, most: self.constant_memory }.into());
            }
            (Rule::Constant { mask }, _) if is_whole(mask) => self.add_array(argument, index, false, arrays, call)?,
            (Rule::Local { mask }, _) if is_whole(mask) => self.add_local(argument.bytes, call)?,
            (Rule::Array { mask, .. } | Rule::Constant { mask } | Rule::Local { mask }, _) => {
                return Err(
                    Problem::Uneven { index, lanes: (usize::from(mask) + 1) / argument.element().size() }.into()
                );
            }
            _ => return Err(Problem::Mismatch(index).into()),
        }
        Ok(())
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

fn rule(parameter: &Parameter, tag: usize) -> Rule {
    let (kind, sort, element) = (parameter.kind, Sort::of(tag), Element::of(tag));
    let array = |mask, read_only: bool| match parameter.space {
        Space::Constant => Rule::Constant { mask },
        _ => Rule::Array { mask, write: !read_only },
    };
    let mask = |pointee| lanes(element, pointee).map(|lanes| (lanes * element.size() - 1) as u8);
    let rule = match (sort, kind) {
        (Sort::Scalar, Kind::Value(ty)) => {
            let unchanged = |value| scalar_as(element, value, ty).filter(|(bits, _)| *bits == value as u64);
            let [least, greatest] = element.extremes().map(unchanged);
            Some(least.and(greatest).map_or(Rule::Convert, |(_, size)| Rule::Scalar { size: size as u8 }))
        }
        (Sort::Array, Kind::Pointer { to, read_only }) => mask(to).map(|mask| array(mask, read_only)),
        (Sort::Records, Kind::Pointer { read_only, .. }) => Some(array(0, read_only)),
        (Sort::Record, Kind::Value(_)) => Some(Rule::Record),
        (Sort::LocalRecords, Kind::Local(_)) => Some(Rule::Local { mask: 0 }),
        (Sort::Object, _) => Object::of(tag).passes_for(kind).then_some(Rule::Object),
        // A binary does not tell a pointer from a 64-bit integer.
        (Sort::Array | Sort::Records, Kind::Value(Type::Bits { size: 8, .. })) => {
            Some(Rule::Array { mask: 0, write: true })
        }
        // Nothing on the host reads local memory, so plain bytes pass for any type.
        (Sort::Local, Kind::Local(_)) if element == Element::Byte => Some(Rule::Local { mask: 0 }),
        (Sort::Local, Kind::Local(to)) => mask(to).map(|mask| Rule::Local { mask }),
        _ => None,
    };
    rule.unwrap_or(Rule::Refuse)
}
