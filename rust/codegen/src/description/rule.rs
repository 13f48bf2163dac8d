//! What a description says about one parameter, member or function.
//!
//! Some values are Java. There a parameter is known by its name, the value that C gets for it by that name and an
//! underscore, and `$` is the name of the parameter in hand. `call` is the `Call`, `made` is what C returned and
//! `returned` is what Java will return. In a member's rule, `$name` is the value of a neighbouring member.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    pub role: Option<Role>,
    /// The number of elements, or of bytes for `void*`. A parameter's name has that parameter derived. Any other
    /// expression is the least that the caller must pass.
    pub length: Option<String>,
    /// The parameter that receives how many elements there are, if that is not `length` itself.
    pub found: Option<String>,
    /// Whether it may be null.
    pub optional: bool,
    /// Whether there is a shorter overload without it.
    pub omissible: bool,
    /// Whether the pointer that a `void**` receives is a `CUdeviceptr`.
    pub on_device: bool,
    /// The number that a `void*` points to.
    pub holds: Option<String>,
    /// Java: the `cudaDataType` behind a `void*` whose role is `Device` or `Scalar`.
    pub typed: Option<String>,
    /// The parameter that has the pointer mode of a `Scalar`, if that is not `handle`.
    pub mode: Option<String>,
    /// Whether the list ends in 0, which Ferrule adds.
    pub terminated: bool,
    /// What a `void*` takes beside a `HostBuffer`: `arrays`, `numbers`, or a handle's C type.
    pub also: Vec<String>,
    /// Java: a statement to run first in the overloads for `arrays` and `numbers`.
    pub if_data: Option<String>,
    /// Has an overload that passes null, named with this suffix.
    pub absent: Option<String>,
    /// Whether an info query writes its answer here, so that the function gets typed forms.
    pub answer: bool,
    /// Whether an array member is text.
    pub text: bool,
    /// Java: whether the driver uses the memory or the callback after the call. Unless an `after` says until when, that
    /// is for good. For a struct it is about those members that are `kept` themselves.
    pub kept: Option<String>,
    /// Java: whether the callback is called exactly once.
    pub once: Option<String>,
    /// The types that the caller passes, one overload for each, if `pass` converts them.
    pub java: Vec<String>,
    /// Java: what C gets. Without `java`, the caller does not see the parameter.
    pub pass: Option<String>,
    /// The type that the checked form returns, and in Java its value.
    pub returns: Option<[String; 2]>,
    /// Java: a statement to run after success.
    pub after: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Passed as it is: a number, a handle, a callback, or an address. An address is unchecked.
    Value,
    In,
    /// One value is returned if it is the only one, or a handle and the first. Otherwise it is like `Slot`.
    Out,
    InOut,
    /// One value that the checked form returns.
    Result,
    /// One value that the caller gets in an array of one, even if the call fails.
    Slot,
    /// Receives the status code.
    Status,
    /// A pointer into the device's memory. It is unchecked, since a `CUdeviceptr` has no length.
    Device,
    /// A number or a few, on the host or on the device. The package's class `Scalars` tells the library which.
    Scalar,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hooks {
    /// Java: a statement to run before the call.
    pub before: Option<String>,
    /// Java: a statement to run after success.
    pub after: Option<String>,
    /// A status that is an answer: the checked form returns false for it, or a count of 0.
    pub tolerated: Option<String>,
    /// Java: what to add to the message of a failure.
    pub detail: Option<String>,
    /// A further method, with its Javadoc.
    pub extra: Option<String>,
}
