//! Why arguments were refused, and how to say so.

use super::argument::Sort;
use super::{Argument, Binder};
use crate::model::{DeviceInfo, Element, Error, ImageAccess, Kind, Number, Parameter, Type, lanes};

/// An index counts arguments from 0.
#[derive(Clone, Copy, Debug)]
pub enum Problem {
    Count,
    Mismatch(usize),
    /// An array or local memory does not hold whole values of `size` bytes.
    Uneven {
        index: usize,
        size: usize,
    },
    Misaligned {
        index: usize,
        align: usize,
    },
    /// Two slices overlap, and no copy can align both.
    Overlap(usize, usize),
    /// Another thread closed the array a moment ago.
    Closed(usize),
    /// An image does not allow what the kernel does with it.
    Access {
        index: usize,
        wanted: ImageAccess,
    },
    ConstantMemory {
        index: usize,
        most: usize,
    },
    SecondDynamic,
    LocalMemory {
        wanted: usize,
        most: usize,
    },
}

/// Why a call could not be made.
pub enum Failure {
    Refused(Problem),
    /// An array could not be prepared for its first use.
    Failed(Box<Error>),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

pub struct Refused<'a> {
    pub device: &'a DeviceInfo,
    pub binder: &'a Binder,
    pub parameters: &'a [Parameter],
    pub arguments: &'a [Argument],
    /// The first argument that no kernel takes, in words.
    pub other: &'a str,
    /// Whether the arguments are real ones, rather than the types of a method's parameters.
    pub with_values: bool,
}

impl Refused<'_> {
    /// A wrong count comes first, since it shifts the arguments and so causes the other problems.
    pub fn explain(&self, problem: Problem) -> String {
        let (id, taken, given) = (&self.device.id, self.parameters.len(), self.place(self.arguments.len()));
        match if given == taken { problem } else { Problem::Count } {
            Problem::Count => {
                format!("it takes {taken} argument{}, but got {given}.", if taken == 1 { "" } else { "s" })
            }
            Problem::Mismatch(index) => {
                let argument = &self.arguments[index];
                let kind = self.with_parameter(index, |parameter| parameter.kind);
                let advice =
                    advice(argument, kind, self.other).filter(|_| self.with_values || argument.sort() != Sort::Scalar);
                advice.map_or_else(|| self.compare(index), |advice| format!("{} {advice}", self.compare(index)))
            }
            Problem::Uneven { index, size } => {
                let argument = &self.arguments[index];
                let [start, length, lanes] =
                    [argument.offset, argument.bytes, size].map(|bytes| bytes / argument.element().size());
                format!(
                    "{} Its length ({length}) and its start ({start}) must be multiples of {lanes}.",
                    self.compare(index)
                )
            }
            Problem::Misaligned { index, align } => format!(
                "{} Its address must be a multiple of {align} bytes. Start the slice at such a place, or copy it to a new array.",
                self.compare(index)
            ),
            Problem::Overlap(first, second) => format!(
                "arguments {} and {} overlap, and the kernel may write one. On {id} their starts must then be a multiple of {} \
                 bytes apart. Pass the whole array and an offset.",
                self.number(first.min(second)),
                self.number(first.max(second)),
                self.device.slice_alignment
            ),
            Problem::Closed(index) if self.arguments[index].inner().is_some() => {
                format!("argument {} holds an array that is closed.", self.number(index))
            }
            Problem::Closed(index) => format!("argument {} is closed.", self.number(index)),
            Problem::Access { index, wanted } => {
                let allowed = if self.arguments[index].image().1 == ImageAccess::ReadOnly { "read" } else { "written" };
                let verb = ["read", "write", "read and write"][wanted as usize];
                format!(
                    "argument {} is an image that may only be {allowed}, but the kernel would {verb} it.",
                    self.number(index)
                )
            }
            Problem::ConstantMemory { index, most } => format!(
                "argument {} has {} bytes, but constant memory on {id} holds {most}. Make the parameter global const.",
                self.number(index),
                self.arguments[index].bytes
            ),
            Problem::SecondDynamic => {
                "two arguments are LocalMemory, but CUDA has one block of dynamic shared memory.".to_owned()
            }
            Problem::LocalMemory { wanted, most } => {
                format!("it is given {wanted} bytes of local memory, but {id} has room for {most}.")
            }
        }
    }

    /// How many parameters the arguments before an index are for.
    fn place(&self, index: usize) -> usize {
        self.arguments[..index].iter().filter(|it| it.inner().is_none() && !self.binder.is_dynamic(it)).count()
    }

    /// What the caller knows an argument as, or the argument that holds it. The first is 1.
    fn number(&self, index: usize) -> usize {
        self.arguments[..index].iter().filter(|argument| argument.inner().is_none()).count() + 1
    }

    fn with_parameter<T>(&self, index: usize, read: impl FnOnce(&Parameter) -> T) -> T {
        match self.arguments[index].inner() {
            Some(number) => read(&self.binder.inner_slot(number).parameter),
            None => read(&self.parameters[self.place(index)]),
        }
    }

    fn compare(&self, index: usize) -> String {
        let argument = &self.arguments[index];
        let (given, is_inner) = (argument.describe(self.other, self.with_values), argument.inner().is_some());
        self.with_parameter(index, |parameter| {
            compare(self.number(index) - 1, is_inner, &given, parameter, self.place(index))
        })
    }
}

