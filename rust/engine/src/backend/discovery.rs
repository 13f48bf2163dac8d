//! The devices of this machine.

use std::sync::{Arc, LazyLock};

use super::{Backend, cuda, opencl};
use crate::model::{DeviceInfo, Result};

/// Opens a device, in the driver context that is passed or else in one of its own.
type Opener = Box<dyn Fn(&DeviceInfo, Option<usize>) -> Result<Arc<dyn Backend>> + Send + Sync>;

pub(crate) struct Found {
    pub info: DeviceInfo,
    /// The `cl_device_id` or `CUdevice`.
    pub handle: usize,
    pub open: Opener,
}

#[derive(Default)]
pub struct Survey {
    pub(crate) devices: Vec<Found>,
    /// Why there are not more devices, and what to install.
    pub misses: Vec<String>,
}

impl Survey {
    pub fn devices(&self) -> impl Iterator<Item = &DeviceInfo> {
        self.devices.iter().map(|found| &found.info)
    }
}

static CUDA: LazyLock<Survey> = LazyLock::new(|| run(cuda::discover));
static OPENCL: LazyLock<Survey> = LazyLock::new(|| run(opencl::discover));

/// The devices of the back end `cuda` or `opencl`. Each starts its drivers only when it is first asked.
pub fn survey(backend: &str) -> Option<&'static Survey> {
    match backend {
        "cuda" => Some(&CUDA),
        "opencl" => Some(&OPENCL),
        _ => None,
    }
}

fn run(discover: fn(&mut Survey) -> Result<()>) -> Survey {
    let mut survey = Survey::default();
    if let Err(error) = discover(&mut survey) {
        survey.misses.push(error.to_string());
    }
    survey
}
