//! A CUDA driver and an OpenCL platform that do what real ones will not on request: fail, stall, or be old.
//!
//! Each has two devices, and only the functions that a plain run needs. Every kernel is `add(int* values, int amount)`.
//! It shows how Ferrule treats a driver, never that CUDA or OpenCL works. These are the natives of `faults.Fake`.

#![allow(non_snake_case, clippy::undocumented_unsafe_blocks, reason = "its pointers are as trusted as a C driver's")]

mod cuda;
mod machine;
mod nvtx;
mod opencl;
mod schedule;
mod sharing;
#[cfg(target_os = "linux")]
mod signals;

use machine::{RESUMED, machine};
use schedule::Stall;

/// JNI's `env` and class.
type Unused = usize;

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_fail(_: Unused, _: Unused, nth: u64, count: u64, status: i32) {
    machine().fail(nth, count, status);
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_hasFailed(_: Unused, _: Unused) -> bool {
    machine().failed.is_some()
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_stall(_: Unused, _: Unused, stalled: bool) {
    machine().schedule.stall = if stalled { Stall::Everything } else { Stall::Nothing };
    machine().blocks_replays &= stalled;
    RESUMED.notify_all();
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_blockReplays(_: Unused, _: Unused) {
    machine().blocks_replays = true;
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_isReplayBlocked(_: Unused, _: Unused) -> bool {
    machine().is_replay_blocked
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_callCount(_: Unused, _: Unused) -> u64 {
    machine::OWN_CALLS.get()
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_stallKernels(_: Unused, _: Unused) {
    machine().schedule.stall = Stall::Kernels;
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_limitCudaMemory(_: Unused, _: Unused, bytes: i64) {
    machine().room = bytes.try_into().ok();
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_ferrule_faults_Fake_report(_: Unused, _: Unused, to: *mut u8, room: i32) -> i32 {
    let report = machine().report();
    let length = report.len().min(room as usize);
    unsafe { to.copy_from(report.as_ptr(), length) };
    length as i32
}
