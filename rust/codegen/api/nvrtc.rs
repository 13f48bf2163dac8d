// What nvrtc.h has and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

#[since("13.3")]
pub const NVRTC_INSTALL_HEADERS_SKIP_IF_EXISTS: c_uint = 0;
#[since("13.3")]
pub const NVRTC_INSTALL_HEADERS_FORCE_OVERWRITE: c_uint = 1;
#[since("13.3")]
pub const NVRTC_INSTALL_HEADERS_NO_WAIT: c_uint = 2;

// C has no name for this type.
#[since("12.8")]
pub type nvrtcFlowCallback = Option<unsafe extern "C" fn(payload: *mut c_void, reserved: *mut c_void) -> c_int>;

#[since("12.8")]
pub unsafe fn nvrtcSetFlowCallback(
    prog: nvrtcProgram,
    callback: Option<unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int>,
    payload: *mut c_void,
) -> nvrtcResult {}
#[since("12.8")]
pub unsafe fn nvrtcGetPCHCreateStatus(prog: nvrtcProgram) -> nvrtcResult {}
#[since("12.8")]
pub unsafe fn nvrtcGetPCHHeapSize(ret: *mut usize) -> nvrtcResult {}
#[since("12.8")]
pub unsafe fn nvrtcGetPCHHeapSizeRequired(prog: nvrtcProgram, size: *mut usize) -> nvrtcResult {}
#[since("12.8")]
pub unsafe fn nvrtcSetPCHHeapSize(size: usize) -> nvrtcResult {}

// Gone since 13.0.
pub unsafe fn nvrtcGetNVVMSize(prog: nvrtcProgram, nvvmSizeRet: *mut usize) -> nvrtcResult {}
pub unsafe fn nvrtcGetNVVM(prog: nvrtcProgram, nvvm: *mut c_char) -> nvrtcResult {}
