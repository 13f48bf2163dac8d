use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use ferrule_drivers::Result;
use ferrule_drivers::opencl::{self, *};

use crate::{Baseline, Client, REQUEST_FLOATS};

pub struct OpenCl {
    cl: &'static Table,
    device: cl_device_id,
    context: cl_context,
    program: cl_program,
    queue: cl_command_queue,
    kernel: cl_kernel,
    /// The buffer, the kernel's two arrays, and what holds the pinned memory.
    mems: [cl_mem; 4],
    pinned: *mut c_void,
    first_result: Duration,
}

impl OpenCl {
    pub fn open(name: &str, source: &str, bytes: usize) -> Result<Self> {
        let cl = opencl::load()?;
        let device = find(cl, name)?;
        // SAFETY: the arguments are as OpenCL specifies them. The queue and the kernel keep their context and program.
        unsafe {
            let context = cl.clCreateContext(null(), 1, &device, None, null_mut())?;
            let start = Instant::now();
            let program = cl.clCreateProgramWithSource(context, 1, &source.as_ptr().cast(), &source.len())?;
            cl.clBuildProgram(program, 1, &device, null(), None, null_mut())?;
            let mut it = Self::on(cl, device, context, program, bytes)?;
            Baseline::launch(&it, 1, false)?;
            it.first_result = start.elapsed();
            cl.clReleaseProgram(program)?;
            cl.clReleaseContext(context)?;
            Ok(it)
        }
    }

    fn on(
        cl: &'static Table,
        device: cl_device_id,
        context: cl_context,
        program: cl_program,
        bytes: usize,
    ) -> Result<Self> {
        let none = null_mut();
        // SAFETY: the arguments are as OpenCL specifies them.
        unsafe {
            let queue = cl.clCreateCommandQueue(context, device, 0)?;
            let kernel = cl.clCreateKernel(program, c"scale".as_ptr())?;
            let mem = |flags, bytes| cl.clCreateBuffer(context, CL_MEM_READ_WRITE | flags, bytes, null_mut());
            let mems = [mem(0, bytes)?, mem(0, 1024)?, mem(0, 1024)?, mem(CL_MEM_ALLOC_HOST_PTR, bytes)?];
            let pinned =
                cl.clEnqueueMapBuffer(queue, mems[3], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, none, none)?;
            pinned.write_bytes(0x3c, bytes);
            let it = Self { cl, device, context, program, queue, kernel, mems, pinned, first_result: Duration::ZERO };
            it.set(0, 2f32).and(it.set(1, mems[1])).and(it.set(2, mems[2])).and(it.set(3, 256))?;
            Ok(it)
        }
    }

    fn set<T>(&self, index: cl_uint, value: T) -> Result<()> {
        // SAFETY: the value has the stated size.
        unsafe { self.cl.clSetKernelArg(self.kernel, index, size_of::<T>(), (&raw const value).cast()) }
    }
}

fn find(cl: &Table, name: &str) -> Result<cl_device_id> {
    let (mut platforms, mut devices, mut text) = ([null_mut(); 16], [null_mut(); 16], [0u8; 1024]);
    let (mut platform_count, mut device_count) = (0, 0);
    // SAFETY: each call is told the size of what it fills.
    unsafe {
        cl.clGetPlatformIDs(16, platforms.as_mut_ptr(), &mut platform_count)?;
        for platform in platforms.into_iter().take(platform_count as usize) {
            let listed = cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices.as_mut_ptr(), &mut device_count);
            for device in devices.into_iter().take(listed.map_or(0, |()| device_count as usize)) {
                cl.clGetDeviceInfo(device, CL_DEVICE_NAME, text.len(), text.as_mut_ptr().cast(), null_mut())?;
                if CStr::from_bytes_until_nul(&text).is_ok_and(|found| found.to_string_lossy().trim() == name) {
                    return Ok(device);
                }
            }
        }
    }
    Err(ferrule_drivers::Error::Unavailable(format!("No OpenCL device is called {name}.")))
}

