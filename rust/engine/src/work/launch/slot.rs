//! What one parameter does with each kind of argument.
//!
//! What types alone decide is put into a table once. What only the compiler knows is asked for when it is first needed.

use std::sync::OnceLock;

use super::argument::{Sort, TAGS};
use super::objects::Object;
use crate::model::{Element, Kind, Parameter, Result, Type, lanes, scalar_as};
use crate::program::Program;

/// No load or store of CUDA's needs more.
const MOST_VECTOR_ALIGNMENT: usize = 16;

#[derive(Clone, Copy)]
pub enum Rule {
    Refuse,
    /// Every value of the Java type is accepted unchanged.
    Scalar {
        size: u8,
    },
    /// The value must be converted, and is refused if it does not fit.
    Convert,
    /// An array whose offset and size must be multiples of `mask + 1`.
    Array {
        mask: u8,
    },
    /// An array that may fit what the parameter points to, as `Slot::unit_for` says.
    Whole,
    Null,
    Local {
        mask: u8,
    },
    Record,
    Vector {
        bytes: u8,
    },
    Object,
}

/// What an array's size and its address must be multiples of.
#[derive(Clone, Copy)]
pub struct Unit {
    pub size: usize,
    pub align: usize,
}

/// A kernel's parameter, or an inner slot: a pointer within a struct or a table that the kernel takes.
pub struct Slot {
    pub rules: [Rule; TAGS],
    pub parameter: Parameter,
    /// For each element, whether what the parameter points to is made of it.
    is_made_of: [OnceLock<bool>; Element::ALL.len()],
}

impl Slot {
    pub fn new(parameter: Parameter) -> Self {
        Self { rules: std::array::from_fn(|tag| rule(parameter.kind, tag)), parameter, is_made_of: Default::default() }
    }

    /// A binary does not tell, so its kernels count as writing.
    #[inline]
    pub fn writes(&self) -> bool {
        !matches!(self.parameter.kind, Kind::Pointer { read_only: true, .. })
    }

    /// Applies `Rule::Whole` to the arrays with a tag. It returns `None` if they are refused.
    pub fn unit_for(&self, program: &Program, tag: usize) -> Result<Option<Unit>> {
        let (element, any_length) = (Element::of(tag), |align| Some(Unit { size: 1, align }));
        let oracle = program.oracle(self.parameter.target.clone());
        let fact = || oracle.as_ref().map_or(Ok(None), |oracle| oracle.fact(""));
        let Kind::Pointer { to, .. } = self.parameter.kind else { return Ok(any_length(1)) };
        Ok(match (Sort::of(tag), to) {
            (Sort::Untyped, Type::Number(number)) => any_length(number.size()),
            (Sort::Untyped, Type::Vector(..) | Type::Other) => any_length(fact()?.map_or(1, |fact| fact.align)),
            (Sort::Untyped, Type::Address) => any_length(size_of::<u64>()),
            (Sort::Untyped, _) => any_length(1),
            _ => {
                let Some(oracle) = &oracle else { return Ok(any_length(1).filter(|_| element == Element::Byte)) };
                let Some(fact) = fact()? else { return Ok(None) };
                let known = &self.is_made_of[element as usize];
                if element != Element::Byte && known.get().is_none() {
                    let _ = known.set(oracle.is_made_of(element, fact.size)?);
                }
                (known.get() != Some(&false)).then_some(Unit { size: fact.size.max(1), align: fact.align })
            }
        })
    }
}

impl Unit {
    /// For `Rule::Array`.
    #[inline]
    pub fn of_mask(mask: u8, sort: Sort) -> Self {
        let size = usize::from(mask) + 1;
        Self { size, align: if sort == Sort::Records { size } else { size.min(MOST_VECTOR_ALIGNMENT) } }
    }
}

fn rule(kind: Kind, tag: usize) -> Rule {
    let (sort, element) = (Sort::of(tag), Element::of(tag));
    let bytes = |ty| lanes(element, ty).map(|lanes| lanes * element.size());
    let mask = |pointee| bytes(pointee).map(|bytes| (bytes - 1) as u8);
    // A binary does not tell a pointer from a 64-bit integer.
    let may_be_pointer = matches!(kind, Kind::Pointer { .. } | Kind::Value(Type::Bits { size: 8, .. }));
    let rule = match (sort, kind) {
        (Sort::Scalar, Kind::Value(ty)) => {
            let unchanged = |value| scalar_as(element, value, ty).filter(|(bits, _)| *bits == value as u64);
            let [least, greatest] = element.extremes().map(unchanged);
            Some(least.and(greatest).map_or(Rule::Convert, |(_, size)| Rule::Scalar { size: size as u8 }))
        }
        (Sort::Array, Kind::Pointer { to: Type::Other, .. }) => Some(Rule::Whole),
        (Sort::Array, Kind::Pointer { to, .. }) => mask(to).map(|mask| Rule::Array { mask }),
        (Sort::Array, _) if may_be_pointer => Some(Rule::Array { mask: 0 }),
        (Sort::Records, _) if may_be_pointer => Some(Rule::Array { mask: ((1usize << (tag % 8)) - 1) as u8 }),
        (Sort::Untyped, _) if may_be_pointer => Some(Rule::Whole),
        (Sort::Null, _) if may_be_pointer => Some(Rule::Null),
        (Sort::Table, Kind::Pointer { to: Type::Address, .. }) => Some(Rule::Array { mask: 7 }),
        (Sort::Vector, Kind::Value(ty @ Type::Vector(..))) => {
            bytes(ty).map(|bytes| Rule::Vector { bytes: bytes as u8 })
        }
        (Sort::Record, Kind::Value(_)) => Some(Rule::Record),
        (Sort::LocalRecords, Kind::Local(_)) => Some(Rule::Local { mask: 0 }),
        (Sort::Object, _) => Object::of(tag).passes_for(kind).then_some(Rule::Object),
        // Nothing on the host reads local memory, so plain bytes pass for any type.
        (Sort::Local, Kind::Local(_)) if element == Element::Byte => Some(Rule::Local { mask: 0 }),
        (Sort::Local, Kind::Local(to)) => mask(to).map(|mask| Rule::Local { mask }),
        _ => None,
    };
    rule.unwrap_or(Rule::Refuse)
}
