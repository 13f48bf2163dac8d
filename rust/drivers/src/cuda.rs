//! The CUDA driver API.

use std::sync::LazyLock;

use crate::Result;
pub use crate::generated::cuda::*;
use crate::library::Search;

/// By versioned name only: a plain `libcuda.so` is often a toolkit's stub.
const FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

static TABLE: LazyLock<Result<Table>> = LazyLock::new(|| {
    let search = Search {
        title: "The CUDA driver",
        setting: "ferrule.cuda.library",
        candidates: vec![FILE.into()],
        landmark: "cuInit",
        advice: "For an NVIDIA GPU, install NVIDIA's driver, 525 or newer",
    };
    // SAFETY: the library exports the driver API, whose symbols keep their types in every version.
    Ok(unsafe { Table::bind(&search.run()?) })
});

/// Loads the driver, without initialising it.
#[inline]
pub fn load() -> Result<&'static Table> {
    TABLE.as_ref().map_err(Clone::clone)
}

/// The newest CUDA that the driver serves, as major and minor version.
pub fn version() -> Result<(i32, i32)> {
    let mut version = 0;
    // SAFETY: it writes one int, and works before `cuInit`.
    unsafe { load()?.cuDriverGetVersion(&mut version) }?;
    Ok((version / 1000, version % 1000 / 10))
}

/// The compute capability of each GPU, such as 90. This initialises the driver.
pub(crate) fn capabilities() -> Result<Vec<i32>> {
    let (cu, mut count) = (load()?, 0);
    // SAFETY: the calls write only the numbers that they are given.
    unsafe {
        cu.cuInit(0)?;
        cu.cuDeviceGetCount(&mut count)?;
        let capability = |index| {
            let (mut device, mut major, mut minor) = (0, 0, 0);
            cu.cuDeviceGet(&mut device, index)?;
            cu.cuDeviceGetAttribute(&mut major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)?;
            cu.cuDeviceGetAttribute(&mut minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)?;
            Ok(major * 10 + minor)
        };
        (0..count).map(capability).collect()
    }
}
