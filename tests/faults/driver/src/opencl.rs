//! A platform of OpenCL 1.2, or of `FAKE_OPENCL_VERSION`, behind the system's loader. The entries of its table that it
//! lacks are null. The second device shares the host's memory, and with `FAKE_BIG_ENDIAN` has the other byte order.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, Mutex};
use std::{env, slice};

use ferrule_drivers::opencl::*;

use crate::machine::Failing::{DoesNothing, OnlySaysSo};
use crate::machine::{Locked, call, finish, wait_for_event};
use crate::sharing::Object;

/// Where the functions of OpenCL 1.2 begin in the table.
const FIRST_OF_1_2: usize = 93;

static VERSION: LazyLock<String> = LazyLock::new(|| env::var("FAKE_OPENCL_VERSION").unwrap_or("1.2".to_owned()));

static TABLE: LazyLock<[usize; 256]> = LazyLock::new(|| {
    let mut table = [0; 256];
    table[1] = platform_info as *const () as usize;
    for (index, function) in [others(), creating(), releasing()].concat() {
        table[index] = if index < FIRST_OF_1_2 || *VERSION != "1.1" { function } else { 0 };
    }
    table
});

/// The platform and its two devices.
static FIXED: LazyLock<[usize; 3]> = LazyLock::new(|| [TABLE.as_ptr() as usize; 3]);

/// By kernel, the buffer and the amount.
static ARGUMENTS: Mutex<BTreeMap<usize, [usize; 2]>> = Mutex::new(BTreeMap::new());

/// Declares functions, and `$list`, which pairs each with its place in the table.
macro_rules! functions {
    ($list:ident, $failing:ident: $($index:literal fn $name:ident($machine:pat $(, $parameter:tt: $type:ty)*) $body:block)*) => {
        fn $list() -> Vec<(usize, usize)> {
            $(#[allow(unused_unsafe)]
            unsafe extern "system" fn $name($($parameter: $type),*) -> i32 {
                call(stringify!($name), $failing, |$machine: Locked| {
                    unsafe { $body };
                    0
                })
            })*
            vec![$(($index, $name as *const () as usize)),*]
        }
    };
}

/// The same for functions that return what they make, and write their status.
macro_rules! makers {
    ($list:ident: $($index:literal fn $name:ident($machine:pat $(, $parameter:tt: $type:ty)*) $body:block)*) => {
        fn $list() -> Vec<(usize, usize)> {
            $(unsafe extern "system" fn $name($($parameter: $type,)* status: *mut i32) -> usize {
                let mut made = 0;
                let outcome = call(stringify!($name), DoesNothing, |$machine: Locked| {
                    made = $body;
                    0
                });
                unsafe { put(status, outcome) };
                made
            })*
            vec![$(($index, $name as *const () as usize)),*]
        }
    };
}

fn fixed(index: usize) -> usize {
    &raw const FIXED[index] as usize
}

fn create(machine: &mut Locked, kind: &'static str, value: usize) -> usize {
    machine.create(kind, TABLE.as_ptr() as usize, value)
}

fn create_buffer(machine: &mut Locked, object: Object) -> usize {
    let handle = create(machine, "buffer", object.addresses.start);
    machine.sharing.objects.insert(handle, object);
    handle
}

unsafe fn put<T>(to: *mut T, value: T) {
    if !to.is_null() {
        unsafe { *to = value };
    }
}

unsafe fn answer(answer: Vec<u8>, room: usize, to: *mut u8, size: *mut usize) {
    unsafe {
        put(size, answer.len());
        if !to.is_null() {
            to.copy_from(answer.as_ptr(), answer.len().min(room));
        }
    }
}

fn text(text: &str) -> Vec<u8> {
    format!("{text}\0").into()
}

