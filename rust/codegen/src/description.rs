//! The form of `api/*.toml`: what a library's C declarations do not say.

use std::collections::BTreeMap;

use serde::Deserialize;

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
    /// Structs that are missing from `source.types`.
    #[serde(default)]
    pub unexported: Vec<String>,
    /// What Java sees of this library.
    pub java: Option<Java>,
    /// The meaning of pointer parameters, by name.
    #[serde(default)]
    pub pointers: BTreeMap<String, Pointer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub package: String,
    pub files: Vec<String>,
    /// The Rust module whose types the layouts are compared with.
    pub types: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Java {
    pub package: String,
    /// The class of the functions.
    pub class: String,
    /// The vendor's page for a function, with `{}` for its name.
    pub link: Option<String>,
    #[serde(default)]
    pub functions: Vec<String>,
    #[serde(default)]
    pub structs: Vec<String>,
    /// Record names by C type.
    #[serde(default)]
    pub handles: BTreeMap<String, String>,
    /// Class names by the C type of their constants.
    #[serde(default)]
    pub constants: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase", deny_unknown_fields)]
pub enum Pointer {
    /// Memory that an info query fills, whose length in bytes is the parameter `size`.
    Answer { size: String },
    /// One value that the function writes and the checked form returns.
    Result,
}
