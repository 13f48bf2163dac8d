//! Pairs a launch's arguments with the kernel's parameters. All wording is left to `problem`.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Argument;
use super::argument::Sort;
use super::objects::{self, Object};
use super::problem::{Failure, Problem};
use super::slot::{Rule, Slot, Unit};
use crate::backend::{Detours, Value};
use crate::memory::Array;
use crate::model::{Division, Kind, Limits, Parameter, Space, Span, scalar_as};
use crate::order::{Access, Timeline};
use crate::program::Program;

/// Drivers start each block of local memory at up to this alignment.
const LOCAL_ALIGNMENT: usize = 128;

/// The rules of one kernel's parameters.
pub struct Binder {
    slots: Vec<Slot>,
    /// They are added as lists and records with arrays are first passed.
    inner_slots: Mutex<Vec<Arc<Slot>>>,
    slice_alignment: usize,
    local_memory: usize,
    constant_memory: usize,
    local_is_dynamic: bool,
}

/// Where a launch finds its arrays, and whom it asks about types.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub program: &'a Program,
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
        let found = self.program.device.keys.reach(argument.value as u64, range, write, self.queue)?;
        Ok(found.ok_or(Problem::Closed(index))?)
    }
}

/// Checked arguments.
#[derive(Default)]
pub struct Call {
    /// One value for each argument.
    pub values: Vec<Value>,
    pub accesses: Vec<Access>,
    /// For each argument, how many parameters and how many accesses come before its own.
    pub places: Vec<(usize, usize)>,
    pub local_bytes: usize,
    /// Whether a slice starts where the driver cannot pass it, so that the call must be realigned.
    pub is_misaligned: bool,
    pub detours: Detours,
    /// The arrays that the detours go through.
    pub scratch: Vec<Array>,
}

impl Call {
    pub fn clear(&mut self) {
        self.values.clear();
        self.accesses.clear();
        self.places.clear();
        self.local_bytes = 0;
        if std::mem::take(&mut self.is_misaligned) {
            (self.detours, self.scratch) = Default::default();
        }
    }
}

impl Binder {
    pub fn new(parameters: &[Parameter], limits: &Limits, slice_alignment: usize) -> Self {
        let (slots, inner_slots) = (parameters.iter().cloned().map(Slot::new).collect(), Mutex::default());
        let Limits { local_memory, constant_memory, local_is_dynamic, .. } = *limits;
        Self { slots, inner_slots, slice_alignment, local_memory, constant_memory, local_is_dynamic }
    }

    /// Returns the number of a new inner slot.
    pub fn add_inner_slot(&self, parameter: Parameter) -> usize {
        let mut slots = self.inner_slots.lock();
        slots.push(Arc::new(Slot::new(parameter)));
        slots.len() - 1
    }

