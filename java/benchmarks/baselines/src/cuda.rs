use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use ferrule_drivers::cuda::{self, *};
use ferrule_drivers::{Result, nvrtc};

use crate::{Baseline, Client, REQUEST_FLOATS};

const REQUEST_BYTES: usize = REQUEST_FLOATS * size_of::<f32>();

pub struct Cuda {
    cu: &'static Table,
    device: CUdevice,
    context: CUcontext,
    stream: CUstream,
    module: CUmodule,
    function: CUfunction,
    graph: CUgraphExec,
    buffer: CUdeviceptr,
    pinned: *mut c_void,
    first_result: Duration,
}

impl Cuda {
    pub fn open(index: i32, source: &str, bytes: usize) -> Result<Self> {
        let cu = cuda::load()?;
        let (context, stream, module, function, graph, pinned, first_result) = Default::default();
        let mut it = Self { cu, device: 0, context, stream, module, function, graph, buffer: 0, pinned, first_result };
        // SAFETY: each call writes only the handle that it is given.
        unsafe {
            cu.cuInit(0)?;
            cu.cuDeviceGet(&mut it.device, index)?;
            cu.cuDevicePrimaryCtxRetain(&mut it.context, it.device)?;
            let [mut major, mut minor] = [0; 2];
            cu.cuDeviceGetAttribute(&mut major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, it.device)?;
            cu.cuDeviceGetAttribute(&mut minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, it.device)?;
            cu.cuCtxPushCurrent_v2(it.context)?;
            cu.cuStreamCreate(&mut it.stream, CU_STREAM_NON_BLOCKING)?;
            let start = Instant::now();
            cu.cuModuleLoadData(&mut it.module, compile(source, major * 10 + minor)?.as_ptr().cast())?;
            cu.cuModuleGetFunction(&mut it.function, it.module, c"scale".as_ptr())?;
            cu.cuMemAlloc_v2(&mut it.buffer, bytes)?;
            Baseline::launch(&it, 1, false)?;
            it.first_result = start.elapsed();
            cu.cuMemHostAlloc(&mut it.pinned, bytes, 0)?;
            it.pinned.write_bytes(0x3c, bytes);
            it.capture()?;
            cu.cuCtxPopCurrent_v2(&mut null_mut())?;
        }
        Ok(it)
    }

    fn current(&self, calls: impl FnOnce() -> Result<()>) -> Result<()> {
        with_current(self.cu, self.context, calls)
    }
}

/// Once for a whole loop, and undone, so that Ferrule finds the thread as a Java program's would be.
pub fn with_current<T>(cu: &Table, context: CUcontext, calls: impl FnOnce() -> Result<T>) -> Result<T> {
    // SAFETY: the context is retained.
    unsafe { cu.cuCtxPushCurrent_v2(context) }?;
    let result = calls()?;
    // SAFETY: it undoes the push.
    unsafe { cu.cuCtxPopCurrent_v2(&mut null_mut()) }.map(|()| result)
}

/// Launches the kernel on two arrays that lie one after the other. A context is current.
#[inline]
pub fn launch(cu: &Table, function: CUfunction, stream: CUstream, arrays: CUdeviceptr, mut n: i32) -> Result<()> {
    let (mut factor, mut x, mut y) = (2f32, arrays, arrays + REQUEST_BYTES as CUdeviceptr);
    let mut arguments: [*mut c_void; 4] =
        [(&raw mut factor).cast(), (&raw mut x).cast(), (&raw mut y).cast(), (&raw mut n).cast()];
    // SAFETY: the arguments are the kernel's, and it touches at most 256 elements of each array.
    unsafe { cu.cuLaunchKernel(function, 1, 1, 1, 256, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut()) }
}

fn compile(source: &str, capability: i32) -> Result<Vec<u8>> {
    let (nvrtc, mut program, mut size) = (nvrtc::load()?, null_mut(), 0);
    let [source, target] =
        [source.to_owned(), format!("-arch=sm_{capability}")].map(|text| CString::new(text).unwrap());
    // SAFETY: the strings outlive the calls, and the cubin has the size that NVRTC reports.
    unsafe {
        nvrtc.nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null())?;
        nvrtc.nvrtcCompileProgram(program, 1, &target.as_ptr())?;
        nvrtc.nvrtcGetCUBINSize(program, &mut size)?;
        let mut cubin = vec![0u8; size];
        nvrtc.nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast())?;
        nvrtc.nvrtcDestroyProgram(&mut program)?;
        Ok(cubin)
    }
}

impl Cuda {
    fn enqueue(&self, count: i32, vary: bool) -> Result<()> {
        let length = |index| if vary { 255 + index % 2 } else { 256 };
        self.current(|| {
            (0..count).try_for_each(|index| launch(self.cu, self.function, self.stream, self.buffer, length(index)))
        })
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.current(|| unsafe { self.cu.cuStreamSynchronize(self.stream) })
    }

