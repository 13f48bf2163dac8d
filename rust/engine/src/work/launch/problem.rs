//! Why arguments were refused, and how to say so.

use super::argument::Sort;
use super::{Argument, Binder};
use crate::model::{DeviceInfo, Element, Error, ImageAccess, Kind, Number, Parameter, Type, lanes};

/// An index counts arguments from 0.
#[derive(Clone, Copy, Debug)]
pub enum Problem {
    Count,
    Mismatch(usize),
    Uneven {
        index: usize,
        lanes: usize,
    },
    Misplaced(usize),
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
                let advice = advice(&self.arguments[index], self.parameters[self.place(index)].kind);
                let advice = advice.filter(|_| self.with_values || self.arguments[index].sort() != Sort::Scalar);
                advice.map_or_else(|| self.compare(index), |advice| format!("{} {advice}", self.compare(index)))
            }
            Problem::Uneven { index, lanes } => {
                let argument = &self.arguments[index];
                let [start, length] = [argument.offset, argument.bytes].map(|bytes| bytes / argument.element().size());
                format!(
                    "{} Its length ({length}) and its start ({start}) must be multiples of {lanes}.",
                    self.compare(index)
                )
            }
            Problem::Misplaced(index) => format!(
                "argument {} is a slice that starts at byte {}, but on {id} it must start at a multiple of {}.",
                index + 1,
                self.arguments[index].offset,
                self.device.slice_alignment
            ),
            Problem::Closed(index) => format!("argument {} is closed.", index + 1),
            Problem::Access { index, wanted } => {
                let allowed = if self.arguments[index].image().1 == ImageAccess::ReadOnly { "read" } else { "written" };
                let verb = ["read", "write", "read and write"][wanted as usize];
                format!(
                    "argument {} is an image that may only be {allowed}, but the kernel would {verb} it.",
                    index + 1
                )
            }
            Problem::ConstantMemory { index, most } => format!(
                "argument {} has {} bytes, but constant memory on {id} holds {most}. Make the parameter global const.",
                index + 1,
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
        self.arguments[..index].iter().filter(|argument| !self.binder.is_dynamic(argument)).count()
    }

    fn compare(&self, index: usize) -> String {
        let given = self.arguments[index].describe(self.other, self.with_values);
        compare(index, &given, &self.parameters[self.place(index)], self.place(index))
    }
}

/// Says what an argument is, and what its parameter is.
pub fn compare(index: usize, given: &str, Parameter { name, spelling, .. }: &Parameter, place: usize) -> String {
    let name = name.clone().unwrap_or_else(|| format!("parameter {}", place + 1));
    let article = if spelling.starts_with(['a', 'e', 'i', 'o']) || spelling.starts_with("un") { "an" } else { "a" };
    format!("argument {} is {given}, but {name} is {article} {spelling}.", index + 1)
}

/// What to pass in place of an argument that does not fit, as a sentence, if there is something to say.
fn advice(argument: &Argument, kind: Kind) -> Option<String> {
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
        (Kind::Pointer { to: Type::Vector(_, 3), .. }, Sort::Array) => {
            "Vectors of 3 have another size on each back end. Pass a DeviceArray of Float3[] or its like.".to_owned()
        }
        (Kind::Value(Type::Texture), _) => "Pass image.sampled(sampler).".to_owned(),
        (Kind::Value(Type::Surface), _) => "Pass the DeviceImage itself.".to_owned(),
        (Kind::Pointer { to: Type::Void | Type::Unknown, .. }, _) => "Pass a DeviceArray.".to_owned(),
        (Kind::Pointer { to, .. }, _) => format!("Pass a DeviceArray of {}[].", holding(to)?),
        (Kind::Local(to), _) => {
            format!("Pass LocalMemory.of({}[].class, length).", holding(to).unwrap_or(Element::Byte))
        }
        _ => return None,
    })
}
