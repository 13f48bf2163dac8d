//! The CUDA back end: the driver API on a device's primary context, with NVRTC as its compiler.

mod backend;
mod binary;
mod compiler;
mod context;
mod cubin;
mod events;
mod function;
mod graph;
mod graph_timing;
#[cfg(all(test, target_os = "linux"))]
mod header_tests;
mod image;
mod interop;
mod link;
mod memory;
mod module;
mod nvrtc;
mod precompile;
mod probe;
mod ptx;
mod signature;
mod toolkit;

use std::ffi::CStr;
use std::sync::Arc;

use ferrule_drivers::cuda::{self, *};

use self::backend::Cuda;
pub use self::binary::check_whole;
pub(crate) use self::precompile::Precompiler;
use crate::backend::{Found, Survey};
use crate::model::{DeviceInfo, DeviceKind, Error, Result};

pub(crate) fn discover(survey: &mut Survey) -> Result<()> {
    let cu = cuda::load()?;
    let (major, minor) = cuda::version()?;
    if major < 12 {
        return Err(Error::unavailable(format!(
            "NVIDIA's driver serves CUDA {major}.{minor}, but Ferrule needs 12.0. Install driver 525 or newer."
        )));
    }
    let mut count = 0;
    // SAFETY: the calls write only `count`.
    unsafe { cu.cuInit(0).and_then(|()| cu.cuDeviceGetCount(&mut count)) }
        .map_err(|error| error.because("NVIDIA's driver is installed but offers no GPU. See what nvidia-smi says."))?;
    for index in 0..count {
        let mut gpu = Gpu { cu, device: 0 };
        // SAFETY: it writes only the handle.
        unsafe { cu.cuDeviceGet(&mut gpu.device, index) }?;
        let info = gpu.describe(format!("cuda:{index}"), format!("CUDA {major}.{minor}"))?;
        survey.devices.push(Found {
            info,
            handle: gpu.device as usize,
            open: Box::new(move |_, context| Ok(Arc::new(Cuda::open(gpu, context)?))),
        });
    }
    Ok(())
}

/// A device that need not be open.
#[derive(Clone, Copy)]
struct Gpu {
    cu: &'static Table,
    device: CUdevice,
}

impl Gpu {
    fn attribute(self, attribute: CUdevice_attribute) -> Result<usize> {
        let mut value = 0;
        // SAFETY: it writes only `value`.
        unsafe { self.cu.cuDeviceGetAttribute(&mut value, attribute, self.device) }?;
        Ok(value as usize)
    }

    /// The three attributes of x, y and z, which are numbered in a row.
    fn sides(self, x: CUdevice_attribute) -> Result<[usize; 3]> {
        Ok([self.attribute(x)?, self.attribute(x + 1)?, self.attribute(x + 2)?])
    }

    /// The compute capability, such as 90 for 9.0.
    fn capability(self) -> Result<i32> {
        let major = self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        Ok((major * 10 + self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?) as i32)
    }

    fn describe(self, id: String, driver: String) -> Result<DeviceInfo> {
        let (mut name, mut memory) = ([0u8; 256], 0);
        // SAFETY: the calls write within `name`, short of its last NUL, and `memory`.
        unsafe {
            self.cu.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, self.device)?;
            self.cu.cuDeviceTotalMem_v2(&mut memory, self.device)?;
        }
        Ok(DeviceInfo {
            id,
            name: text(&name),
            vendor: "NVIDIA Corporation".to_owned(),
            driver,
            kind: DeviceKind::Gpu,
            compute_units: self.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            memory,
            max_allocation: memory,
            local_memory: self.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            max_group_size: self.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            slice_alignment: 1,
            shares_host_memory: self.attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
            has_double: true,
            has_long_atomics: true,
            has_exact_division: true,
        })
    }
}

/// What a driver wrote into a buffer, up to its NUL.
fn text(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().trim_end().to_owned()
}
