//! Ranges for NVIDIA's profilers, through NVTX 3.
//!
//! NVTX 3 is a set of C headers and no library. A profiler names a library of its own in `NVTX_INJECTION64_PATH`, and the
//! program hands that tables of function pointers to fill in. This module does so for the two functions of a range. Without a
//! profiler, it uses the library in which NVIDIA offers the same functions, if that is installed.

use std::env;
use std::ffi::{CStr, c_char, c_void};
use std::path::PathBuf;
use std::ptr::null;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::library::{Library, Search};

type Start = unsafe extern "system" fn(*const c_char) -> u64;
type End = unsafe extern "system" fn(u64);

// The numbers of NVTX's `nvtxTypes.h`.
const VERSION: u32 = 3;
const CALLBACKS_TABLE: u32 = 1;
const VERSION_TABLE: u32 = 3;
const CORE_MODULE: usize = 1;
const RANGE_START_A: usize = 5;
const RANGE_END: usize = 7;
/// How many functions each module has, counting the unused number 0. A profiler may insist on filling in all of them.
const FUNCTION_COUNTS: [usize; 7] = [0, 16, 9, 15, 7, 16, 7];
const MOST_FUNCTIONS: usize = 16;

/// Where the profiler writes the addresses of its functions.
static SLOTS: [[AtomicUsize; MOST_FUNCTIONS]; 7] = [const { [const { AtomicUsize::new(0) }; MOST_FUNCTIONS] }; 7];

/// For each module, the addresses of its slots. The first entry is null, and so is the one after the last.
static TABLES: LazyLock<[[usize; MOST_FUNCTIONS + 1]; 7]> = LazyLock::new(|| {
    let address = |module: usize, function| {
        if (1..FUNCTION_COUNTS[module]).contains(&function) { SLOTS[module][function].as_ptr() as usize } else { 0 }
    };
    std::array::from_fn(|module| std::array::from_fn(|function| address(module, function)))
});

static FUNCTIONS: LazyLock<Option<(Start, End)>> = LazyLock::new(|| {
    let found = env::var_os("NVTX_INJECTION64_PATH").map_or_else(of_library, |file| of_profiler(file.into()));
    found.inspect_err(|miss| log::debug!("Ranges do not reach NVTX: {miss}")).ok()
});

/// Begins a range, which any thread may end. Returns `None` if nothing takes ranges.
pub fn start(name: &CStr) -> Option<u64> {
    // SAFETY: it copies the string.
    FUNCTIONS.map(|(start, _)| unsafe { start(name.as_ptr()) })
}

/// Takes what `start` has returned.
pub fn end(range: u64) {
    // SAFETY: it takes any number.
    FUNCTIONS.iter().for_each(|(_, end)| unsafe { end(range) });
}

pub fn is_present() -> bool {
    FUNCTIONS.is_some()
}

fn of_library() -> Result<(Start, End), String> {
    let file = if cfg!(windows) { "nvtx3interop.dll" } else { "libnvtx3interop.so.1" };
    let search = Search {
        title: "NVTX",
        setting: "ferrule.nvtx.library",
        candidates: vec![file.into()],
        landmark: "nvtxRangeStartA",
        advice: "Run the program under a profiler",
    };
    let library = search.run().map_err(|error| error.to_string())?;
    // SAFETY: these are the types of NVTX's functions.
    let (start, end) =
        unsafe { (library.symbol(&("nvtxRangeStartA", "NVTX 1")), library.symbol(&("nvtxRangeEnd", "NVTX 1"))) };
    start.get().and_then(|start| Ok((start, end.get()?))).map_err(|error| error.to_string())
}

fn of_profiler(file: PathBuf) -> Result<(Start, End), String> {
    type Initialize = unsafe extern "system" fn(extern "system" fn(u32) -> *const c_void) -> i32;
    // SAFETY: this is the type of a profiler's entry point.
    let initialize = unsafe { Library::open(&file)?.symbol::<Initialize>(&("InitializeInjectionNvtx2", "NVTX 2")) };
    // The profiler may keep the addresses of the slots.
    std::mem::forget(crate::unloading::Obstacle::default());
    // SAFETY: the tables that it asks for are static.
    let status = unsafe { initialize.get().map_err(|error| error.to_string())?(export_table) };
    match [RANGE_START_A, RANGE_END].map(|function| SLOTS[CORE_MODULE][function].load(Ordering::Acquire)) {
        [start, end] if status != 0 && start != 0 && end != 0 => {
            // SAFETY: the profiler has put functions of these types there.
            Ok(unsafe { (std::mem::transmute::<usize, Start>(start), std::mem::transmute::<usize, End>(end)) })
        }
        _ => Err(format!("{} takes no ranges.", file.display())),
    }
}

#[repr(C)]
struct Callbacks {
    size: usize,
    function_table: unsafe extern "system" fn(u32, *mut *const usize, *mut u32) -> i32,
}

#[repr(C)]
struct VersionInfo {
    size: usize,
    version: u32,
    reserved: u32,
    set_injection_version: extern "system" fn(u32),
}

extern "system" fn export_table(id: u32) -> *const c_void {
    extern "system" fn ignore(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), function_table };
    static INFO: VersionInfo =
        VersionInfo { size: size_of::<VersionInfo>(), version: VERSION, reserved: 0, set_injection_version: ignore };
    match id {
        CALLBACKS_TABLE => (&raw const CALLBACKS).cast(),
        VERSION_TABLE => (&raw const INFO).cast(),
        _ => null(),
    }
}

/// # Safety
/// Each pointer is null or can be written.
unsafe extern "system" fn function_table(module: u32, table: *mut *const usize, count: *mut u32) -> i32 {
    let Some(functions @ 1..) = FUNCTION_COUNTS.get(module as usize).copied() else { return 0 };
    // SAFETY: by the contract above.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = TABLES[module as usize].as_ptr());
        count.as_mut().into_iter().for_each(|count| *count = functions as u32);
    }
    1
}
