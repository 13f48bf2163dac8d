//! A C library as the emitters see it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use crate::description::Description;

#[derive(Debug)]
pub struct Library {
    pub description: Description,
    /// Typedefs. An enum is a typedef of an integer, since a newer driver may return a value that it does not list.
    pub aliases: BTreeMap<String, Type>,
    pub records: BTreeMap<String, Record>,
    /// In the order of their declaration.
    pub constants: Vec<Constant>,
    pub functions: BTreeMap<String, Function>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Number(Number),
    /// An alias or a record.
    Named(String),
    Pointer {
        to: Box<Type>,
        constant: bool,
    },
    /// The length is a number or the name of a constant.
    Array(Box<Type>, String),
    Callback(Box<Signature>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub rust: &'static str,
    pub c: &'static str,
    /// On the 64-bit Unix targets.
    pub size: usize,
    pub float: bool,
}

/// A parameter, or a member of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// As in Rust, where a keyword has a trailing underscore.
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Field>,
    pub result: Type,
}

#[derive(Debug)]
pub struct Function {
    pub signature: Signature,
    pub since: String,
}

/// A struct or a union, in its newest layout.
#[derive(Debug)]
pub struct Record {
    pub union: bool,
    pub fields: Vec<Field>,
    pub min_align: usize,
    /// Whether the newest version has it, so that there is a Rust type to compare it with.
    pub current: bool,
}

#[derive(Debug)]
pub struct Constant {
    pub name: String,
    pub ty: Type,
    pub value: i128,
}

impl Field {
    pub fn c_name(&self) -> &str {
        self.name.strip_suffix('_').unwrap_or(&self.name)
    }
}

impl Library {
    /// The type behind any typedefs.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Named(name) => self.aliases.get(name).map_or(ty, |target| self.resolve(target)),
            _ => ty,
        }
    }

    /// The record that a type stands for, with the record's own name.
    pub fn record_of(&self, ty: &Type) -> Option<(&String, &Record)> {
        match self.resolve(ty) {
            Type::Named(name) => self.records.get_key_value(name),
            _ => None,
        }
    }

    pub fn function(&self, name: &str) -> Result<&Function> {
        self.functions.get(name).with_context(|| format!("no function {name} is declared"))
    }

    /// The constants of an enum, or those declared with a typedef.
    pub fn constants_of(&self, type_name: &str) -> Vec<&Constant> {
        let direct: Vec<_> = self.constants.iter().filter(|constant| constant.ty.is_named(type_name)).collect();
        match self.aliases.get(type_name) {
            Some(Type::Named(target)) if direct.is_empty() => self.constants_of(target),
            _ => direct,
        }
    }
}

impl Type {
    pub fn is_named(&self, wanted: &str) -> bool {
        matches!(self, Self::Named(name) if name == wanted)
    }
}
