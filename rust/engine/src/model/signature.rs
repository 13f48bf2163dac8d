//! Kernel parameters, as the device's compiler reports them.
//!
//! These types are part of the bytes that users store. `program::saved` says what a change to them takes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ImageAccess, Space};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Parameter {
    /// The parameter's name. CUDA's compiler does not report it.
    pub name: Option<String>,
    /// The type as the source language spells it: `global const float*`.
    pub spelling: String,
    pub space: Space,
    /// `is_const` and `is_volatile` describe what a pointer points to.
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub(crate) kind: Kind,
    /// The type of the value, or of what it points to, by a name that the source's compiler knows.
    pub(crate) target: String,
}

/// What a kernel's source says about its launches, and what it needs.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Attributes {
    pub required_group: Option<[usize; 3]>,
    pub group_hint: Option<[usize; 3]>,
    pub vector_hint: Option<String>,
    /// CUDA's two launch bounds.
    pub most_threads: Option<usize>,
    pub least_groups: Option<usize>,
    pub registers: Option<usize>,
    /// The bytes of local memory that it declares.
    pub local_memory: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Kind {
    Value(Type),
    Pointer {
        to: Type,
        read_only: bool,
    },
    /// A pointer to OpenCL's local memory.
    Local(Type),
    /// An OpenCL image. The dimensions are as `ImageShape::kind` gives them, and 0 for the kinds that Ferrule does not make.
    Image {
        dimensions: usize,
        access: ImageAccess,
    },
    Sampler,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Type {
    Void,
    Number(Number),
    Vector(Number, usize),
    /// All that a binary tells of a value: its size, and whether it is known not to be a float.
    Bits {
        size: usize,
        integer: bool,
    },
    /// CUDA's texture and surface objects. To the compiler they are 64-bit integers.
    Texture,
    Surface,
    /// A pointer, as a member or as what another pointer points to. Only CUDA's compiler tells it from `Other`.
    Address,
    /// A struct, an array, or the like.
    Other,
    /// The type is not known, because the program came from a binary.
    Unknown,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) enum Number {
    Bool,
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    BFloat16,
}

/// Names a member of a type, for a question to the compiler.
#[derive(Clone, Eq, Hash, PartialEq, Serialize)]
pub struct MemberName {
    pub ty: String,
    /// The C expression that reaches the member, such as `inner.values[0]`. The empty path is the type itself.
    pub path: String,
}

impl MemberName {
    pub fn new(ty: &str, path: &str) -> Self {
        Self { ty: ty.to_owned(), path: path.to_owned() }
    }
}

/// What a compiler says about a member of a struct.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Fact {
    pub offset: usize,
    pub size: usize,
    pub align: usize,
    pub ty: Type,
    pub spelling: String,
}

impl Parameter {
    /// A value without a name.
    pub(crate) fn value(spelling: &str, ty: Type) -> Self {
        Self {
            name: None,
            spelling: spelling.to_owned(),
            space: Space::Private,
            is_const: false,
            is_volatile: false,
            is_restrict: false,
            kind: Kind::Value(ty),
            target: spelling.to_owned(),
        }
    }

    /// What the kernel may do with it, if it is an image.
    pub fn access(&self) -> Option<ImageAccess> {
        match self.kind {
            Kind::Image { access, .. } => Some(access),
            Kind::Value(Type::Texture) => Some(ImageAccess::ReadOnly),
            Kind::Value(Type::Surface) => Some(ImageAccess::ReadWrite),
            _ => None,
        }
    }
}

impl Number {
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::BFloat16 => 2,
            Self::Signed(size) | Self::Unsigned(size) | Self::Float(size) => size,
        }
    }
}

impl Type {
    /// Reads a built-in type of OpenCL C or CUDA C++, where `long` has `long_size` bytes.
    pub fn built_in(name: &str, long_size: usize) -> Option<Self> {
        if let Some(rest) = name.strip_prefix("__nv_") {
            return Self::narrow_float(rest);
        }
        let name = name.replace("unsigned ", "u").replace("signed ", "").replace("long long", "longlong");
        // CUDA 13 has `double4_16a` and its like, which differ from `double4` in alignment at most.
        let name = name.strip_suffix("_16a").or_else(|| name.strip_suffix("_32a")).unwrap_or(&name);
        let base = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let integer = |name| match name {
            "char" => Some(1),
            "short" => Some(2),
            "int" => Some(4),
            "long" => Some(long_size),
            "longlong" => Some(8),
            _ => None,
        };
        let number = match base {
            "void" if base == name => return Some(Self::Void),
            "bool" => Number::Bool,
            "half" | "__half" => Number::Float(2),
            "float" => Number::Float(4),
            "double" => Number::Float(8),
            _ => {
                integer(base).map(Number::Signed).or_else(|| integer(base.strip_prefix('u')?).map(Number::Unsigned))?
            }
        };
        match &name[base.len()..] {
            "" | "1" => Some(Self::Number(number)),
            lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Self::Vector(number, lanes.parse().ok()?)),
            _ => None,
        }
    }

    /// Reads what follows `__nv_` in the names of CUDA's bfloat16 and 8-bit floats.
    fn narrow_float(name: &str) -> Option<Self> {
        Some(match name.split_once('_').map_or(name, |(width, _)| width) {
            "bfloat16" if name == "bfloat16" => Self::Number(Number::BFloat16),
            "bfloat162" if name == "bfloat162" => Self::Vector(Number::BFloat16, 2),
            "fp8" => Self::Number(Number::Float(1)),
            "fp8x2" => Self::Vector(Number::Float(1), 2),
            "fp8x4" => Self::Vector(Number::Float(1), 4),
            _ => return None,
        })
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(formatter, "{} {name}", self.spelling),
            None => formatter.write_str(&self.spelling),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_types_of_both_languages_are_read() {
        for (name, expected) in [
            ("unsigned int", Type::Number(Number::Unsigned(4))),
            ("signed char", Type::Number(Number::Signed(1))),
            ("unsigned long long", Type::Number(Number::Unsigned(8))),
            ("uchar16", Type::Vector(Number::Unsigned(1), 16)),
            ("__half2", Type::Vector(Number::Float(2), 2)),
            ("double4_32a", Type::Vector(Number::Float(8), 4)),
        ] {
            assert_eq!(Type::built_in(name, 8), Some(expected), "{name}");
        }
    }

    #[test]
    fn other_names_are_not_taken_for_built_in_ones() {
        for name in ["real", "int32", "float5", "ufloat", "struct Body", ""] {
            assert_eq!(Type::built_in(name, 8), None, "{name}");
        }
    }
}
