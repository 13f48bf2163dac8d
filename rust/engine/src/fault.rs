//! A GPU reports a kernel's fault at some later call, so the error must point back at the launches.

use std::sync::{Arc, Weak};

use ferrule_drivers::cuda::*;
use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use crate::{Device, Error};

const REMEMBERED: usize = 4;

/// All of them, since the Devices on one CUDA GPU share a context, and so its faults.
static OPEN: Mutex<Vec<Weak<Device>>> = Mutex::new(Vec::new());

/// The names of the kernels that a device launched last, newest first.
#[derive(Default)]
pub struct Launches(Vec<Arc<str>>);

impl Launches {
    #[inline]
    pub fn note(&mut self, name: &Arc<str>) {
        if !self.0.first().is_some_and(|newest| Arc::ptr_eq(newest, name)) {
            self.promote(name);
        }
    }

    #[inline(never)]
    fn promote(&mut self, name: &Arc<str>) {
        match self.0.iter().position(|known| Arc::ptr_eq(known, name)) {
            Some(index) => self.0[..=index].rotate_right(1),
            None => {
                self.0.truncate(REMEMBERED - 1);
                self.0.insert(0, Arc::clone(name));
            }
        }
    }
}

/// Those of some launches that would be remembered, oldest first.
pub fn last_of<'a>(names: impl Iterator<Item = &'a Arc<str>>) -> Vec<Arc<str>> {
    let mut launches = Launches::default();
    names.for_each(|name| launches.note(name));
    launches.0.into_iter().rev().collect()
}

pub fn watch(device: &Arc<Device>) {
    let mut open = OPEN.lock();
    open.retain(|device| device.strong_count() > 0);
    open.push(Arc::downgrade(device));
}

/// Names the suspects, if an error is that of a fault. The caller holds no lock.
#[cold]
pub fn explain_fault(error: Error) -> Error {
    let Error::Driver(ferrule_drivers::Error::Failed { function, status, .. }) = &error else { return error };
    let (backend, tool) = match function.starts_with("cu") {
        true if is_cuda_fault(status.code as u32) => ("cuda", "compute-sanitizer"),
        false if is_opencl_fault(function, status.code) => ("opencl", "Oclgrind"),
        _ => return error,
    };
    let devices: Vec<_> = OPEN.lock().iter().filter_map(Weak::upgrade).collect();
    let suspects = devices.iter().filter(|device| device.info.id.starts_with(backend)).filter_map(|device| {
        let names = device.order.lock().launches.0.join(", ");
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
