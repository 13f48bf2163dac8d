//! The natives of `org.ferrule.benchmarks.Baseline`: what a C program would do, with nothing of Ferrule's engine.
//!
//! It is no part of the product. A failing driver call ends the process, since no figure after it could be trusted.

mod cuda;
mod libraries;
mod opencl;
mod step;

use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use ferrule_drivers::Result;
use jni::objects::JString;
use jni::sys::{JNIEnv, jarray, jclass};
use jni::{AttachGuard, Env};

const GRAPH_LAUNCHES: i32 = 500;
const REQUEST_FLOATS: usize = 256;

/// One device, with a kernel of four arguments, a buffer, and as much pinned memory.
trait Baseline {
    /// Launches `count` times and waits. With `vary`, the last argument is new each time.
    fn launch(&self, count: i32, vary: bool) -> Result<()>;
    /// The time from the source to the end of its kernel's first launch, when this was opened.
    fn first_result(&self) -> Duration;
    /// Makes `count` calls of a cheap function that passes one number through a pointer.
    fn call(&self, count: i32) -> Result<()>;
    /// Replays `GRAPH_LAUNCHES` launches `count` times, as a graph where the driver has them, and waits.
    fn replay(&self, count: i32) -> Result<()> {
        self.launch(count * GRAPH_LAUNCHES, false)
    }
    /// Allocates and frees `count` times, without a pool.
    fn allocate(&self, count: i32, bytes: usize) -> Result<()>;
    /// What one thread of a server has: a queue and two arrays of its own.
    fn client(&self) -> Result<Box<dyn Client>>;
    /// The context, the queue, the kernel, the buffer, and the kernel's two arrays.
    fn handles(&self) -> [usize; 6];
    fn pinned(&self) -> *mut c_void;
    /// One blocking copy.
    ///
    /// # Safety
    /// `host` and the buffer have at least `bytes` bytes.
    unsafe fn copy(&self, host: *mut c_void, bytes: usize, upload: bool) -> Result<()>;
    /// Waits until the blocking uploads so far have arrived. One from pageable memory may return before that.
    fn await_uploads(&self) -> Result<()>;
}

/// A queue and the kernel's two arrays, of `REQUEST_FLOATS` each. One thread uses it at a time.
trait Client {
    /// Launches `count` times, with the last argument new each time, and waits.
    fn launch(&self, count: i32) -> Result<()>;
    /// Uploads, launches, downloads and waits, `count` times. The host's memory is pageable, as a caller's data would be.
    /// Without `uploads`, each round only launches and downloads one float.
    fn request(&self, count: i32, uploads: bool) -> Result<()>;
}

type Handle = Box<dyn Baseline>;

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_open")]
unsafe extern "system" fn open(
    env: *mut JNIEnv,
    _: jclass,
    id: JString<'_>,
    name: JString<'_>,
    source: JString<'_>,
    bytes: usize,
) -> Box<Handle> {
    // SAFETY: the JVM passes this thread's `env`.
    let mut guard = unsafe { AttachGuard::from_unowned(env) };
    let env: &mut Env<'_> = guard.borrow_env_mut();
    let [id, name, source] = [id, name, source].map(|text| text.try_to_string(env).unwrap());
    Box::new(match id.strip_prefix("cuda:") {
        Some(index) => Box::new(cuda::Cuda::open(index.parse().unwrap(), &source, bytes).unwrap()),
        None => Box::new(opencl::OpenCl::open(&name, &source, bytes).unwrap()),
    })
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_launch")]
extern "system" fn launch(_: *mut JNIEnv, _: jclass, baseline: &Handle, count: i32) {
    baseline.launch(count, true).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_firstResultMicros")]
extern "system" fn first_result_micros(_: *mut JNIEnv, _: jclass, baseline: &Handle) -> i64 {
    baseline.first_result().as_micros() as i64
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_call")]
extern "system" fn call(_: *mut JNIEnv, _: jclass, baseline: &Handle, count: i32) {
    baseline.call(count).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_replay")]
extern "system" fn replay(_: *mut JNIEnv, _: jclass, baseline: &Handle, count: i32) {
    baseline.replay(count).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_allocate")]
extern "system" fn allocate(_: *mut JNIEnv, _: jclass, baseline: &Handle, count: i32, bytes: usize) {
    baseline.allocate(count, bytes).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_openClient")]
extern "system" fn open_client(_: *mut JNIEnv, _: jclass, baseline: &Handle) -> Box<Box<dyn Client>> {
    Box::new(baseline.client().unwrap())
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_launchOnClient")]
#[allow(clippy::borrowed_box, reason = "Java's handle is the address of the box")]
extern "system" fn launch_on_client(_: *mut JNIEnv, _: jclass, client: &Box<dyn Client>, count: i32) {
    client.launch(count).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_request")]
#[allow(clippy::borrowed_box, reason = "Java's handle is the address of the box")]
extern "system" fn request(_: *mut JNIEnv, _: jclass, client: &Box<dyn Client>, count: i32, uploads: bool) {
    client.request(count, uploads).unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_awaitUploads")]
extern "system" fn await_uploads(_: *mut JNIEnv, _: jclass, baseline: &Handle) {
    baseline.await_uploads().unwrap();
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_freeClient")]
#[allow(clippy::redundant_allocation, reason = "Java's handle is the address of the box")]
extern "system" fn free_client(_: *mut JNIEnv, _: jclass, client: Box<Box<dyn Client>>) {
    drop(client);
}

/// The index after those of `handles` is the pinned memory's.
#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_handle")]
extern "system" fn handle(_: *mut JNIEnv, _: jclass, baseline: &Handle, index: i32) -> usize {
    baseline.handles().get(index as usize).copied().unwrap_or(baseline.pinned() as usize)
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_copyPinned")]
unsafe extern "system" fn copy_pinned(_: *mut JNIEnv, _: jclass, baseline: &Handle, bytes: usize, upload: bool) {
    // SAFETY: Java asks for no more than it opened.
    unsafe { baseline.copy(baseline.pinned(), bytes, upload) }.unwrap();
}

/// As JCuda and JOCL do it: the array is held critical, and the driver copies straight from it.
#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_copyPlain")]
unsafe extern "system" fn copy_plain(
    env: *mut JNIEnv,
    _: jclass,
    baseline: &Handle,
    array: jarray,
    bytes: usize,
    upload: bool,
) {
    // SAFETY: Java passes the array's own size, which is no more than it opened.
    unsafe {
        let host = ((**env).v1_2.GetPrimitiveArrayCritical)(env, array, ptr::null_mut());
        baseline.copy(host, bytes, upload).unwrap();
        ((**env).v1_2.ReleasePrimitiveArrayCritical)(env, array, host, 0);
    }
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_free")]
extern "system" fn free(_: *mut JNIEnv, _: jclass, baseline: Box<Handle>) {
    drop(baseline);
}

#[unsafe(export_name = "Java_org_ferrule_benchmarks_Baseline_allocatedBytes")]
extern "system" fn allocated_bytes(_: *mut JNIEnv, _: jclass) -> usize {
    #[cfg(target_env = "gnu")]
    {
        // SAFETY: it only reads the allocator's counts. Its successor needs glibc 2.33, and these serve up to 4 GiB.
        let counts = unsafe { libc::mallinfo() };
        counts.uordblks as u32 as usize + counts.hblkhd as u32 as usize
    }
    #[cfg(not(target_env = "gnu"))]
    0
}
