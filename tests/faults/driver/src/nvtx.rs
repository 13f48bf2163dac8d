//! Both ways to take NVTX's ranges: as a profiler's library, and as NVIDIA's own. It prints each.

use std::ffi::{CStr, c_char};

/// The start of NVTX's `NvtxExportTableCallbacks`.
#[repr(C)]
struct Callbacks {
    size: usize,
    function_table: unsafe extern "system" fn(u32, *mut *const *mut usize, *mut u32) -> i32,
}

#[unsafe(no_mangle)]
unsafe extern "system" fn InitializeInjectionNvtx2(table: unsafe extern "system" fn(u32) -> *const Callbacks) -> i32 {
    let (mut slots, mut count) = (std::ptr::null(), 0);
    unsafe {
        if ((*table(1)).function_table)(1, &mut slots, &mut count) == 0 || count != 16 {
            return 0;
        }
        **slots.add(5) = nvtxRangeStartA as *const () as usize;
        **slots.add(7) = nvtxRangeEnd as *const () as usize;
    }
    println!("injected");
    1
}

#[unsafe(no_mangle)]
unsafe extern "system" fn nvtxRangeStartA(name: *const c_char) -> u64 {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    println!("start {name}");
    name.len() as u64
}

#[unsafe(no_mangle)]
extern "system" fn nvtxRangeEnd(range: u64) {
    println!("end {range}");
}
