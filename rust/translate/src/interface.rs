//! What a translation takes and what it gives.

use std::fmt;

use crate::host::Node;

pub struct Request {
    /// The name of the kernel in the text. It must be an identifier of C.
    pub symbol: String,
    pub entry: Entry,
    pub target: Target,
    /// Allows fused multiply-add, and the float version of a `Math` function whose arguments are floats.
    pub relax_rounding: bool,
    /// Leaves out the checks of indices and divisors.
    pub relax_checks: bool,
}

/// Where a kernel starts. Names and descriptors are spelled as in class files.
pub enum Entry {
    /// Each work item calls a method of the host's argument 0, with one `int` for each dimension of the loop.
    Loop { interface: String, method: String, dimensions: u8 },
    /// Each work item calls a static method with the host's arguments.
    Kernel { class: String, method: String, descriptor: String },
    /// The lambdas of an algorithm, which become functions for its kernels to call. The host's argument 0 has this method,
    /// which takes an index. If that returns an object, argument 1 is an identity and argument 2 a `BinaryOperator`.
    Lambdas { interface: String, method: String, descriptor: String },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Cuda,
    OpenCl,
}

/// The device that will run the kernel.
pub struct Target {
    /// What messages call it.
    pub name: String,
    pub language: Language,
    pub has_double: bool,
    pub has_long_atomics: bool,
    /// Whether its compiler can round the division and the square root of floats correctly.
    pub has_exact_division: bool,
    /// The most bytes of local memory for one group.
    pub local_memory: u64,
}

pub struct Translation {
    /// The kernel or the functions, which must be compiled after [`crate::PRELUDE`].
    pub text: String,
    /// Where its method begins, such as `Blur.java:44`.
    pub place: String,
    pub parameters: Vec<Parameter>,
    /// A failure names its check by the index in this list.
    pub checks: Vec<Check>,
    /// The bytes of arrays that each work item has for itself.
    pub private_bytes: u64,
}

/// What a launch must pass for one of the kernel's parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    /// A primitive, or the ordinal of an enum constant.
    Value(Node),
    /// An array's elements. It is overwritten if the work item `i` of a loop always stores to the element `i`, and
    /// nothing is loaded.
    Elements {
        node: Node,
        is_written: bool,
        is_overwritten: bool,
    },
    /// One byte for each element of a Java array of records, which is 0 where the element is null.
    Presence {
        node: Node,
        is_written: bool,
        is_overwritten: bool,
    },
    Length {
        node: Node,
        dimension: u8,
    },
    /// The number of iterations along one dimension of a loop.
    Count(u8),
    /// Four parameters: the failure log, and the launch's ticket, origin and first check number. See `prelude.h`.
    FailureLog,
}

/// The exception that a failed check stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub class: String,
    /// The descriptor of the constructor. Its first parameter, if any, takes the message, and all others take null.
    pub constructor: String,
    pub message: Option<String>,
    /// Whether the failure comes with an index and a length, from which the message is made.
    pub is_of_index: bool,
    /// The innermost frame is the first.
    pub trace: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The binary name, such as `com.example.Outer$Inner`.
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u16>,
}

impl Frame {
    pub(crate) fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.clone(),
            (None, _) => self.class.clone(),
        }
    }
}

/// Why some code cannot be a kernel, and the chain of calls that leads to it.
#[derive(Debug)]
pub struct Refusal {
    pub reason: String,
    pub trace: Vec<Frame>,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(top) = self.trace.first() {
            write!(out, "{}: ", top.place())?;
        }
        out.write_str(&self.reason)?;
        self.trace.iter().try_for_each(|it| write!(out, "\n    in {}.{}({})", it.class, it.method, it.place()))
    }
}

impl std::error::Error for Refusal {}
