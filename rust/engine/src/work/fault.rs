//! A GPU reports a kernel's fault at some later call, so the error must point back at the launches.

use ferrule_drivers::cuda::*;
use ferrule_drivers::opencl::*;

use crate::memory::open_devices;
use crate::model::Error;

/// Names the suspects, if an error is that of a fault. The caller holds no lock.
#[cold]
pub fn explain_fault(error: Error) -> Error {
    let Error::Driver(ferrule_drivers::Error::Failed { function, status, .. }) = &error else { return error };
    let (backend, tool) = match function.starts_with("cu") {
        true if is_cuda_fault(status.code as u32) => ("cuda", "compute-sanitizer"),
        false if is_opencl_fault(function, status.code) => ("opencl", "Oclgrind"),
        _ => return error,
    };
    // The Devices on one CUDA GPU share a context, and so its faults.
    let devices = open_devices();
    let suspects = devices.iter().filter(|device| device.info.id.starts_with(backend)).filter_map(|device| {
        let names = device.order.last_launches().names().cloned().collect::<Vec<_>>().join(", ");
        (!names.is_empty()).then(|| format!(" The last kernels on {}, newest first: {names}.", device.info.id))
    });
    let suspects: String = suspects.collect();
    error.because(format!(
        "The cause is earlier work, such as a kernel that ran out of bounds.{suspects} {tool} finds the place."
    ))
}

fn is_cuda_fault(code: u32) -> bool {
    matches!(
        code,
        CUDA_ERROR_ILLEGAL_ADDRESS | CUDA_ERROR_LAUNCH_TIMEOUT | CUDA_ERROR_ASSERT | CUDA_ERROR_HARDWARE_STACK_ERROR
            ..=CUDA_ERROR_LAUNCH_FAILED
    )
}

/// OpenCL has no code for it. But the engine's handles are valid, so nothing else makes a wait or a copy fail.
fn is_opencl_fault(function: &str, code: i32) -> bool {
    /// What NVIDIA's driver returns.
    const ILLEGAL_ACCESS: i32 = -9999;
    let waits = ["clFinish", "clFlush", "clWaitForEvents", "clGetEventInfo"].contains(&function);
    let is_work =
        function.starts_with("clEnqueue") && !["clEnqueueNDRangeKernel", "clEnqueueMapBuffer"].contains(&function);
    match code {
        ILLEGAL_ACCESS | CL_INVALID_COMMAND_QUEUE | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => true,
        CL_OUT_OF_RESOURCES => waits || is_work,
        _ => function == "clGetEventInfo",
    }
}
