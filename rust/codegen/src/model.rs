//! A C library as the emitters see it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::description::Description;
use crate::parse::Version;

#[derive(Debug)]
pub struct Library {
    pub description: Description,
    /// Typedefs. An enum is a typedef of an integer, since a newer driver may return a value that it does not list.
    pub aliases: BTreeMap<String, Type>,
    pub records: BTreeMap<String, Record>,
    /// In the order of their declaration.
    pub constants: Vec<Constant>,
    pub functions: BTreeMap<String, Signature>,
    /// By an item's name, and for a member by `record.member`.
    pub origins: BTreeMap<String, Origin>,
    /// The functions that return a struct. In the model they write it to a last parameter.
    pub returning_structs: BTreeSet<String>,
    /// The structs of `description.before`, as they were.
    pub earlier_records: BTreeMap<String, Record>,
}

/// What brought an item.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Origin {
    Version(Version),
    Extension(String),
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
        // C has `default_` as it stands, since that word is C's own too.
        self.name.strip_suffix('_').filter(|name| *name != "default").unwrap_or(&self.name)
    }

    /// Whether it is a struct or union whose members count as those of the record around it.
    pub fn is_anonymous(&self) -> bool {
        self.name.starts_with("__bindgen_anon")
    }
}

impl Record {
    /// Whether C declares it without members.
    pub fn is_opaque(&self) -> bool {
        self.fields.iter().all(|field| field.name == "_unused")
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

    /// A type's name, the name that this is a typedef of, and so on.
    pub fn names_of<'a>(&'a self, ty: &'a Type) -> impl Iterator<Item = &'a str> {
        std::iter::successors(ty.name(), |name| self.aliases.get(*name)?.name())
    }

    /// The record that a type stands for, with the record's own name.
    pub fn record_of(&self, ty: &Type) -> Option<(&String, &Record)> {
        self.records.get_key_value(self.resolve(ty).name()?)
    }

    /// The name of the handle that a type is.
    pub fn handle_of<'a>(&'a self, ty: &'a Type) -> Option<&'a str> {
        let is_opaque = |to: &Type| self.record_of(to).is_some_and(|(_, record)| record.is_opaque());
        self.names_of(ty).find(|name| {
            self.description.handles.matches(name)
                || matches!(self.aliases.get(*name), Some(Type::Pointer { to, .. }) if is_opaque(to))
        })
    }

    /// What a pointer points to, and whether that is `const`. A handle is no pointer.
    pub fn pointee<'a>(&'a self, ty: &'a Type) -> Option<(&'a Type, bool)> {
        match self.resolve(ty) {
            Type::Pointer { to, constant } if self.handle_of(ty).is_none() => Some((to, *constant)),
            _ => None,
        }
    }

    /// The typedef that a callback goes by, even where a function spells its type out.
    pub fn callback_of(&self, ty: &Type) -> Option<(&str, &Signature)> {
        let types = |signature: &'_ Signature| signature.parameters.iter().map(|it| it.ty.clone()).collect::<Vec<_>>();
        let Type::Callback(wanted) = self.resolve(ty) else { return None };
        self.callbacks().find(|(name, it)| ty.name().map_or_else(|| types(it) == types(wanted), |own| own == *name))
    }

    /// The callback types that the description lists.
    pub fn callbacks(&self) -> impl Iterator<Item = (&str, &Signature)> {
        self.description.callbacks.keys().filter_map(|name| match self.aliases.get(name)? {
            Type::Callback(signature) => Some((name.as_str(), &**signature)),
            _ => None,
        })
    }

    /// The constants of an enum, or those declared with a typedef.
    pub fn constants_of(&self, type_name: &str) -> Vec<&Constant> {
        let direct: Vec<_> = self.constants.iter().filter(|constant| constant.ty.is_named(type_name)).collect();
        match self.aliases.get(type_name) {
            Some(Type::Named(target)) if direct.is_empty() => self.constants_of(target),
            _ => direct,
        }
    }

    /// Whether a result is a status code. OpenCL's functions return the type that its codes are a group of.
    pub fn is_status(&self, result: &Type) -> bool {
        let status = &self.description.status;
        result.is_named(status) || (result.name().is_some() && self.aliases.get(status) == Some(result))
    }

    /// The extension that an item belongs to.
    pub fn extension_of(&self, item: &str) -> Option<&str> {
        match self.origins.get(item)? {
            Origin::Extension(extension) => Some(extension),
            Origin::Version(_) => None,
        }
    }

    /// The version that brought an item, if that is later than the baseline.
    pub fn version_of(&self, item: &str) -> Option<Version> {
        match self.origins.get(item)? {
            Origin::Version(version) if version.to_string() != self.description.baseline => Some(*version),
            _ => None,
        }
    }

    /// Whether the description's general rules are known to be right for a function or a callback.
    pub fn is_reviewed(&self, item: &str) -> Result<bool> {
        let description = &self.description;
        Ok(match self.origins.get(item) {
            Some(Origin::Version(version)) => *version <= Version::parse(&description.reviewed)?,
            Some(Origin::Extension(name)) => description.platforms.iter().any(|it| it.reviewed.0.contains(name)),
            None => false,
        })
    }

    /// What brought an item, in words.
    pub fn since(&self, item: &str) -> String {
        let (title, baseline) = (&self.description.title, &self.description.baseline);
        match (self.extension_of(item), self.version_of(item)) {
            (Some(extension), _) => extension.to_owned(),
            (_, Some(version)) => format!("{title} {version}"),
            _ if baseline == "1.0" => format!("{title} {baseline}"),
            _ => format!("{title} {baseline} or earlier"),
        }
    }
}

impl Type {
    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    pub fn is_named(&self, wanted: &str) -> bool {
        self.name() == Some(wanted)
    }
}

/// `cublasSdot_v2_64`, whose sizes have 64 bits, becomes `cublasSdot`.
pub fn stem(name: &str) -> &str {
    without_version(name.strip_suffix("_64").unwrap_or(name))
}

/// `cuMemAlloc_v2` becomes `cuMemAlloc`.
pub fn without_version(name: &str) -> &str {
    name.rsplit_once("_v").filter(|(_, version)| version.parse::<u8>().is_ok()).map_or(name, |(plain, _)| plain)
}
