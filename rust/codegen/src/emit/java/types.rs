//! Java's names for C's types.

use anyhow::{Result, bail};

use crate::model::{Library, Record, Type, without_version};

pub const DEVICE_POINTER: &str = "CUdeviceptr";

/// The Java primitive that holds a C number or pointer, or the address of a struct that is passed by value.
pub fn primitive(library: &Library, ty: &Type) -> Result<&'static str> {
    Ok(match library.resolve(ty) {
        Type::Void => "void",
        Type::Number(number) => match (number.float, number.size) {
            (true, 4) => "float",
            (true, _) => "double",
            (false, 1) => "byte",
            (false, 2) => "short",
            (false, 4) => "int",
            (false, _) => "long",
        },
        Type::Pointer { .. } | Type::Callback(_) => "long",
        Type::Named(name) if library.records.contains_key(name) => "long",
        other => bail!("no Java primitive holds {other:?}"),
    })
}

/// The class for a C type: `cl_event_info` is `CLEventInfo`, and `cl_semaphore_khr` is `CLSemaphoreKHR`.
pub fn class_name(library: &Library, c_name: &str) -> String {
    const VENDORS: [&str; 8] = ["amd", "arm", "ext", "img", "intel", "khr", "nv", "qcom"];
    let java = &library.description.java;
    let word = |word: &str| {
        let is_acronym = VENDORS.contains(&word) || matches!(word, "d3d10" | "d3d11" | "dx9" | "egl" | "gl" | "svm");
        if is_acronym { word.to_uppercase() } else { capitalized(word) }
    };
    let converted = java
        .prefix
        .as_ref()
        .and_then(|[from, to]| Some(to.clone() + &c_name.strip_prefix(from)?.split('_').map(word).collect::<String>()));
    let borrowed = java.borrowed.get(c_name).and_then(|class| Some(class.rsplit_once('.')?.1.to_owned()));
    java.names.get(c_name).cloned().or(borrowed).or(converted).unwrap_or_else(|| c_name.to_owned())
}

/// The name that a C programmer knows an enum or a struct by, unless it is nested in another or is superseded.
pub fn typedef_of<'a>(library: &'a Library, tag: &'a str) -> Option<&'a str> {
    let bare = ["_enum", "_st", "_struct", "_union"].iter().find_map(|suffix| tag.strip_suffix(suffix));
    let typedefs = library.aliases.iter().filter(|(_, target)| library.names_of(target).any(|name| name == tag));
    let likeness = |name: &&str| (bare.map(without_version) != Some(name), bare != Some(name), name.len());
    // A struct whose tag follows no such convention goes by the typedef that the description names its class for.
    let class = library.description.java.names.get(tag).filter(|_| library.records.contains_key(tag));
    if let Some((typedef, _)) = class.and_then(|class| library.aliases.get_key_value(class)) {
        return Some(typedef);
    }
    match bare {
        None if tag.contains("__bindgen") => None,
        None if !tag.starts_with('_') => Some(tag),
        _ => typedefs.map(|(name, _)| name.as_str()).min_by_key(likeness),
    }
}

/// The structs and unions that get a class, by their typedef.
pub fn structs(library: &Library) -> impl Iterator<Item = (&str, &Record)> {
    let complete = library.records.iter().filter(|(_, record)| !record.is_opaque());
    let named = complete.filter_map(|(tag, record)| Some((typedef_of(library, tag)?, record)));
    named.filter(|(c_name, _)| is_own(library, c_name))
}

/// Whether a type gets a class in this library's package.
pub fn is_own(library: &Library, c_name: &str) -> bool {
    !library.description.java.borrowed.contains_key(c_name)
}

/// The class of the struct that a type stands for.
pub fn struct_class(library: &Library, ty: &Type) -> Option<String> {
    Some(class_name(library, typedef_of(library, library.record_of(ty)?.0)?))
}

/// A number or a handle, which Java passes by value.
pub struct Scalar {
    pub primitive: &'static str,
    pub size: usize,
    /// The record, if it is a handle.
    pub handle: Option<String>,
    /// Whether it is a handle that Java sees as null where C has 0.
    pub nullable: bool,
}

impl Scalar {
    pub fn of(library: &Library, ty: &Type) -> Result<Self> {
        let handle = library.handle_of(ty).map(|name| class_name(library, name));
        let nullable = handle.is_some() && matches!(library.resolve(ty), Type::Pointer { .. });
        Ok(Self { primitive: primitive(library, ty)?, size: library.layout(ty)?.size, handle, nullable })
    }

    pub fn device_pointer() -> Self {
        Self { primitive: "long", size: 8, handle: Some(DEVICE_POINTER.to_owned()), nullable: false }
    }

    pub fn java(&self) -> String {
        self.handle.clone().unwrap_or_else(|| self.primitive.to_owned())
    }

    /// `Int`, as in `getInt`.
    pub fn suffix(&self) -> String {
        capitalized(self.primitive)
    }

    /// Makes Java's value of a primitive, which may be read twice.
    pub fn wrap(&self, raw: &str, optional: bool) -> String {
        match &self.handle {
            Some(class) if optional && self.nullable => format!("{raw} == 0 ? null : new {class}({raw})"),
            Some(class) => format!("new {class}({raw})"),
            None => raw.to_owned(),
        }
    }

    pub fn unwrap(&self, value: &str, optional: bool) -> String {
        match &self.handle {
            Some(_) if optional => format!("{value} == null ? 0 : {value}.address()"),
            Some(_) => format!("{value}.address()"),
            None => value.to_owned(),
        }
    }
}

pub fn is_primitive(java: &str) -> bool {
    java.chars().all(|letter| letter.is_ascii_lowercase())
}

/// Puts `@Nullable` where it is about the whole type.
pub fn nullable(java: &str, optional: bool) -> String {
    match (java.split_once('['), java.split_once('.')) {
        _ if !optional || is_primitive(java) => java.to_owned(),
        (Some((element, rest)), _) if !element.contains('<') => format!("{element} @Nullable [{rest}"),
        (_, Some((outer, inner))) => format!("{outer}.@Nullable {inner}"),
        _ => format!("@Nullable {java}"),
    }
}

pub fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
