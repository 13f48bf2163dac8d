//! Images, which CUDA calls arrays, and the ways to sample them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::backend::{Buffer, DriverImage};
use crate::{Array, Device, Direction, Queue, Region, Result};

/// What kernels may do with an image, in the order of `org.ferrule.Access`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// How a channel's bits are read, in the order of `org.ferrule.ImageFormat.Reading`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Reading {
    Signed,
    Unsigned,
    /// An unsigned integer, as a float from 0 to 1.
    Normalized,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    pub reading: Reading,
    pub channel_size: usize,
    /// 1, 2 or 4.
    pub channels: usize,
    /// The depth is 0 in two dimensions.
    pub sides: [usize; 3],
    pub access: ImageAccess,
}

/// In the order of `org.ferrule.Sampler.Edge`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Edge {
    Clamp,
    Zero,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Sampler {
    pub edge: Edge,
    pub linear: bool,
    pub normalized: bool,
}

pub struct Image {
    /// Stands for the image in the order of work, as one byte.
    token: Array,
    driver: Arc<dyn DriverImage>,
    device: Arc<Device>,
}

impl ImageAccess {
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::WriteOnly, Self::ReadWrite];

    pub(crate) fn allows(self, wanted: Self) -> bool {
        self == Self::ReadWrite || self == wanted
    }
}

impl ImageShape {
    /// The sides, with a depth of 1 in two dimensions.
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

    pub(crate) fn row_bytes(&self) -> usize {
        self.sides[0] * self.channels * self.channel_size
    }
}

impl Image {
    /// Its pixels are whatever the memory held.
    pub fn new(device: &Arc<Device>, shape: ImageShape) -> Result<Self> {
        let driver: Arc<dyn DriverImage> = device.backend.new_image(shape)?.into();
        let token = Array::of_held(device, Buffer::at(0, 1), Arc::new(Arc::clone(&driver)))?;
        Ok(Self { token, driver, device: Arc::clone(device) })
    }

    /// What a launch names this image by.
    pub fn key(&self) -> u64 {
        self.token.key
    }

    /// What a kernel gets. On CUDA that is a texture if there is a sampler, and else a surface.
    pub fn handle(&self, sampler: Option<Sampler>) -> Result<u64> {
        self.driver.handle(sampler)
    }

    /// Enqueues a copy from or to a region that has the image's size.
    pub fn copy(&self, queue: &Queue, direction: Direction, region: &Region<'_>) -> Result<()> {
        queue.device.expect_own(&self.device, "The image")?;
        queue.device.expect_own(region.device(), "The array")?;
        let upload = direction == Direction::Upload;
        let accesses = [self.token.region(0, 1)?.access(upload), region.access(!upload)];
        self.device.submit(queue.id, &accesses, |stream| self.driver.copy(stream, direction, region.span()))
    }
}
