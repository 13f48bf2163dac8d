//! The format and size of an image, and the ways to sample one.

use super::{Edge, ImageAccess, Reading};

#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    pub reading: Reading,
    pub channel_size: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    /// A side beyond the image's dimensions is 0.
    pub sides: [usize; 3],
    /// Whether the third side counts pictures, between which no sampler blends.
    pub is_array: bool,
    pub access: ImageAccess,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Sampler {
    pub edge: Edge,
    pub linear: bool,
    pub normalized: bool,
}

impl ImageAccess {
    pub(crate) fn allows(self, wanted: Self) -> bool {
        self == Self::ReadWrite || self == wanted
    }
}

impl ImageShape {
    /// What `kind` returns for an array of pictures.
    pub(crate) const ARRAY: usize = 4;

    /// The number of dimensions, or `ARRAY`.
    pub(crate) fn kind(&self) -> usize {
        if self.is_array { Self::ARRAY } else { self.sides.iter().filter(|side| **side > 0).count() }
    }

    /// The sides, with 1 for those beyond the image's dimensions.
    pub(crate) fn extent(&self) -> [usize; 3] {
        self.sides.map(|side| side.max(1))
    }

    /// The call of `ImageFormat` that makes this format with some number of channels.
    pub(crate) fn format_name(&self, channels: usize) -> String {
        let integers = ["Bytes", "Shorts", "Ints"][self.channel_size / 2];
        match self.reading {
            Reading::Float if self.channel_size == 2 => format!("halves({channels})"),
            Reading::Float => format!("floats({channels})"),
            Reading::Normalized => format!("normalized{integers}({channels})"),
            Reading::Unsigned => format!("unsigned{integers}({channels})"),
            Reading::Signed => format!("{}({channels})", integers.to_lowercase()),
        }
    }

    /// The size of all pixels. It saturates, since the sides are checked later, by the driver.
    pub(crate) fn bytes(&self) -> usize {
        self.extent().into_iter().fold(self.channels * self.channel_size, usize::saturating_mul)
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.sides[0] * self.channels * self.channel_size
    }
}
