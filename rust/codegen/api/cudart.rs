// What the runtime's headers have and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

pub const cudaStreamLegacy: cudaStream_t = 1;
pub const cudaStreamPerThread: cudaStream_t = 2;
pub const cudaCpuDeviceId: c_int = -1;
pub const cudaInvalidDeviceId: c_int = -2;

pub const cudaStreamAttributeAccessPolicyWindow: c_int = cudaLaunchAttributeAccessPolicyWindow;
pub const cudaStreamAttributeSynchronizationPolicy: c_int = cudaLaunchAttributeSynchronizationPolicy;
pub const cudaStreamAttributeMemSyncDomainMap: c_int = cudaLaunchAttributeMemSyncDomainMap;
pub const cudaStreamAttributeMemSyncDomain: c_int = cudaLaunchAttributeMemSyncDomain;
pub const cudaStreamAttributePriority: c_int = cudaLaunchAttributePriority;
pub const cudaKernelNodeAttributeAccessPolicyWindow: c_int = cudaLaunchAttributeAccessPolicyWindow;
pub const cudaKernelNodeAttributeCooperative: c_int = cudaLaunchAttributeCooperative;
pub const cudaKernelNodeAttributePriority: c_int = cudaLaunchAttributePriority;
pub const cudaKernelNodeAttributeClusterDimension: c_int = cudaLaunchAttributeClusterDimension;
pub const cudaKernelNodeAttributeClusterSchedulingPolicyPreference: c_int =
    cudaLaunchAttributeClusterSchedulingPolicyPreference;
pub const cudaKernelNodeAttributeMemSyncDomainMap: c_int = cudaLaunchAttributeMemSyncDomainMap;
pub const cudaKernelNodeAttributeMemSyncDomain: c_int = cudaLaunchAttributeMemSyncDomain;
#[since("12.5")]
pub const cudaKernelNodeAttributePreferredSharedMemoryCarveout: c_int = cudaLaunchAttributePreferredSharedMemoryCarveout;
#[since("12.4")]
pub const cudaKernelNodeAttributeDeviceUpdatableKernelNode: c_int = cudaLaunchAttributeDeviceUpdatableKernelNode;
#[since("13.0")]
pub const cudaKernelNodeAttributeNvlinkUtilCentricScheduling: c_int = cudaLaunchAttributeNvlinkUtilCentricScheduling;

// From library_types.h, for the other libraries.
#[repr(u32)]
pub enum libraryPropertyType {
    MAJOR_VERSION = 0,
    MINOR_VERSION = 1,
    PATCH_LEVEL = 2,
}

pub unsafe fn cudaDeviceGetNvSciSyncAttributes(nvSciSyncAttrList: *mut c_void, device: c_int, flags: c_int) -> cudaError_t {}
pub unsafe fn cudaProfilerStart() -> cudaError_t {}

// Sharing with OpenGL, from cuda_gl_interop.h.

#[repr(u32)]
pub enum cudaGLDeviceList {
    cudaGLDeviceListAll = 1,
    cudaGLDeviceListCurrentFrame = 2,
    cudaGLDeviceListNextFrame = 3,
}
#[repr(u32)]
pub enum cudaGLMapFlags {
    cudaGLMapFlagsNone = 0,
    cudaGLMapFlagsReadOnly = 1,
    cudaGLMapFlagsWriteDiscard = 2,
}

pub unsafe fn cudaGLGetDevices(
    pCudaDeviceCount: *mut c_uint,
    pCudaDevices: *mut c_int,
    cudaDeviceCount: c_uint,
    deviceList: cudaGLDeviceList,
) -> cudaError_t {}
pub unsafe fn cudaGraphicsGLRegisterImage(
    resource: *mut cudaGraphicsResource_t,
    image: c_uint,
    target: c_uint,
    flags: c_uint,
) -> cudaError_t {}
pub unsafe fn cudaGraphicsGLRegisterBuffer(
    resource: *mut cudaGraphicsResource_t,
    buffer: c_uint,
    flags: c_uint,
) -> cudaError_t {}
pub unsafe fn cudaGLSetGLDevice(device: c_int) -> cudaError_t {}
pub unsafe fn cudaGLRegisterBufferObject(bufObj: c_uint) -> cudaError_t {}
pub unsafe fn cudaGLUnregisterBufferObject(bufObj: c_uint) -> cudaError_t {}
pub unsafe fn cudaGLSetBufferObjectMapFlags(bufObj: c_uint, flags: c_uint) -> cudaError_t {}
pub unsafe fn cudaGLMapBufferObject(devPtr: *mut *mut c_void, bufObj: c_uint) -> cudaError_t {}
pub unsafe fn cudaGLUnmapBufferObject(bufObj: c_uint) -> cudaError_t {}
pub unsafe fn cudaGLMapBufferObjectAsync(devPtr: *mut *mut c_void, bufObj: c_uint, stream: cudaStream_t) -> cudaError_t {}
pub unsafe fn cudaGLUnmapBufferObjectAsync(bufObj: c_uint, stream: cudaStream_t) -> cudaError_t {}
