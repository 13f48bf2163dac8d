//! The form of `api/dropins/*.toml`: what one package of JOCL or JCuda has, and where it differs from C.
//!
//! In the values that are Java, a parameter or a field is known by its name, `$` is the name of the one in hand, and
//! `args` is the call's `Args`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::description::{Pattern, Patterns, Words};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DropIn {
    /// The module of the library that it calls.
    pub library: String,
    pub package: String,
    /// The class of the functions if there is one, and its members that are not generated. They include the field `API`.
    #[serde(default)]
    pub class: String,
    #[serde(default)]
    pub members: String,
    #[serde(default)]
    pub imports: Vec<String>,
    /// Patterns for the functions. One stands for its oldest symbol, or if it ends in `_64` for its own.
    #[serde(default)]
    pub functions: Words,
    #[serde(default)]
    pub absent: Pattern,
    /// The functions that are there a second time, with `_new` after their name.
    #[serde(default)]
    pub twins: Pattern,
    /// The methods that are not one call of C, by a function's name or by a declaration. The value is Java for the
    /// result, in which `@` calls a method of the same name with `args` and all parameters.
    #[serde(default)]
    pub written: IndexMap<String, String>,
    /// Java, by function: a statement to run first.
    #[serde(default)]
    pub before: Patterns<String>,
    /// By `FUNCTION PARAMETER`.
    #[serde(default)]
    pub parameters: Patterns<Passing>,
    /// The parameters that may be null, beside those that the library's description says so of.
    #[serde(default)]
    pub optional: Patterns<bool>,
    /// The classes of C's types, where their names differ.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    #[serde(default)]
    pub handles: Handles,
    pub constants: Constants,
    #[serde(default)]
    pub structs: IndexMap<String, Struct>,
    /// By `STRUCT FIELD`.
    #[serde(default)]
    pub fields: Patterns<Field>,
    pub legacy: Option<Legacy>,
}

/// A second class with the functions in the form of cuBLAS's legacy API, each of which calls the first class.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Legacy {
    pub class: String,
    pub functions: Pattern,
    /// Java, by `FUNCTION PARAMETER`: what is passed for a parameter that the legacy form does not have.
    pub implied: Patterns<String>,
    /// Java: the members that are not generated.
    pub members: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Passing {
    /// The type that the caller passes.
    pub java: Option<String>,
    /// Java: what C gets.
    pub pass: Option<String>,
    /// Java: the elements or bytes that C reaches, in place of the library's own rule.
    pub length: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Handles {
    pub classes: Words,
    /// What `toString` has between the name and the address.
    pub opening: String,
    /// The class of the same handle in another API, from which one can be made.
    pub twins: BTreeMap<String, String>,
}

/// A set of constants is given by a pattern for their names, or for the name of their C type with or without `_t`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Constants {
    /// Classes that have the name of their set, and those that have another.
    pub classes: Words,
    pub sets: IndexMap<String, Pattern>,
    /// The set of the functions' class. Of an extension's constants, it has only those in `extended`.
    pub loose: Pattern,
    pub extended: Pattern,
    /// The methods `stringFor_NAME` of that class, likewise.
    pub named: Words,
    pub named_sets: IndexMap<String, Pattern>,
    /// The classes and methods whose constants are bits, and the constants that are `long`.
    pub flags: Pattern,
    pub longs: Pattern,
    /// By class: the constants that C no longer has, or has with another value, as Java's literals.
    pub values: BTreeMap<String, IndexMap<String, String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Struct {
    /// C's name if it differs, with a member's after a dot for a struct that has none.
    pub c: Option<String>,
    /// The ends of the members' paths, if not all are fields.
    pub fields: Option<Words>,
    /// Whether a constructor takes all fields.
    pub constructor: bool,
    /// Java: further members.
    pub members: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Field {
    pub java: Option<String>,
    /// Java: its first value. Otherwise an object or an array is allocated.
    pub initial: Option<String>,
    /// Java: whether it is the member of its union that counts.
    pub when: Option<String>,
    /// Java: the bytes behind a pointer to the host, in place of the library's own rule.
    pub length: Option<String>,
    /// Java: the address that C gets. The field is then not read back.
    pub pass: Option<String>,
}

impl DropIn {
    pub fn class_of(&self, c_name: &str) -> String {
        self.names.get(c_name).map_or(c_name, String::as_str).to_owned()
    }

    pub fn unused(&self) -> Vec<&str> {
        [self.before.unused(), self.parameters.unused(), self.optional.unused(), self.fields.unused()].concat()
    }
}