    fn capture(&mut self) -> Result<()> {
        let mut graph = null_mut();
        // SAFETY: the context is current, and each call writes only the handle that it is given.
        unsafe {
            self.cu.cuStreamBeginCapture_v2(self.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
            self.enqueue(crate::GRAPH_LAUNCHES, false)?;
            self.cu.cuStreamEndCapture(self.stream, &mut graph)?;
            self.cu.cuGraphInstantiateWithFlags(&mut self.graph, graph, 0)?;
            self.cu.cuGraphDestroy(graph)
        }
    }
}

impl Baseline for Cuda {
    fn launch(&self, count: i32, vary: bool) -> Result<()> {
        self.enqueue(count, vary).and_then(|()| self.finish())
    }

    fn first_result(&self) -> Duration {
        self.first_result
    }

    fn replay(&self, count: i32) -> Result<()> {
        // SAFETY: the handles are live.
        self.current(|| (0..count).try_for_each(|_| unsafe { self.cu.cuGraphLaunch(self.graph, self.stream) }))?;
        self.finish()
    }

    fn allocate(&self, count: i32, bytes: usize) -> Result<()> {
        let mut memory = 0;
        // SAFETY: it frees what it has just allocated.
        let once = |_| unsafe { self.cu.cuMemAlloc_v2(&mut memory, bytes).and_then(|()| self.cu.cuMemFree_v2(memory)) };
        self.current(|| (0..count).try_for_each(once))
    }

    fn call(&self, count: i32) -> Result<()> {
        let (get, mut value) = (self.cu.cuDeviceGetAttribute.get()?, 0);
        for _ in 0..count {
            // SAFETY: it writes one int.
            unsafe { get(&mut value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, self.device) };
        }
        Ok(())
    }

    fn client(&self) -> Result<Box<dyn Client>> {
        let (cu, context, function) = (self.cu, self.context, self.function);
        let mut client = CudaClient { cu, context, function, stream: null_mut(), arrays: 0 };
        // SAFETY: each call writes only the handle that it is given.
        self.current(|| unsafe {
            cu.cuStreamCreate(&mut client.stream, CU_STREAM_NON_BLOCKING)?;
            cu.cuMemAlloc_v2(&mut client.arrays, 2 * REQUEST_BYTES)
        })?;
        Ok(Box::new(client))
    }

    fn handles(&self) -> [usize; 6] {
        let buffer = self.buffer as usize;
        [self.context as usize, self.stream as usize, self.function as usize, buffer, buffer, buffer + 1024]
    }

    fn await_uploads(&self) -> Result<()> {
        // SAFETY: blocking copies use the null stream.
        self.current(|| unsafe { self.cu.cuStreamSynchronize(null_mut()) })
    }

    fn pinned(&self) -> *mut c_void {
        self.pinned
    }

    unsafe fn copy(&self, host: *mut c_void, bytes: usize, upload: bool) -> Result<()> {
        // SAFETY: by this function's contract.
        self.current(|| unsafe {
            if upload {
                self.cu.cuMemcpyHtoD_v2(self.buffer, host, bytes)
            } else {
                self.cu.cuMemcpyDtoH_v2(host, self.buffer, bytes)
            }
        })
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: each handle is released once, and nothing is pending.
        unsafe {
            let _ = self.current(|| {
                self.cu.cuGraphExecDestroy(self.graph)?;
                self.cu.cuMemFreeHost(self.pinned)?;
                self.cu.cuMemFree_v2(self.buffer)?;
                self.cu.cuModuleUnload(self.module)?;
                self.cu.cuStreamDestroy_v2(self.stream)
            });
            let _ = self.cu.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}

struct CudaClient {
    cu: &'static Table,
    context: CUcontext,
    function: CUfunction,
    stream: CUstream,
    arrays: CUdeviceptr,
}

impl Client for CudaClient {
    fn launch(&self, count: i32) -> Result<()> {
        let Self { cu, context, function, stream, arrays } = *self;
        with_current(cu, context, || {
            (0..count).try_for_each(|index| launch(cu, function, stream, arrays, 255 + index % 2))?;
            // SAFETY: the stream is live.
            unsafe { cu.cuStreamSynchronize(stream) }
        })
    }

    fn request(&self, count: i32, uploads: bool) -> Result<()> {
        let Self { cu, context, function, stream, arrays } = *self;
        let (input, mut output) = ([1f32; REQUEST_FLOATS], [0f32; REQUEST_FLOATS]);
        let (results, bytes) = (arrays + REQUEST_BYTES as CUdeviceptr, if uploads { REQUEST_BYTES } else { 4 });
        // SAFETY: all four arrays have at least this size, and the copies end before the next round.
        let request = |round| unsafe {
            if uploads || round == 0 {
                cu.cuMemcpyHtoDAsync_v2(arrays, input.as_ptr().cast(), REQUEST_BYTES, stream)?;
            }
            launch(cu, function, stream, arrays, 256)?;
            cu.cuMemcpyDtoHAsync_v2(output.as_mut_ptr().cast(), results, bytes, stream)?;
            cu.cuStreamSynchronize(stream)
        };
        with_current(cu, context, || (0..count).try_for_each(request))?;
        assert_eq!(output[bytes / 4 - 1], 2.0);
        Ok(())
    }
}

impl Drop for CudaClient {
    fn drop(&mut self) {
        let Self { cu, context, stream, arrays, .. } = *self;
        // SAFETY: each handle is released once, and nothing is pending.
        let _ = with_current(cu, context, || unsafe { cu.cuMemFree_v2(arrays).and(cu.cuStreamDestroy_v2(stream)) });
    }
}
