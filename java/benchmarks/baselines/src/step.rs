//! The natives of `org.ferrule.benchmarks.CapturedSteps`: a graph of cuBLAS calls and kernels, captured as C would.

use std::ptr::null_mut;

use ferrule_drivers::Result;
use ferrule_drivers::cublas::{self, CUBLAS_OP_N, cublasHandle_t};
use ferrule_drivers::cuda::{self, *};
use jni::sys::{JNIEnv, jclass};

use crate::cuda::{launch, with_current};
use crate::{Handle, REQUEST_FLOATS};

const SIDE: i32 = REQUEST_FLOATS as i32;
const VECTOR_BYTES: usize = REQUEST_FLOATS * size_of::<f32>();

struct Step {
    context: CUcontext,
    stream: CUstream,
    blas: cublasHandle_t,
    /// The kernel's two arrays, and then the matrix.
    memory: CUdeviceptr,
    graph: CUgraphExec,
}

impl Step {
    /// Captures `pairs` products of a matrix and a vector, each followed by the baseline's kernel.
    fn capture(baseline: &Handle, pairs: i32) -> Result<Self> {
        let (cu, cublas, [context, stream, function, ..]) = (cuda::load()?, cublas::load()?, baseline.handles());
        let (context, stream) = (context as CUcontext, stream as CUstream);
        let (mut blas, mut memory, mut captured, mut graph) = (null_mut(), 0, null_mut(), null_mut());
        let bytes = (2 + REQUEST_FLOATS) * VECTOR_BYTES;
        // SAFETY: each call writes only the handle that it is given, and the work stays within `memory`.
        with_current(cu, context, || unsafe {
            cu.cuMemAlloc_v2(&mut memory, bytes)?;
            cu.cuMemsetD8Async(memory, 0, bytes, stream)?;
            cublas.cublasCreate_v2(&mut blas)?;
            cublas.cublasSetStream_v2(blas, stream.cast())?;
            let [y, x, matrix] = [0, 1, 2].map(|index| (memory as usize + index * VECTOR_BYTES) as *mut f32);
            cu.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED)?;
            for _ in 0..pairs {
                cublas.cublasSgemv_v2(blas, CUBLAS_OP_N, SIDE, SIDE, &1.0, matrix, SIDE, x, 1, &0.0, y, 1)?;
                launch(cu, function as CUfunction, stream, memory, SIDE)?;
            }
            cu.cuStreamEndCapture(stream, &mut captured)?;
            cu.cuGraphInstantiateWithFlags(&mut graph, captured, 0)?;
            cu.cuGraphDestroy(captured)
        })?;
        Ok(Self { context, stream, blas, memory, graph })
    }

    fn replay(&self, count: i32) -> Result<()> {
        let cu = cuda::load()?;
        // SAFETY: the handles are live.
        with_current(cu, self.context, || unsafe {
            (0..count).try_for_each(|_| cu.cuGraphLaunch(self.graph, self.stream))?;
            cu.cuStreamSynchronize(self.stream)
        })
    }

    fn free(&self) -> Result<()> {
        let (cu, cublas) = (cuda::load()?, cublas::load()?);
        // SAFETY: each handle is released once, and nothing is pending.
        with_current(cu, self.context, || unsafe {
            cu.cuGraphExecDestroy(self.graph)?;
            cublas.cublasDestroy_v2(self.blas)?;
            cu.cuMemFree_v2(self.memory)
        })
    }
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_CapturedSteps_capture")]
extern "system" fn capture(_: *mut JNIEnv, _: jclass, baseline: &Handle, pairs: i32) -> Box<Step> {
    Box::new(Step::capture(baseline, pairs).unwrap())
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_CapturedSteps_replay")]
extern "system" fn replay(_: *mut JNIEnv, _: jclass, step: &Step, count: i32) {
    step.replay(count).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_CapturedSteps_free")]
extern "system" fn free(_: *mut JNIEnv, _: jclass, step: Box<Step>) {
    step.free().unwrap();
}
