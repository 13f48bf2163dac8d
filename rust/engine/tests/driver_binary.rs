//! This runs on the first OpenCL device, which `./dev test` installs.

use std::ptr::{null, null_mut};

use ferrule_drivers::opencl::*;
use ferrule_engine::{Argument, Device, Direction, Error, Extent, Grid, Kernel, NativeBytes, Program, Transfer};

/// Builds a program with the driver alone, and returns the driver's binary of it.
fn binary_of(device: &Device, text: &str) -> Vec<u8> {
    let (cl, context) = (ferrule_drivers::opencl::load().unwrap(), device.driver_context() as cl_context);
    // SAFETY: the context has one device, so each list of the program has one entry.
    unsafe {
        let program = cl.clCreateProgramWithSource(context, 1, &text.as_ptr().cast(), &text.len()).unwrap();
        cl.clBuildProgram(program, 0, null(), c"-cl-kernel-arg-info".as_ptr(), None, null_mut()).unwrap();
        let mut size = 0usize;
        cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, 8, (&raw mut size).cast(), null_mut()).unwrap();
        let mut binary = vec![0u8; size];
        let mut list = binary.as_mut_ptr();
        cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, (&raw mut list).cast(), null_mut()).unwrap();
        cl.clReleaseProgram(program).unwrap();
        binary
    }
}

#[test]
fn a_drivers_own_binary_loads_and_runs() {
    let device = Device::open("opencl:0", None).unwrap();
    let program =
        Program::load(&device, &binary_of(&device, "kernel void store(global int* out) { *out = 42; }")).unwrap();
    let (kernel, out) = (Kernel::new(&program, "store", "").unwrap(), device.allocate(4, true).unwrap().unwrap());
    let grid = Grid { extent: Extent::Exactly, dimensions: 1, sides: [1; 3], group: [0; 3], cooperative: 0 };
    // SAFETY: any four words are an argument. These are a long, and then an array of ints.
    let [long, array] =
        [[5, 4096, 0, 0], [12, out.key(), 0, 4]].map(|it| unsafe { std::mem::transmute::<[u64; 4], Argument>(it) });
    assert!(matches!(kernel.launch(None, &grid, &[long], ""), Err(Error::Argument(_))));
    kernel.launch(None, &grid, &[array], "").unwrap();
    let mut result = 0i32;
    // SAFETY: `result` outlives the copy.
    let host = unsafe { NativeBytes::new((&raw mut result).cast(), 4, false) };
    if let Some(transfer) = Transfer::begin(&out.region(0, 4).unwrap(), Direction::Download, host).unwrap() {
        while let Some(event) = transfer.advance().unwrap() {
            event.wait().unwrap();
        }
    }
    assert_eq!(result, 42);
}
