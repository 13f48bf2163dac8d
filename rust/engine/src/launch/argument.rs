//! What Java passes to a kernel.

use std::fmt;

use crate::Region;

/// Java's primitive types, in the order of `org.ferrule.internal.Element`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Element {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Element {
    pub const ALL: [Self; 8] =
        [Self::Boolean, Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long, Self::Float, Self::Double];

    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Short | Self::Char => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }

    #[inline]
    pub(super) fn is_integer(self) -> bool {
        !matches!(self, Self::Boolean | Self::Float | Self::Double)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// An integer's value, or the bits of a float or a double.
    Scalar(Element, i64),
    Array(Element, Region<'a>),
    /// So many bytes of local memory.
    Local(Element, usize),
    /// Anything else, in words.
    Other(&'a str),
}

impl fmt::Display for Argument<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(Element::Boolean, value) => write!(formatter, "the boolean {}", value != 0),
            Self::Scalar(Element::Float, bits) => write!(formatter, "the float {:?}", f32::from_bits(bits as u32)),
            Self::Scalar(Element::Double, bits) => write!(formatter, "the double {:?}", f64::from_bits(bits as u64)),
            Self::Scalar(element, value) => write!(formatter, "the {element} {value}"),
            Self::Array(element, _) => write!(formatter, "a DeviceArray of {element}[]"),
            Self::Local(element, _) => write!(formatter, "a LocalMemory of {element}[]"),
            Self::Other(words) => formatter.write_str(words),
        }
    }
}
