//! OpenCL, through the system's ICD loader.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::Result;
pub use crate::generated::opencl::*;
use crate::library::Search;

/// What to install where there is no loader or no platform, as a sentence without its full stop.
pub const ADVICE: &str = "For OpenCL, install your GPU vendor's driver, or PoCL to run on the processor \
                          (on Debian and Ubuntu: apt install pocl-opencl-icd)";

const FILE: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

static TABLE: LazyLock<Result<Table>> = LazyLock::new(|| {
    let search = Search {
        title: "The OpenCL loader",
        setting: "ferrule.opencl.library",
        candidates: preloaded_oclgrind().into_iter().chain([FILE.into()]).collect(),
        landmark: "clGetPlatformIDs",
        advice: ADVICE,
    };
    // Another loader than the system's may look for its drivers elsewhere.
    #[cfg(target_os = "linux")]
    if search.candidates.len() == 1 && crate::settings::get(search.setting).is_none() {
        crate::icd::bind_drivers();
    }
    // SAFETY: the library exports OpenCL, whose symbols keep their types in every version.
    Ok(unsafe { Table::bind(&search.run()?) })
});

#[inline]
pub fn load() -> Result<&'static Table> {
    TABLE.as_ref().map_err(Clone::clone)
}

/// Works round the faults of those drivers whose devices have been listed.
pub fn mend_drivers() {
    #[cfg(target_os = "linux")]
    crate::pocl::keep_kernels_loaded();
}

/// A sentence for each driver that is registered with the loader but cannot be loaded. Call it after listing platforms.
pub fn unloadable_drivers() -> Vec<String> {
    #[cfg(target_os = "linux")]
    return crate::icd::unloadable_drivers();
    #[cfg(not(target_os = "linux"))]
    Vec::new()
}

/// `oclgrind java ...` preloads its own OpenCL. A driver behind the loader would call into that, and crash.
fn preloaded_oclgrind() -> Option<PathBuf> {
    env::var("LD_PRELOAD").ok()?.split([':', ' ']).find(|file| file.contains("liboclgrind-rt")).map(PathBuf::from)
}