    pub fn inner_slot(&self, number: usize) -> Arc<Slot> {
        Arc::clone(&self.inner_slots.lock()[number])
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
            let value = match argument.inner() {
                Some(number) => {
                    self.value(&self.inner_slot(number), argument, index, arrays, call).map(|_| Value::Inner)
                }
                None if self.is_dynamic(argument) => Ok(self.local(argument.bytes, call)?),
                None => self.value(slots.next().ok_or(Problem::Count)?, argument, index, arrays, call),
            }?;
            call.values.push(value);
        }
        if slots.len() == 0 { Ok(()) } else { Err(Problem::Count.into()) }
    }

    /// Checks a scalar that is to replace the argument at `index` of a call, and returns its value if it is accepted.
    #[inline]
    pub fn scalar(&self, call: &Call, index: usize, argument: &Argument) -> Option<Value> {
        scalar(self.slots.get(call.places[index].0)?, argument)
    }

    /// Replaces the array at `index` of a call by another with the same tag. Returns false, and changes nothing, if that
    /// takes more than the usual checks or is refused.
    #[inline(never)]
    pub fn replace_array(&self, call: &mut Call, index: usize, argument: &Argument, arrays: Arrays<'_>) -> bool {
        let (parameter, access) = call.places[index];
        let Some(slot) = self.slots.get(parameter).filter(|_| argument.inner().is_none()) else { return false };
        let Rule::Array { mask } = slot.rules[argument.tag()] else { return false };
        let found = self.array(slot, Unit::of_mask(mask, argument.sort()), argument, index, arrays);
        let Some((span, found)) = found.ok().filter(|(span, _)| !self.is_misaligned(span)) else { return false };
        (call.values[index], call.accesses[access]) = (Value::Array(span), found);
        true
    }

    /// Checks what the arguments' types alone decide.
    pub fn check_types(&self, arguments: &[Argument], program: &Program) -> Result<(), Failure> {
        let mut slots = self.slots.iter();
        for (index, argument) in arguments.iter().enumerate().filter(|(_, argument)| !self.is_dynamic(argument)) {
            let slot = slots.next().ok_or(Problem::Count)?;
            let passes = match (slot.rules[argument.tag()], slot.parameter.kind) {
                (Rule::Convert, Kind::Value(ty)) => scalar_as(argument.element(), 0, ty).is_some(),
                (Rule::Whole, _) => slot.unit_for(program, argument.tag())?.is_some(),
                (rule, _) => !matches!(rule, Rule::Refuse),
            };
            passes.then_some(()).ok_or(Problem::Mismatch(index))?;
        }
        match arguments.iter().filter(|argument| self.is_dynamic(argument)).count() {
            _ if slots.len() > 0 => Err(Problem::Count.into()),
            0 | 1 => Ok(()),
            _ => Err(Problem::SecondDynamic.into()),
        }
    }

    #[inline]
    pub fn is_misaligned(&self, span: &Span) -> bool {
        span.offset != 0 && span.bytes != 0 && !span.offset.is_multiple_of(self.slice_alignment)
    }

    /// Checks one argument, and adds its access to the call.
    fn value(
        &self,
        slot: &Slot,
        argument: &Argument,
        index: usize,
        arrays: Arrays<'_>,
        call: &mut Call,
    ) -> Result<Value, Failure> {
        let bytes = Value::Bytes { address: argument.value as usize, size: argument.bytes };
        let unit = match slot.rules[argument.tag()] {
            Rule::Array { mask } => Unit::of_mask(mask, argument.sort()),
            Rule::Whole => slot.unit_for(arrays.program, argument.tag())?.ok_or(Problem::Mismatch(index))?,
            Rule::Null => return Ok(Value::Handle(0)),
            Rule::Record => return Ok(bytes),
            Rule::Vector { bytes: size } if argument.bytes == size.into() => return Ok(bytes),
            Rule::Local { mask } if argument.bytes & usize::from(mask) == 0 => {
                return Ok(self.local(argument.bytes, call)?);
            }
            Rule::Local { mask } => return Err(Problem::Uneven { index, size: usize::from(mask) + 1 }.into()),
            Rule::Object => {
                if argument.object() != Object::Sampler {
                    let write = objects::check_image(argument, index, slot.parameter.kind)?;
                    call.accesses.push(arrays.find(argument, index, (0, 1), write)?.1);
                }
                return Ok(Value::Handle(argument.offset as u64));
            }
            _ => return Ok(scalar(slot, argument).ok_or(Problem::Mismatch(index))?),
        };
        let (span, access) = self.array(slot, unit, argument, index, arrays)?;
        call.is_misaligned |= self.is_misaligned(&span);
        call.accesses.push(access);
        Ok(Value::Array(span))
    }

    #[inline]
    fn array(
        &self,
        slot: &Slot,
        unit: Unit,
        argument: &Argument,
        index: usize,
        arrays: Arrays<'_>,
    ) -> Result<(Span, Access), Failure> {
        let start_step = if matches!(slot.rules[argument.tag()], Rule::Array { .. }) { unit.size } else { 1 };
        if slot.parameter.space == Space::Constant && argument.bytes > self.constant_memory {
            return Err(Problem::ConstantMemory { index, most: self.constant_memory }.into());
        } else if !argument.bytes.is_multiple_of(unit.size) || !argument.offset.is_multiple_of(start_step) {
            return Err(Problem::Uneven { index, size: unit.size }.into());
        }
        let (span, access) = arrays.find(argument, index, (argument.offset, argument.bytes), slot.writes())?;
        // Memory that other code has allocated can start at any address.
        let base = if matches!(span.buffer.division, Division::Anywhere) { span.buffer.raw } else { 0 };
        if (base + span.offset) & (unit.align - 1) != 0 {
            return Err(Problem::Misaligned { index, align: unit.align }.into());
        }
        Ok((span, access))
    }

    fn local(&self, bytes: usize, call: &mut Call) -> Result<Value, Problem> {
        if self.local_is_dynamic && call.values.iter().any(|value| matches!(value, Value::Local(_))) {
            return Err(Problem::SecondDynamic);
        }
        call.local_bytes = call.local_bytes.next_multiple_of(LOCAL_ALIGNMENT).saturating_add(bytes);
        let (wanted, most) = (call.local_bytes, self.local_memory);
        if wanted <= most { Ok(Value::Local(bytes)) } else { Err(Problem::LocalMemory { wanted, most }) }
    }
}

#[inline]
fn scalar(slot: &Slot, argument: &Argument) -> Option<Value> {
    let (bits, size) = match (slot.rules[argument.tag()], &slot.parameter.kind) {
        (Rule::Scalar { size }, _) => (argument.value as u64, size.into()),
        (Rule::Convert, Kind::Value(ty)) => scalar_as(argument.element(), argument.value, *ty)?,
        _ => return None,
    };
    Some(Value::Scalar { bits, size })
}
