//! Pairs a launch's arguments with the kernel's parameters.

use smallvec::SmallVec;

use super::{Argument, Element, Limits, rules};
use crate::backend::Value;
use crate::order::Access;
use crate::signature::{Kind, Parameter, Type};
use crate::{Device, Region};

/// Drivers start each block of local memory at up to this alignment.
const LOCAL_ALIGNMENT: usize = 128;

/// Checked arguments.
#[derive(Default)]
pub struct Call<'a> {
    pub values: SmallVec<[Value<'a>; 8]>,
    pub accesses: SmallVec<[Access; 8]>,
    local_bytes: usize,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn bind(
        &mut self,
        device: &Device,
        parameters: &[Parameter],
        limits: &Limits,
        arguments: &[Argument<'a>],
    ) -> Result<(), String> {
        // CUDA's dynamic shared memory is no parameter, so it may stand anywhere among the arguments.
        let is_dynamic = |argument: &Argument<'_>| limits.local_is_dynamic && matches!(argument, Argument::Local(..));
        let dynamic = arguments.iter().filter(|argument| is_dynamic(argument)).count();
        if dynamic > 1 {
            return Err(format!(
                "{dynamic} arguments are LocalMemory, but CUDA has one block of dynamic shared memory."
            ));
        }
        if arguments.len() - dynamic != parameters.len() {
            let plural = if parameters.len() == 1 { "" } else { "s" };
            return Err(format!(
                "it takes {} argument{plural}, but got {}.",
                parameters.len(),
                arguments.len() - dynamic
            ));
        }
        let mut place = 0;
        for (index, argument) in arguments.iter().enumerate() {
            match *argument {
                Argument::Local(_, bytes) if limits.local_is_dynamic => self.add_local(bytes),
                _ => {
                    place += 1;
                    self.add(device, &Pair { argument, index, parameter: &parameters[place - 1], place })?;
                }
            }
        }
        if self.local_bytes > limits.local_memory {
            let (wanted, id, most) = (self.local_bytes, &device.info.id, limits.local_memory);
            return Err(format!("it is given {wanted} bytes of local memory, but {id} has room for {most}."));
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, device: &Device, pair: &Pair<'a, '_>) -> Result<(), String> {
        match (pair.argument, &pair.parameter.kind) {
            (&Argument::Scalar(element, value), &Kind::Value(ty)) => {
                let (bits, size) = rules::scalar(element, value, ty).ok_or_else(|| pair.mismatch())?;
                self.values.push(Value::Scalar { bits, size });
            }
            (Argument::Array(element, region), &Kind::Pointer { to, read_only }) => {
                pair.fit(*element, to, region.span().offset, region.span().bytes)?;
                self.add_array(device, pair, region, !read_only)?;
            }
            // A binary does not tell a pointer from a 64-bit integer.
            (Argument::Array(_, region), Kind::Value(Type::Bits { size: 8, .. })) => {
                self.add_array(device, pair, region, true)?
            }
            (&Argument::Local(element, bytes), &Kind::Local(to)) => {
                // Nothing on the host reads local memory, so plain bytes pass for any type.
                if element != Element::Byte {
                    pair.fit(element, to, 0, bytes)?;
                }
                self.add_local(bytes);
            }
            _ => return Err(pair.mismatch()),
        }
        Ok(())
    }

    #[inline(always)]
    fn add_array(
        &mut self,
        device: &Device,
        pair: &Pair<'_, '_>,
        region: &Region<'a>,
        write: bool,
    ) -> Result<(), String> {
        let span = region.span();
        if !std::ptr::eq(device, &**region.device()) {
            return Err(device.foreign(region.device(), &format!("argument {}", pair.index + 1)));
        }
        if span.offset != 0 && span.bytes != 0 && !span.offset.is_multiple_of(device.info.slice_alignment) {
            return Err(pair.misplaced(device, span.offset));
        }
        self.accesses.push(region.access(write));
        self.values.push(Value::Array(span));
        Ok(())
    }

    fn add_local(&mut self, bytes: usize) {
        let start = self.local_bytes.checked_next_multiple_of(LOCAL_ALIGNMENT).unwrap_or(usize::MAX);
        self.local_bytes = start.saturating_add(bytes);
        self.values.push(Value::Local(bytes));
    }
}

struct Pair<'a, 'p> {
    argument: &'p Argument<'a>,
    index: usize,
    parameter: &'p Parameter,
    /// The parameter's, from 1.
    place: usize,
}

impl Pair<'_, '_> {
    /// Checks elements against the type that the parameter points to.
    #[inline(always)]
    fn fit(&self, element: Element, pointee: Type, offset: usize, bytes: usize) -> Result<(), String> {
        let lanes = rules::lanes(element, pointee).ok_or_else(|| self.mismatch())?;
        if (offset | bytes) & (lanes * element.size() - 1) == 0 {
            Ok(())
        } else {
            Err(self.uneven(offset / element.size(), bytes / element.size(), lanes))
        }
    }

    #[cold]
    fn uneven(&self, start: usize, length: usize, lanes: usize) -> String {
        format!("{} Its length ({length}) and its start ({start}) must be multiples of {lanes}.", self.comparison())
    }

    #[cold]
    fn misplaced(&self, device: &Device, offset: usize) -> String {
        let (number, id, alignment) = (self.index + 1, &device.info.id, device.info.slice_alignment);
        format!(
            "argument {number} is a slice that starts at byte {offset}, but on {id} it must start at a multiple of {alignment}."
        )
    }

    #[cold]
    fn mismatch(&self) -> String {
        let advice = rules::advice(*self.argument, self.parameter.kind);
        advice.map_or_else(|| self.comparison(), |advice| format!("{} {advice}", self.comparison()))
    }

    #[cold]
    fn comparison(&self) -> String {
        let name = self.parameter.name.clone().unwrap_or_else(|| format!("parameter {}", self.place));
        let spelling = &self.parameter.spelling;
        let article = if spelling.starts_with(['a', 'e', 'i', 'o']) || spelling.starts_with("un") { "an" } else { "a" };
        format!("argument {} is {}, but {name} is {article} {spelling}.", self.index + 1, self.argument)
    }
}