fn numbers(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn about_device(is_second: bool, name: u32) -> Vec<u8> {
    match name {
        CL_DEVICE_NAME | CL_DEVICE_VENDOR | CL_DRIVER_VERSION | CL_DEVICE_EXTENSIONS => text("Fake"),
        CL_DEVICE_VERSION => text(&format!("OpenCL {}", *VERSION)),
        CL_DEVICE_TYPE => numbers(&[CL_DEVICE_TYPE_GPU as usize]),
        CL_DEVICE_HOST_UNIFIED_MEMORY => numbers(&[is_second.into()]),
        CL_DEVICE_ENDIAN_LITTLE => numbers(&[(!is_second || env::var("FAKE_BIG_ENDIAN").is_err()).into()]),
        CL_DEVICE_GLOBAL_MEM_SIZE | CL_DEVICE_MAX_MEM_ALLOC_SIZE => numbers(&[1 << 30]),
        // As on Apple's GPUs, the preferred vector width says otherwise.
        CL_DEVICE_DOUBLE_FP_CONFIG => numbers(&[0]),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => numbers(&[256; 3]),
        _ => numbers(&[256]),
    }
}

fn about_parameter(index: usize, name: u32) -> Vec<u8> {
    match name {
        CL_KERNEL_ARG_NAME => text(["values", "amount"][index]),
        CL_KERNEL_ARG_TYPE_NAME => text(["int*", "int"][index]),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => {
            numbers(&[[CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_PRIVATE][index] as usize])
        }
        _ => numbers(&[0]),
    }
}

unsafe fn mark(machine: &mut Locked, queue: usize, event: *mut usize) {
    if !event.is_null() {
        let place = machine.schedule.end_of(queue);
        unsafe { *event = create(machine, "event", place) };
    }
}

fn transfer(machine: &mut Locked, upload: bool, queue: usize, mem: usize, offset: usize, bytes: usize, host: usize) {
    let (device, address) = (*machine.value("queue", queue), machine.reach(queue, mem, upload));
    machine.transfer(queue, upload, host, address + offset, bytes, device == fixed(1));
}

functions! { others, DoesNothing:
    2 fn clGetDeviceIDs(_, _: usize, _: u64, room: u32, to: *mut usize, count: *mut u32) {
        put(count, 2);
        (0..room.min(2) as usize).for_each(|index| *to.add(index) = fixed(1 + index));
    }
    3 fn clGetDeviceInfo(_, device: usize, name: u32, room: usize, to: *mut u8, size: *mut usize) {
        answer(about_device(device == fixed(2), name), room, to, size)
    }
    20 fn clGetMemObjectInfo(mut machine, mem: usize, _: u32, room: usize, to: *mut u8, size: *mut usize) {
        machine.value("buffer", mem);
        answer(numbers(&[1]), room, to, size)
    }
    30 fn clBuildProgram(mut machine, program: usize) {
        machine.value("program", program);
        #[cfg(target_os = "linux")]
        crate::signals::on_build();
    }
    32 fn clGetProgramInfo(_, _: usize, name: u32, room: usize, to: *mut u8, size: *mut usize) {
        match name {
            CL_PROGRAM_BINARIES => **to.cast::<*mut u8>() = 1,
            CL_PROGRAM_KERNEL_NAMES => answer(text("add"), room, to, size),
            _ => answer(numbers(&[1]), room, to, size),
        }
    }
    33 fn clGetProgramBuildInfo(_, _: usize, _: usize, _: u32, room: usize, to: *mut u8, size: *mut usize) {
        answer(text(""), room, to, size)
    }
    38 fn clSetKernelArg(_, kernel: usize, index: u32, _: usize, value: *const u8) {
        let value = if index == 0 { *value.cast() } else { *value.cast::<u32>() as usize };
        ARGUMENTS.lock().unwrap().entry(kernel).or_default()[index as usize] = value;
    }
    39 fn clGetKernelInfo(_, _: usize, name: u32, room: usize, to: *mut u8, size: *mut usize) {
        answer(if name == CL_KERNEL_NUM_ARGS { numbers(&[2]) } else { text("") }, room, to, size)
    }
    40 fn clGetKernelWorkGroupInfo(_, _: usize, _: usize, name: u32, room: usize, to: *mut u8, size: *mut usize) {
        answer(numbers(if name == CL_KERNEL_WORK_GROUP_SIZE { &[256] } else { &[0] }), room, to, size)
    }
    42 fn clGetEventInfo(mut machine, event: usize, _: u32, _: usize, to: *mut i32) {
        let place = *machine.value("event", event);
        *to = if machine.poll(place) { CL_COMPLETE } else { CL_RUNNING };
    }
    46 fn clFlush(mut machine, queue: usize) { machine.value("queue", queue); }
    48 fn clEnqueueReadBuffer(
        mut machine, queue: usize, mem: usize, _: u32, offset: usize, bytes: usize, host: usize, _: u32, _: usize,
        event: *mut usize
    ) {
        transfer(&mut machine, false, queue, mem, offset, bytes, host);
        mark(&mut machine, queue, event);
    }
    49 fn clEnqueueWriteBuffer(
        mut machine, queue: usize, mem: usize, blocks: u32, offset: usize, bytes: usize, host: usize, _: u32, _: usize,
        event: *mut usize
    ) {
        if blocks == CL_FALSE {
            transfer(&mut machine, true, queue, mem, offset, bytes, host);
        } else {
            // The driver takes a copy of the bytes before it returns.
            let address = machine.reach(queue, mem, true);
            machine.fill(queue, address + offset, bytes, slice::from_raw_parts(host as *const u8, bytes).into());
        }
        mark(&mut machine, queue, event);
    }
    50 fn clEnqueueCopyBuffer(mut machine, queue: usize, from: usize, to: usize, at: usize, to_at: usize, bytes: usize) {
        let (from, to) = (machine.reach(queue, from, false), machine.reach(queue, to, true));
        machine.copy(queue, from + at, to + to_at, bytes);
    }
    59 fn clEnqueueNDRangeKernel(mut machine, queue: usize, kernel: usize, _: u32, _: usize, items: *const usize) {
        machine.value("kernel", kernel);
        let [values, amount] = ARGUMENTS.lock().unwrap()[&kernel];
        let values = machine.reach(queue, values, true);
        machine.add(queue, values, *items, amount as i32);
    }
    101 fn clGetKernelArgInfo(_, _: usize, index: u32, name: u32, room: usize, to: *mut u8, size: *mut usize) {
        answer(about_parameter(index as usize, name), room, to, size)
    }
    102 fn clEnqueueFillBuffer(
        mut machine, queue: usize, mem: usize, pattern: *const u8, width: usize, at: usize, bytes: usize, _: u32, _: usize,
        event: *mut usize
    ) {
        // As Apple's driver does, it writes other bytes unless it is asked for an event.
        let pattern = if event.is_null() { vec![0xee] } else { slice::from_raw_parts(pattern, width).into() };
        let address = machine.reach(queue, mem, true);
        machine.fill(queue, address + at, bytes, pattern);
        mark(&mut machine, queue, event);
    }
    105 fn clEnqueueMarkerWithWaitList(mut machine, queue: usize, _: u32, _: usize, event: *mut usize) {
        machine.value("queue", queue);
        mark(&mut machine, queue, event);
    }
    106 fn clEnqueueBarrierWithWaitList(mut machine, queue: usize, _: u32, event: *const usize) {
        machine.hold_back(queue, *event);
    }
}

makers! { creating:
    4 fn clCreateContext(mut machine, _: usize, _: u32, _: usize, _: usize, _: usize) { create(&mut machine, "context", 0) }
    9 fn clCreateCommandQueue(mut machine, _: usize, device: usize, _: u64) { create(&mut machine, "queue", device) }
    14 fn clCreateBuffer(mut machine, _: usize, _: u64, bytes: usize, _: usize) {
        let address = machine.allocate(bytes);
        create_buffer(&mut machine, Object { parent: None, addresses: address..address + bytes })
    }
    26 fn clCreateProgramWithSource(mut machine, _: usize, _: u32, _: usize, _: usize) { create(&mut machine, "program", 0) }
    27 fn clCreateProgramWithBinary(mut machine, _: usize, _: u32, _: usize, _: usize, _: usize, _: usize) {
        create(&mut machine, "program", 0)
    }
    34 fn clCreateKernel(mut machine, _: usize, _: usize) { create(&mut machine, "kernel", 0) }
    56 fn clEnqueueMapBuffer(
        mut machine, _: usize, mem: usize, _: u32, _: u64, offset: usize, bytes: usize, _: u32, _: usize, _: usize
    ) {
        let address = *machine.value("buffer", mem) + offset;
        machine.pin(address, bytes);
        address
    }
    82 fn clCreateSubBuffer(mut machine, parent: usize, _: u64, _: u32, region: &cl_buffer_region) {
        let start = *machine.value("buffer", parent) + region.origin;
        create_buffer(&mut machine, Object { parent: Some(parent), addresses: start..start + region.size })
    }
}

functions! { releasing, OnlySaysSo:
    7 fn clReleaseContext(mut machine, context: usize) { machine.release("context", context); }
    11 fn clReleaseCommandQueue(mut machine, queue: usize) { machine.release("queue", queue); }
    18 fn clReleaseMemObject(mut machine, mem: usize) {
        let address = machine.release("buffer", mem);
        if machine.sharing.objects.remove(&mem).is_some_and(|it| it.parent.is_none()) {
            machine.free_later(address);
        }
    }
    29 fn clReleaseProgram(mut machine, program: usize) { machine.release("program", program); }
    37 fn clReleaseKernel(mut machine, kernel: usize) { machine.release("kernel", kernel); }
    41 fn clWaitForEvents(machine, _: u32, event: *const usize) { wait_for_event(machine, *event) }
    44 fn clReleaseEvent(mut machine, event: usize) { machine.release("event", event); }
    47 fn clFinish(machine, queue: usize) { finish(machine, "queue", queue) }
    58 fn clEnqueueUnmapMemObject(mut machine, queue: usize, _: usize, address: usize, _: u32, _: usize, event: *mut usize) {
        machine.unpin(address);
        // A call that fails gives no event.
        if !machine.is_failing() {
            mark(&mut machine, queue, event);
        }
    }
}

/// It never fails, since the loader asks it too, once for the whole process.
unsafe extern "system" fn platform_info(_: usize, name: u32, room: usize, to: *mut u8, size: *mut usize) -> i32 {
    let said = match name {
        CL_PLATFORM_VERSION => &format!("OpenCL {} Fake", *VERSION),
        CL_PLATFORM_EXTENSIONS => "cl_khr_icd",
        _ => "Fake",
    };
    unsafe { answer(text(said), room, to, size) };
    0
}

unsafe extern "system" fn platforms(_: u32, to: *mut usize, count: *mut u32) -> i32 {
    #[cfg(target_os = "linux")]
    crate::signals::on_start();
    unsafe {
        put(to, fixed(0));
        put(count, 1);
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platforms as *const (),
        b"clGetPlatformInfo" => platform_info as *const (),
        _ => std::ptr::null(),
    }
}
