//! Java's primitive types.

use std::fmt;

use super::Element;

impl Element {
    /// Reads an element from the low three bits of a number.
    #[inline]
    pub fn of(code: usize) -> Self {
        Self::ALL[code % Self::ALL.len()]
    }

    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Short | Self::Char => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }

    /// The least and the greatest value. If both pass for a parameter unchanged, every value does.
    pub(crate) fn extremes(self) -> [i64; 2] {
        let unused_bits = 64 - 8 * self.size();
        match self {
            Self::Boolean | Self::Float | Self::Double => [0, 1],
            Self::Char => [0, u16::MAX.into()],
            _ => [i64::MIN >> unused_bits, i64::MAX >> unused_bits],
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        !matches!(self, Self::Boolean | Self::Float | Self::Double)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
