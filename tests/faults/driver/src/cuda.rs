//! A driver of CUDA 12.0, or of `FAKE_CUDA_VERSION`. Only the first GPU has pools, and a launch needs a current context.
//!
//! `FAKE_CUDA_CAPABILITY` is the GPUs' major compute capability. With `FAKE_CONFIDENTIAL` the driver pins only memory that
//! it has allocated itself. With `FAKE_ANY_KERNEL` it takes the launch of any kernel, and runs none.
//! New memory then has zeros, so that a count which no kernel has written is 0.

use std::cell::RefCell;
use std::env;
use std::sync::LazyLock;

use ferrule_drivers::cuda::*;

use crate::machine::Failing::{DoesNothing, OnlySaysSo};
use crate::machine::{Locked, RESUMED, call, finish, wait, wait_for_event};

/// The first GPU's context. The second's is the next number.
const CONTEXT: usize = 0xc0;

pub static ANY_KERNEL: LazyLock<bool> = LazyLock::new(|| env::var("FAKE_ANY_KERNEL").is_ok());

thread_local! {
    static CURRENT: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// `$needs` says whether a context must be current.
macro_rules! functions {
    ($failing:ident, $needs:literal: $(fn $name:ident($machine:pat $(, $parameter:tt: $type:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "system" fn $name($($parameter: $type),*) -> i32 {
            call(stringify!($name), $failing, |$machine: Locked| {
                if $needs && CURRENT.with_borrow(Vec::is_empty) {
                    return CUDA_ERROR_INVALID_CONTEXT as i32;
                }
                unsafe { $body };
                0
            })
        }
    )*};
}

fn attribute(attribute: CUdevice_attribute, device: usize) -> i32 {
    match attribute {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => {
            env::var("FAKE_CUDA_CAPABILITY").map_or(9, |it| it.parse().unwrap())
        }
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR | CU_DEVICE_ATTRIBUTE_INTEGRATED => 0,
        CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED => (device == 0).into(),
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => i32::MAX,
        _ => 1024,
    }
}

type Launch = CUDA_KERNEL_NODE_PARAMS;
/// A graph has only one: the values, their count and the amount.
type Node = (usize, usize, i32);

unsafe fn node(launch: &Launch) -> Node {
    let count = (launch.gridDimX * launch.blockDimX) as usize;
    unsafe { (*(*launch.kernelParams).cast(), count, *(*launch.kernelParams.add(1)).cast()) }
}

fn allocate(mut machine: Locked, bytes: usize, to: &mut usize) -> Result<(), i32> {
    if bytes > machine.room_left() {
        return Err(CUDA_ERROR_OUT_OF_MEMORY as i32);
    }
    *to = machine.allocate(bytes);
    machine.create("allocation", 0, *to);
    Ok(())
}

fn free(machine: &mut Locked, address: usize) {
    let handle = machine.find("allocation", address);
    machine.release("allocation", handle);
    machine.free_now(address);
}

functions! { DoesNothing, false:
    fn cuInit(_, _: u32) {}
    fn cuDriverGetVersion(_, to: *mut i32) { *to = env::var("FAKE_CUDA_VERSION").map_or(12000, |it| it.parse().unwrap()) }
    fn cuDeviceGetCount(_, to: *mut i32) { *to = 2 }
    fn cuDeviceGet(_, to: *mut i32, index: i32) { *to = index }
    fn cuDeviceGetName(_, to: *mut u8, _: i32, _: i32) { to.copy_from(c"Fake".as_ptr().cast(), 5) }
    fn cuDeviceTotalMem_v2(_, to: *mut usize, _: i32) { *to = 1 << 30 }
    fn cuDeviceGetAttribute(_, to: *mut i32, which: u32, device: i32) { *to = attribute(which, device as usize) }
    fn cuDevicePrimaryCtxRetain(mut machine, to: *mut usize, device: i32) {
        machine.create("primary context", 0, device as usize);
        *to = CONTEXT + device as usize;
    }
    fn cuCtxPushCurrent_v2(_, context: usize) { CURRENT.with_borrow_mut(|stack| stack.push(context)) }
    fn cuCtxGetCurrent(_, to: *mut usize) { *to = CURRENT.with_borrow(|stack| stack.last().copied().unwrap_or(0)) }
}

functions! { DoesNothing, true:
    fn cuStreamCreate(mut machine, to: *mut usize, _: u32) { *to = machine.create("stream", 0, 0) }
    fn cuStreamWaitEvent(mut machine, stream: usize, event: usize, _: u32) {
        machine.value("stream", stream);
        machine.hold_back(stream, event);
    }
    fn cuEventCreate(mut machine, to: *mut usize, _: u32) { *to = machine.create("event", 0, 0) }
    fn cuEventRecord(mut machine, event: usize, stream: usize) {
        machine.value("stream", stream);
        *machine.value("event", event) = machine.schedule.end_of(stream);
    }
    fn cuEventElapsedTime(_, to: *mut f32, _: usize, _: usize) { *to = 2.0 }

    fn cuMemPoolCreate(mut machine, to: *mut usize, _: usize) { *to = machine.create("pool", 0, 0) }
    fn cuMemPoolSetAttribute(mut machine, pool: usize, _: u32, _: usize) { machine.value("pool", pool); }
    fn cuMemPoolTrimTo(mut machine, pool: usize, _: usize) { machine.value("pool", pool); }
    fn cuMemAllocFromPoolAsync(machine, to: &mut usize, bytes: usize, _: usize, _: usize) {
        if let Err(status) = allocate(machine, bytes, to) { return status }
    }
    fn cuMemAlloc_v2(machine, to: &mut usize, bytes: usize) {
        if let Err(status) = allocate(machine, bytes, to) { return status }
    }
    fn cuPointerGetAttributes(_, count: u32, attributes: *const u32, values: *const *mut u8, _: usize) {
        // Each byte of a value is the attribute's number.
        for index in 0..count as usize {
            let attribute = *attributes.add(index);
            let bytes = if attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS { 16 } else { 4 };
            (*values.add(index)).write_bytes(attribute as u8, bytes);
        }
    }
    fn cuMemGetInfo_v2(machine, free: *mut usize, _: usize) { *free = machine.room_left() }
    fn cuMemHostRegister_v2(mut machine, address: usize, bytes: usize, _: u32) {
        if env::var("FAKE_CONFIDENTIAL").is_ok() {
            return CUDA_ERROR_NOT_SUPPORTED as i32;
        }
        machine.pin(address, bytes)
    }
    fn cuMemHostAlloc(mut machine, to: *mut usize, bytes: usize, _: u32) {
        *to = machine.allocate(bytes);
        machine.pin(*to, bytes)
    }
    fn cuMemsetD32Async(mut machine, to: usize, word: u32, count: usize, stream: usize) {
        machine.fill(stream, to, 4 * count, word.to_ne_bytes().into())
    }
    fn cuMemcpyDtoDAsync_v2(mut machine, to: usize, from: usize, bytes: usize, stream: usize) {
        machine.copy(stream, from, to, bytes)
    }
    fn cuDeviceCanAccessPeer(_, to: *mut i32, device: i32, _: i32) { *to = (device == 0).into() }
    fn cuCtxEnablePeerAccess(_, _: usize, _: u32) {}
    fn cuMemcpyPeerAsync(mut machine, to: usize, _: usize, from: usize, _: usize, bytes: usize, stream: usize) {
        machine.copy(stream, from, to, bytes)
    }
    fn cuMemcpyHtoDAsync_v2(mut machine, to: usize, host: usize, bytes: usize, stream: usize) {
        machine.transfer(stream, true, host, to, bytes, true)
    }
    fn cuMemcpyDtoHAsync_v2(mut machine, host: usize, from: usize, bytes: usize, stream: usize) {
        machine.transfer(stream, false, host, from, bytes, true)
    }

    fn cuModuleLoadDataEx(mut machine, to: *mut usize, _: usize, _: u32, _: usize, _: usize) {
        *to = machine.create("module", 0, 0)
    }
    fn cuModuleGetFunction(_, to: *mut usize, module: usize, _: usize) { *to = module }
    fn cuFuncGetAttribute(_, to: *mut i32, which: u32, _: usize) {
        *to = if which >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH { 0 } else if *ANY_KERNEL { 512 } else { 256 }
    }
    fn cuFuncSetAttribute(_, _: usize, _: u32, _: i32) {}
    fn cuLaunchKernel(
        mut machine, function: usize, groups: u32, _: u32, _: u32, width: u32, _: u32, _: u32, _: u32, stream: usize,
        arguments: *const [*const u8; 2], _: usize
    ) {
        machine.value("module", function);
        machine.value("stream", stream);
        if !*ANY_KERNEL {
            let [values, amount] = *arguments;
            machine.add(stream, *values.cast(), (groups * width) as usize, *amount.cast());
        }
    }

    fn cuStreamGetCaptureInfo_v2(_, _: usize, status: *mut u32) { *status = CU_STREAM_CAPTURE_STATUS_NONE }
    fn cuLaunchHostFunc(_, _: usize, function: extern "system" fn(usize), data: usize) {
        // At once, and on a thread that ends afterwards.
        std::thread::spawn(move || function(data));
    }

    fn cuGraphCreate(mut machine, to: *mut usize, _: u32) { *to = machine.create("graph", 0, 0) }
    fn cuGraphAddKernelNode_v2(mut machine, to: *mut usize, graph: usize, _: usize, _: usize, launch: &Launch) {
        *to = Box::into_raw(Box::new(node(launch))) as usize;
        *machine.value("graph", graph) = *to;
    }
    fn cuGraphInstantiateWithFlags(mut machine, to: *mut usize, graph: usize, _: u64) {
        let node = *machine.value("graph", graph);
        *to = machine.create("executable", 0, node);
    }
    fn cuGraphExecKernelNodeSetParams_v2(_, _: usize, to: *mut Node, launch: &Launch) { *to = node(launch) }
    fn cuGraphLaunch(mut machine, executable: usize, stream: usize) {
        machine.is_replay_blocked = true;
        machine = RESUMED.wait_while(machine, |machine| machine.blocks_replays).unwrap();
        machine.is_replay_blocked = false;
        let (values, count, amount) = *(*machine.value("executable", executable) as *const Node);
        machine.add(stream, values, count, amount);
    }
}

functions! { OnlySaysSo, false:
    fn cuCtxPopCurrent_v2(mut machine, to: *mut usize) {
        match CURRENT.with_borrow_mut(Vec::pop) {
            Some(context) => *to = context,
            None => machine.complain("a context is popped that was not pushed".to_owned()),
        }
    }
    fn cuDevicePrimaryCtxRelease_v2(mut machine, device: i32) {
        let handle = machine.find("primary context", device as usize);
        machine.release("primary context", handle);
    }
    fn cuStreamSynchronize(machine, stream: usize) { finish(machine, "stream", stream) }
    fn cuEventSynchronize(machine, event: usize) { wait_for_event(machine, event) }
    fn cuStreamDestroy_v2(mut machine, stream: usize) { machine.release("stream", stream); }
    fn cuEventDestroy_v2(mut machine, event: usize) { machine.release("event", event); }
    fn cuMemPoolDestroy(mut machine, pool: usize) { machine.release("pool", pool); }
    fn cuGraphDestroy(mut machine, graph: usize) { machine.release("graph", graph); }
    fn cuGraphExecDestroy(mut machine, executable: usize) { machine.release("executable", executable); }
    fn cuModuleUnload(mut machine, module: usize) { machine.release("module", module); }
    fn cuMemFreeAsync(mut machine, address: usize, _: usize) { free(&mut machine, address) }
    fn cuMemFree_v2(mut machine, address: usize) { free(&mut machine, address) }
    fn cuMemHostUnregister(mut machine, address: usize) {
        // As a real driver does, it waits for all work.
        let last = machine.schedule.last;
        while let Some(oldest) = machine.schedule.oldest().filter(|oldest| *oldest <= last) {
            machine = wait(machine, oldest);
        }
        machine.unpin(address)
    }
    fn cuMemFreeHost(mut machine, address: usize) {
        machine.unpin(address);
        machine.free_now(address)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cuEventQuery(event: usize) -> i32 {
    call("cuEventQuery", DoesNothing, |mut machine| {
        let place = *machine.value("event", event);
        if machine.poll(place) { 0 } else { CUDA_ERROR_NOT_READY as i32 }
    })
}
