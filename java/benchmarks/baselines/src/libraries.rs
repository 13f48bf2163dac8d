//! The natives of `org.ferrule.benchmarks.LibraryCalls`: small calls of NVIDIA's libraries, as C would make them.
//!
//! Each takes a library's handle and zeroed memory on its device, and returns the microseconds of one of `count` calls.

use std::ptr::{from_ref, null_mut};
use std::time::Instant;

use ferrule_drivers::Result;
use ferrule_drivers::cublas::{self, cublasHandle_t};
use ferrule_drivers::cuda::{self, CUcontext};
use ferrule_drivers::cusolver::{self, CUBLAS_OP_N, cusolverDnHandle_t};
use ferrule_drivers::cusparse::{self, *};
use jni::sys::{JNIEnv, jclass};

use crate::cuda::with_current;

/// The distance between the arrays that are cut from the memory. The last one is the workspace, and has all the rest.
const PART_BYTES: usize = 4096;

fn parts<const COUNT: usize>(memory: usize) -> [*mut f32; COUNT] {
    std::array::from_fn(|index| (memory + index * PART_BYTES) as *mut f32)
}

fn micros(context: CUcontext, count: i32, call: impl Fn() -> Result<()>) -> Result<f64> {
    with_current(cuda::load()?, context, || {
        let start = Instant::now();
        (0..count).try_for_each(|_| call())?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(count))
    })
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_LibraryCalls_axpy")]
unsafe extern "system" fn axpy(
    _: *mut JNIEnv,
    _: jclass,
    context: CUcontext,
    handle: cublasHandle_t,
    memory: usize,
    n: i32,
    count: i32,
) -> f64 {
    let (blas, [x, y]) = (cublas::load().unwrap(), parts(memory));
    // SAFETY: the handle is live, and each vector fits in its part.
    micros(context, count, || unsafe { blas.cublasSaxpy_v2(handle, n, &2.0, x, 1, y, 1) }).unwrap()
}

/// `counting` has the numbers from 0 to `n`, which are both the offsets and the indices of a diagonal matrix.
#[unsafe(export_name = "Java_org_ferrule_benchmarks_LibraryCalls_multiply")]
unsafe extern "system" fn multiply(
    _: *mut JNIEnv,
    _: jclass,
    context: CUcontext,
    handle: cusparseHandle_t,
    counting: usize,
    memory: usize,
    n: i32,
    count: i32,
) -> f64 {
    let (sparse, [values, input, output, workspace]) = (cusparse::load().unwrap(), parts(memory).map(<*mut f32>::cast));
    let (mut a, mut x, mut y, n, counting) = (null_mut(), null_mut(), null_mut(), n.into(), counting as *mut _);
    let (index, base, real) = (CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    let [one, zero] = [&1f32, &0f32].map(|scalar| from_ref(scalar).cast());
    let (operation, algorithm) = (CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_SPMV_ALG_DEFAULT);
    // SAFETY: the handle is live, each array fits in its part, and each descriptor is destroyed after its last use.
    let mut run = || unsafe {
        sparse.cusparseCreateCsr(&mut a, n, n, n, counting, counting, values, index, index, base, real)?;
        sparse.cusparseCreateDnVec(&mut x, n, input, real)?;
        sparse.cusparseCreateDnVec(&mut y, n, output, real)?;
        let time = micros(context, count, || {
            sparse.cusparseSpMV(handle, operation, one, a, x, zero, y, real, algorithm, workspace)
        });
        sparse.cusparseDestroyDnVec(x)?;
        sparse.cusparseDestroyDnVec(y)?;
        sparse.cusparseDestroySpMat(a).and(time)
    };
    run().unwrap()
}

/// Like the object, it leaves the matrix as it is and factorises a copy.
#[unsafe(export_name = "Java_org_ferrule_benchmarks_LibraryCalls_solve")]
unsafe extern "system" fn solve(
    _: *mut JNIEnv,
    _: jclass,
    context: CUcontext,
    handle: cusolverDnHandle_t,
    matrix: u64,
    memory: usize,
    n: i32,
    count: i32,
) -> f64 {
    let (cu, solver) = (cuda::load().unwrap(), cusolver::load().unwrap());
    let ([a, b, pivots, info, workspace], mut stream) = (parts(memory), null_mut());
    // SAFETY: the handle is live, and each array fits in its part.
    unsafe {
        solver.cusolverDnGetStream(handle, &mut stream).unwrap();
        micros(context, count, || {
            solver.cusolverDnSgetrf_bufferSize(handle, n, n, a, n, &mut 0)?;
            cu.cuMemcpyDtoDAsync_v2(a as u64, matrix, (n * n) as usize * size_of::<f32>(), stream.cast())?;
            solver.cusolverDnSgetrf(handle, n, n, a, n, workspace, pivots.cast(), info.cast())?;
            solver.cusolverDnSgetrs(handle, CUBLAS_OP_N, n, 1, a, n, pivots.cast(), b, n, info.cast())
        })
        .unwrap()
    }
}