/// Says what an argument is, or what it holds, and what its parameter is.
pub fn compare(index: usize, is_inner: bool, given: &str, parameter: &Parameter, place: usize) -> String {
    let (name, spelling) =
        (parameter.name.clone().unwrap_or_else(|| format!("parameter {}", place + 1)), &parameter.spelling);
    let article = if spelling.starts_with(['a', 'e', 'i', 'o']) || spelling.starts_with("un") { "an" } else { "a" };
    format!(
        "argument {} {} {given}, but {name} is {article} {spelling}.",
        index + 1,
        if is_inner { "holds" } else { "is" }
    )
}

/// What to pass in place of an argument that does not fit, as a sentence, if there is something to say.
fn advice(argument: &Argument, kind: Kind, other: &str) -> Option<String> {
    let holding = |pointee| {
        Element::ALL.into_iter().rev().filter(|it| *it != Element::Char).find(|it| lanes(*it, pointee).is_some())
    };
    let (element, value) = (argument.element(), argument.value);
    Some(match (kind, argument.sort()) {
        (Kind::Value(Type::Number(Number::Float(size @ (4 | 8)))), Sort::Scalar) => {
            let number = if element == Element::Double { f64::from_bits(value as u64) } else { value as f64 };
            if element == Element::Boolean || !number.is_finite() {
                return None;
            }
            format!("Write {number:?}{}.", if size == 4 { "f" } else { "" })
        }
        (Kind::Value(Type::Number(Number::Signed(_) | Number::Unsigned(_))), Sort::Scalar) => {
            if element.is_integer() { "The value does not fit." } else { "Pass an integer." }.to_owned()
        }
        (Kind::Value(Type::Number(Number::Float(2) | Number::BFloat16)), _) => {
            "Pass a float, or its 16 bits as a short.".to_owned()
        }
        (Kind::Value(Type::Number(Number::Float(1))), _) => "Pass its bits as a byte.".to_owned(),
        (Kind::Value(Type::Number(Number::Bool)), _) => "Pass a boolean.".to_owned(),
        (Kind::Value(Type::Number(_)), _) => "Pass a number.".to_owned(),
        (Kind::Value(Type::Vector(_, 3)), _) => "Pass a Float3 or its like.".to_owned(),
        (Kind::Value(ty @ Type::Vector(_, lanes)), _) => format!("Pass a {}[] of length {lanes}.", holding(ty)?),
        (Kind::Value(Type::Other), _) => "Pass a record with its fields.".to_owned(),
        (Kind::Pointer { .. }, Sort::Other) if other == "null" => {
            "Pass DeviceArray.none() for a null pointer.".to_owned()
        }
        (Kind::Pointer { to: Type::Address, .. }, _) => "Pass a List of DeviceArrays.".to_owned(),
        (Kind::Pointer { to: Type::Other, .. }, _) => {
            "Pass a DeviceArray of a record with its fields, or of byte[], or else array.untyped().".to_owned()
        }
        (Kind::Pointer { to: Type::Vector(_, 3), .. }, Sort::Array) => {
            "Vectors of 3 have another size on each back end. Pass a DeviceArray of Float3[] or its like.".to_owned()
        }
        (Kind::Value(Type::Texture), _) => "Pass image.sampled(sampler).".to_owned(),
        (Kind::Value(Type::Surface), _) => "Pass the DeviceImage itself.".to_owned(),
        (Kind::Pointer { to: Type::Void | Type::Unknown, .. }, _) => "Pass a DeviceArray.".to_owned(),
        (Kind::Pointer { to, .. }, _) => format!("Pass a DeviceArray of {}[].", holding(to)?),
        (Kind::Image { .. }, _) => "Pass a DeviceImage of that kind.".to_owned(),
        (Kind::Sampler, _) => "Pass a Sampler.".to_owned(),
        (Kind::Local(to), _) => {
            format!("Pass LocalMemory.of({}[].class, length).", holding(to).unwrap_or(Element::Byte))
        }
        _ => return None,
    })
}
