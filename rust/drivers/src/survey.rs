//! What was found of each vendor's library, in words for its user.

use crate::{Result, cuda, nvrtc, opencl};

/// For each library its version and file, or else what was tried and what to install.
pub fn libraries() -> [String; 3] {
    [driver(), compiler(), loader()].map(|found| found.unwrap_or_else(|miss| miss.to_string()))
}

fn driver() -> Result<String> {
    let (major, minor) = cuda::version()?;
    Ok(format!("The CUDA driver, for CUDA {major}.{minor}{}", place(cuda::load()?.cuInit.get()? as usize)))
}

fn compiler() -> Result<String> {
    let (table, mut major, mut minor) = (nvrtc::load()?, 0, 0);
    // SAFETY: it writes two ints.
    unsafe { table.nvrtcVersion(&mut major, &mut minor) }?;
    Ok(format!("NVRTC {major}.{minor}: {}", nvrtc::file()?.display()))
}

/// A loader has no version to ask for. Each device tells its own.
fn loader() -> Result<String> {
    Ok(format!("The OpenCL loader{}", place(opencl::load()?.clGetPlatformIDs.get()? as usize)))
}

fn place(function: usize) -> String {
    crate::library::file_of(function).map_or_else(String::new, |file| format!(": {}", file.display()))
}
