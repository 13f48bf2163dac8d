//! Opening and closing a device.

use std::ops::Deref;
use std::sync::Arc;

use crate::backend::{Found, survey};
use crate::memory::{DeviceMemory, retry_after_trim};
use crate::model::{Error, Result, Sampler};

/// An open device. Dropping it waits for its work, and ends its thread.
pub struct Device(Arc<DeviceMemory>);

impl Device {
    /// `limit` is the most bytes of the device's memory that this `Device` may hold.
    pub fn open(id: &str, limit: Option<usize>) -> Result<Self> {
        let devices = id.split(':').next().and_then(survey).map(|survey| &survey.devices[..]).unwrap_or_default();
        let found = devices.iter().find(|found| found.info.id == id);
        Self::start(found.ok_or_else(|| Error::Argument(format!("There is no device {id}.")))?, None, limit)
    }

    /// Opens a device on a context that other code has made, for transfers with that code's memory. It is `None` for
    /// a device that is not listed, such as a sub-device.
    ///
    /// # Safety
    /// The context is of that device. On CUDA it lasts as long as the result.
    pub unsafe fn around(backend: &str, device: usize, context: usize) -> Result<Option<Self>> {
        let found = survey(backend).and_then(|survey| survey.devices.iter().find(|found| found.handle == device));
        found.map(|found| Self::start(found, Some(context), None)).transpose()
    }

    fn start(Found { info, open, .. }: &Found, context: Option<usize>, limit: Option<usize>) -> Result<Self> {
        retry_after_trim(|| DeviceMemory::open(info, open(info, context)?, limit)).map(Self)
    }

    /// The `cl_device_id` or `CUdevice`.
    pub fn driver_handle(&self) -> usize {
        self.backend.driver_device()
    }

    /// The `cl_context` or `CUcontext`.
    pub fn driver_context(&self) -> usize {
        self.backend.driver_context()
    }

    /// What a kernel gets for a sampler.
    pub fn sampler(&self, sampler: Sampler) -> Result<u64> {
        self.backend.sampler(sampler)
    }

    /// Refuses all further work. What is queued goes on.
    pub fn shut(&self) {
        self.order.shut();
    }
}

impl Deref for Device {
    type Target = Arc<DeviceMemory>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.0.close();
    }
}