impl Baseline for OpenCl {
    /// Only an argument that changes is set, which is the least that C can do.
    fn launch(&self, count: i32, vary: bool) -> Result<()> {
        self.set(3, 256)?;
        for index in 0..count {
            if vary {
                self.set(3, 255 + index % 2)?;
            }
            // SAFETY: every argument is set.
            unsafe {
                self.cl.clEnqueueNDRangeKernel(self.queue, self.kernel, 1, null(), &256, &256, 0, null(), null_mut())
            }?;
        }
        // SAFETY: the queue is live.
        unsafe { self.cl.clFinish(self.queue) }
    }

    fn first_result(&self) -> Duration {
        self.first_result
    }

    fn call(&self, count: i32) -> Result<()> {
        let (set, value) = (self.cl.clSetKernelArg.get()?, 0i32);
        for _ in 0..count {
            // SAFETY: the value has the stated size.
            unsafe { set(self.kernel, 3, size_of_val(&value), (&raw const value).cast()) };
        }
        Ok(())
    }

    /// Drivers allocate on first use, so each buffer has a byte written.
    fn allocate(&self, count: i32, bytes: usize) -> Result<()> {
        let (cl, none) = (self.cl, null_mut());
        // SAFETY: it releases what it has just made, after the write.
        (0..count).try_for_each(|_| unsafe {
            let mem = cl.clCreateBuffer(self.context, CL_MEM_READ_WRITE, bytes, null_mut())?;
            cl.clEnqueueWriteBuffer(self.queue, mem, CL_TRUE, 0, 1, self.pinned, 0, none, none)?;
            cl.clReleaseMemObject(mem)
        })
    }

    fn client(&self) -> Result<Box<dyn Client>> {
        Ok(Box::new(Self::on(self.cl, self.device, self.context, self.program, 1)?))
    }

    fn handles(&self) -> [usize; 6] {
        [self.context, self.queue, self.kernel, self.mems[0], self.mems[1], self.mems[2]].map(|handle| handle as usize)
    }

    fn await_uploads(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { self.cl.clFinish(self.queue) }
    }

    fn pinned(&self) -> *mut c_void {
        self.pinned
    }

    unsafe fn copy(&self, host: *mut c_void, bytes: usize, upload: bool) -> Result<()> {
        let (cl, buffer) = (self.cl, self.mems[0]);
        // SAFETY: by this function's contract.
        unsafe {
            if upload {
                cl.clEnqueueWriteBuffer(self.queue, buffer, CL_TRUE, 0, bytes, host, 0, null(), null_mut())
            } else {
                cl.clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, bytes, host, 0, null(), null_mut())
            }
        }
    }
}

impl Client for OpenCl {
    fn launch(&self, count: i32) -> Result<()> {
        Baseline::launch(self, count, true)
    }

    fn request(&self, count: i32, uploads: bool) -> Result<()> {
        let (Self { cl, queue, kernel, mems, .. }, none) = (self, null_mut());
        let (input, mut output) = ([1f32; REQUEST_FLOATS], [0f32; REQUEST_FLOATS]);
        let (all, bytes) = (size_of_val(&input), if uploads { size_of_val(&output) } else { 4 });
        self.set(3, 256)?;
        // SAFETY: all four arrays have this size, and the blocking read ends each round.
        (0..count).try_for_each(|round| unsafe {
            if uploads || round == 0 {
                cl.clEnqueueWriteBuffer(*queue, mems[1], CL_FALSE, 0, all, input.as_ptr().cast(), 0, none, none)?;
            }
            cl.clEnqueueNDRangeKernel(*queue, *kernel, 1, null(), &256, &256, 0, none, none)?;
            cl.clEnqueueReadBuffer(*queue, mems[2], CL_TRUE, 0, bytes, output.as_mut_ptr().cast(), 0, none, none)
        })?;
        assert_eq!(output[bytes / 4 - 1], 2.0);
        Ok(())
    }
}

impl Drop for OpenCl {
    fn drop(&mut self) {
        let cl = self.cl;
        // SAFETY: each handle is released once.
        let _ = unsafe {
            cl.clEnqueueUnmapMemObject(self.queue, self.mems[3], self.pinned, 0, null(), null_mut())
                .and(cl.clFinish(self.queue))
                .and(self.mems.into_iter().try_for_each(|mem| cl.clReleaseMemObject(mem)))
                .and(cl.clReleaseKernel(self.kernel))
                .and(cl.clReleaseCommandQueue(self.queue))
        };
    }
}
