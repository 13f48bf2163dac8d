//! The precautions that a driver has been shown not to need.
//!
//! By default Ferrule does what is right on every driver, including those that it has never met. A driver is listed here
//! only where a precaution costs time, and tests on that driver have shown that it can do without.

use ferrule_drivers::opencl::*;

use super::Target;
use super::query::Query;

#[derive(Clone, Copy)]
pub struct Shortcuts {
    /// Enqueued work starts without `clFlush`, which would add a fifth to a launch on an H100. Mesa waits for the flush,
    /// and Windows may hold any GPU's work back.
    pub starts_work_itself: bool,
    /// A fill is right without an event, which would double its cost on an H100. Apple's driver corrupts the data.
    pub fills_without_event: bool,
    /// A marker has a reliable time. Elsewhere only a real command is sure to have one.
    pub times_markers: bool,
    /// A buffer that is given the host's memory is that memory, with no copy to keep in step.
    pub works_in_host_memory: bool,
}

impl Shortcuts {
    pub fn of(target: Target) -> Self {
        let (name, device) = (target.platform_name(), target.about());
        let has = |name, bit: cl_bitfield| device.number(name).is_ok_and(|bits| bits as cl_bitfield & bit != 0);
        let is_nvidia = name == "NVIDIA CUDA";
        Self {
            // WSL is Linux over the Windows driver, which it reaches through this device file.
            starts_work_itself: is_nvidia && cfg!(target_os = "linux") && !std::path::Path::new("/dev/dxg").exists(),
            fills_without_event: is_nvidia,
            times_markers: is_nvidia,
            // It takes a callback that tells when the memory is free, and Wine passes none on.
            works_in_host_memory: cfg!(unix)
                && name == "Portable Computing Language"
                && has(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU)
                && has(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
        }
    }
}
