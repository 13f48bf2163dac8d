//! The form of `api/*.toml`: what a library's C declarations do not say.
//!
//! Keys and values of the type `Pattern` are regular expressions for a whole name.

mod patterns;
mod rule;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

pub use self::patterns::{Pattern, Patterns};
pub use self::rule::{Hooks, Role, Rule};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The module of `ferrule-drivers` that loads this library.
    pub module: String,
    /// The name that goes before a version in messages.
    pub title: String,
    /// The oldest version served. Whatever was removed before it is left out.
    pub baseline: String,
    pub source: Source,
    /// The type of status codes. Its constants are their names, and zero is success.
    pub status: String,
    /// Typedefs that are handles, beside the pointers to opaque structs.
    #[serde(default)]
    pub handles: Pattern,
    /// The type that a constant belongs to, where the source gives it another.
    #[serde(default)]
    pub groups: Patterns<String>,
    /// Present if functions depend on the platform that their handles belong to, as OpenCL's do.
    pub platforms: Option<Platforms>,
    /// The callback types. Each has the Rust expression with which its C function finds the id of the Java object.
    #[serde(default)]
    pub callbacks: BTreeMap<String, String>,
    pub java: Java,
    /// The vendor's page by a function's, type's or constant's name, which takes the place of `{}`.
    pub links: Patterns<String>,
    /// The meaning of parameters, by `FUNCTION PARAMETER`. A callback type counts as a function, and a result is the
    /// parameter `return`.
    pub parameters: Patterns<Rule>,
    /// The meaning of the remaining parameters by their shape, such as `const struct*`.
    pub shapes: Patterns<Rule>,
    #[serde(default)]
    pub functions: Patterns<Hooks>,
    /// The meaning of pointer members, by `STRUCT MEMBER`.
    #[serde(default)]
    pub members: Patterns<Rule>,
    /// The bit fields in members of a type, with their widths, from the lowest bit up.
    #[serde(default)]
    pub bits: Patterns<IndexMap<String, u32>>,
    /// What a status code means, by its name.
    pub explanations: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub package: String,
    pub files: Vec<String>,
    /// A file beside the description with the declarations that the package lacks or has wrong.
    pub additions: String,
    /// The Rust module whose types the layouts are compared with.
    pub types: String,
    /// Structs that are missing from that module, or whose members are private.
    #[serde(default)]
    pub unexported: Pattern,
    /// Items of the package that C does not have.
    #[serde(default)]
    pub ignored: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platforms {
    /// The extension that an item belongs to, where the source's headings say otherwise.
    pub extensions: Patterns<String>,
    /// The oldest version of a provisional extension in which a function has the signature that is declared.
    pub revisions: Patterns<[u32; 3]>,
    /// Functions of the first version that some platforms are known to lack, which `ferrule-drivers` lists.
    pub guarded: Pattern,
    /// Functions that come after a driver has started and before it runs a kernel, and so can mend its faults.
    pub mending: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Java {
    pub package: String,
    /// The class of the functions, and of the constants that belong to no group.
    pub class: String,
    /// Types in snake case that begin with the first become classes in camel case that begin with the second.
    pub prefix: Option<[String; 2]>,
    /// Class names that the prefix does not give.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// The groups whose constants are bits, beside those whose type is one of these.
    #[serde(default)]
    pub flags: Pattern,
    /// The constants whose value changes between versions.
    #[serde(default)]
    pub varying: Pattern,
    /// The type that is `boolean` in a checked form.
    pub boolean: Option<String>,
    /// The symbols whose checked form keeps its version suffix, as it does in C.
    #[serde(default)]
    pub suffixed: Pattern,
    /// The names of parameters that may be a pointer's length. No shape is trusted beside one without a rule.
    pub counts: Pattern,
    /// What a handle stands for in the object API.
    #[serde(default)]
    pub adapters: BTreeMap<String, Adapter>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Adapter {
    Context,
    Device,
    Event,
    /// An array, as an object that knows its size.
    Buffer,
    /// An array, as an address.
    Pointer,
    Queue,
}

impl Description {
    /// Called when all has been emitted. An entry that nothing matched is misspelt, or about something that is gone.
    pub fn check_all_used(&self) -> Result<()> {
        let mut unused =
            [self.parameters.unused(), self.shapes.unused(), self.members.unused(), self.functions.unused()].concat();
        unused.extend([self.groups.unused(), self.links.unused(), self.bits.unused()].concat());
        ensure!(unused.is_empty(), "these entries match nothing: {unused:#?}");
        Ok(())
    }
}
