//! The CUDA runtime API, as CUDA 13 has it. A runtime of CUDA 12 has other symbols and layouts, and is adapted.

use std::ffi::c_int;
use std::ptr;
use std::sync::{LazyLock, OnceLock};

use crate::Result;
pub use crate::generated::cudart::*;
use crate::toolkit::{Component, Package};

const COMPONENT: Component = Component {
    title: "The CUDA runtime",
    name: "cudart",
    versions: [("13", "13"), ("12", "12")],
    package: Package::Toolkit("cuda-runtime"),
    landmark: "cudaRuntimeGetVersion",
};

/// Where the members of a struct were, and are.
pub struct Moves {
    /// The earlier size.
    pub size: usize,
    /// The earlier offset, the present one, and the size.
    pub members: &'static [(usize, usize, usize)],
}

type Getter = unsafe extern "system" fn(*mut cudaDeviceProp, c_int) -> cudaError_t;
type Chooser = unsafe extern "system" fn(*mut c_int, *const cudaDeviceProp) -> cudaError_t;
type EarlierProperties = [u64; EARLIER_cudaDeviceProp.size.div_ceil(8)];

/// CUDA 12's own functions, which take its layout.
static EARLIER: OnceLock<(Getter, Chooser)> = OnceLock::new();

static TABLE: LazyLock<Result<Table>> = LazyLock::new(|| {
    let mut library = COMPONENT.find()?;
    // Asking for the version takes a driver. This symbol is in every runtime of CUDA 12, and in none of 13.
    let is_earlier = library.exports("cudaGetDeviceProperties_v2");
    if is_earlier {
        library.renamed = EARLIER_SYMBOLS;
    }
    // SAFETY: the library exports the runtime API, and each symbol whose type has changed is renamed.
    let mut table = unsafe { Table::bind(&library) };
    if is_earlier {
        let functions = (table.cudaGetDeviceProperties.get()?, table.cudaChooseDevice.get()?);
        EARLIER.get_or_init(|| functions);
        table.cudaGetDeviceProperties.function = Some(get_properties);
        table.cudaChooseDevice.function = Some(choose_device);
    }
    Ok(table)
});

#[inline]
pub fn load() -> Result<&'static Table> {
    TABLE.as_ref().map_err(Clone::clone)
}

/// What CUDA 12 does not report is zero.
unsafe extern "system" fn get_properties(properties: *mut cudaDeviceProp, device: c_int) -> cudaError_t {
    let Some((get, _)) = EARLIER.get().filter(|_| !properties.is_null()) else { return cudaErrorInvalidValue };
    let mut earlier: EarlierProperties = [0; size_of::<EarlierProperties>() / 8];
    let (from, to) = (earlier.as_mut_ptr().cast::<u8>(), properties.cast::<u8>());
    // SAFETY: each struct has its own layout's size, and each move lies within both.
    unsafe {
        let status = get(from.cast(), device);
        properties.write_bytes(0, 1);
        for &(then, now, size) in EARLIER_cudaDeviceProp.members {
            ptr::copy_nonoverlapping(from.add(then), to.add(now), size);
        }
        status
    }
}

unsafe extern "system" fn choose_device(device: *mut c_int, wanted: *const cudaDeviceProp) -> cudaError_t {
    let Some((_, choose)) = EARLIER.get().filter(|_| !wanted.is_null()) else { return cudaErrorInvalidValue };
    let mut earlier: EarlierProperties = [0; size_of::<EarlierProperties>() / 8];
    let (from, to) = (wanted.cast::<u8>(), earlier.as_mut_ptr().cast::<u8>());
    // SAFETY: as above.
    unsafe {
        for &(then, now, size) in EARLIER_cudaDeviceProp.members {
            ptr::copy_nonoverlapping(from.add(now), to.add(then), size);
        }
        choose(device, to.cast())
    }
}
