//! Images, which CUDA calls arrays.

use std::sync::Arc;

use super::{Array, DeviceMemory};
use crate::backend::DriverImage;
use crate::model::{ImageShape, Result, Sampler};

pub struct Image {
    /// Stands for the image in the order of work, as one byte.
    pub(crate) token: Array,
    pub(crate) driver: Arc<dyn DriverImage>,
}

impl DeviceMemory {
    /// The pixels are whatever the memory held. Like `allocate`, it returns `None` if the device is too full.
    pub fn allocate_image(self: &Arc<Self>, shape: ImageShape) -> Result<Option<Image>> {
        self.order.check_open()?;
        // An image that is larger than the device is left for the driver to refuse, which names the limit.
        let made =
            self.with_room(shape.bytes().min(self.info.memory), |charge| match self.backend.new_image(shape) {
                Err(error) if error.is_out_of_memory() => Ok(None),
                outcome => Ok(Some((Arc::<dyn DriverImage>::from(outcome?), charge))),
            })?;
        Ok(made.map(|made| Image { driver: Arc::clone(&made.0), token: Array::token(self, Box::new(made)) }))
    }
}

impl Image {
    /// What a launch names this image by.
    pub fn key(&self) -> u64 {
        self.token.key()
    }

    /// What a kernel gets. On CUDA that is a texture if there is a sampler, and else a surface.
    pub fn handle(&self, sampler: Option<Sampler>) -> Result<u64> {
        self.driver.handle(sampler)
    }
}
