//! The form of `api/*.toml`: what a library's C declarations do not say.
//!
//! Keys and values of the type `Pattern` are regular expressions for a whole name.

mod patterns;
mod rule;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

pub use self::patterns::{Pattern, Patterns, Words};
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
    /// The newest version whose functions were read against the vendor's manual. Only they can take a rule from
    /// `shapes`, or from a key whose function has `.*` in it. A pointer of a later function needs a rule that names the
    /// function.
    pub reviewed: String,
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
    #[serde(default)]
    pub shapes: Patterns<Rule>,
    #[serde(default)]
    pub functions: Patterns<Hooks>,
    /// The meaning of pointer members, by `STRUCT MEMBER`.
    #[serde(default)]
    pub members: Patterns<Rule>,
    /// The bit fields in members of a type, with their widths, from the lowest bit up.
    #[serde(default)]
    pub bits: Patterns<IndexMap<String, u32>>,
    /// Present if the library has renamed its symbols, so that a name has had more than one meaning.
    pub before: Option<Before>,
    /// Present if a class puts a handle's functions on a queue and its arrays.
    pub attached: Option<Attached>,
    /// What a status code means, by its name.
    pub explanations: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub package: String,
    pub files: Vec<String>,
    /// A file beside the description with the declarations that the package lacks or has wrong.
    pub additions: Option<String>,
    /// The Rust module whose types the layouts are compared with.
    pub types: String,
    /// Structs that are missing from that module, or whose members are private.
    #[serde(default)]
    pub unexported: Pattern,
    /// Items of the package that C does not have, or that Java has no use for.
    #[serde(default)]
    pub ignored: Pattern,
    /// Items that the vendor has deprecated for removal, and that no release of Ferrule has had. They are left out.
    #[serde(default)]
    pub deprecated: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platforms {
    /// The extension that an item belongs to, where the source's headings say otherwise.
    pub extensions: Patterns<String>,
    /// The extensions that count as `reviewed` does for versions.
    pub reviewed: Words,
    /// The oldest version of a provisional extension in which a function has the signature that is declared.
    pub revisions: Patterns<[u32; 3]>,
    /// Functions of the first version that some platforms are known to lack, which `ferrule-drivers` lists.
    pub guarded: Pattern,
    /// Functions that come after a driver has started and before it runs a kernel, and so can mend its faults.
    pub mending: Pattern,
}

/// The model is of the library from `version` on. This is how an earlier one serves it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Before {
    pub version: String,
    /// The symbol that each function had, or an empty one where none had its signature.
    pub symbols: BTreeMap<String, String>,
    /// The structs whose members have moved. The table gets the moves, and the loader makes them.
    pub structs: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attached {
    pub class: String,
    /// The first parameter of the functions that become methods, and what their names lose.
    pub handle: String,
    pub prefix: String,
    pub omitted: Pattern,
    /// The class's Javadoc, and the members that are not generated. They include the field `attachment`.
    pub about: String,
    pub members: String,
    /// Java, by `FUNCTION PARAMETER`: the elements that a call reaches. With a parameter named `stride` and its own
    /// name, or in an array of pointers, it is about one of the batch. Each key lists its functions, without `.*`. The
    /// value `unchecked` says that an array's length is left to the caller.
    pub extents: Patterns<String>,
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
    /// The types that another package's class stands for, by its full name.
    #[serde(default)]
    pub borrowed: BTreeMap<String, String>,
    /// The classes of other packages that the rules' Java names.
    #[serde(default)]
    pub imports: Vec<String>,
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
        unused.extend(self.attached.iter().flat_map(|attached| attached.extents.unused()));
        ensure!(unused.is_empty(), "these entries match nothing: {unused:#?}");
        Ok(())
    }
}
