//! Kernel parameters, as the device's compiler reports them.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// CUDA's compiler gives none.
    pub name: Option<String>,
    /// The type as the source language spells it: `global const float*`.
    pub spelling: String,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Value(Type),
    Pointer {
        to: Type,
        read_only: bool,
    },
    /// A pointer to OpenCL's local memory.
    Local(Type),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    Number(Number),
    Vector(Number, usize),
    /// All that a binary tells of a value: its size, and whether it is known not to be a float.
    Bits {
        size: usize,
        integer: bool,
    },
    /// A struct, an image, or the like.
    Other,
    /// A binary does not tell.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Bool,
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Number {
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(size) | Self::Unsigned(size) | Self::Float(size) => size,
        }
    }
}

impl Type {
    /// Reads a built-in type of OpenCL C or CUDA C++, where `long` has `long_size` bytes.
    pub fn built_in(name: &str, long_size: usize) -> Option<Self> {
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
