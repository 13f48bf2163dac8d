// What cublas_api.h has and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

#[since("13.0")]
pub unsafe fn cublasGetEmulationSpecialValuesSupport(
    handle: cublasHandle_t,
    mask: *mut cudaEmulationSpecialValuesSupport,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasSetEmulationSpecialValuesSupport(
    handle: cublasHandle_t,
    mask: cudaEmulationSpecialValuesSupport,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasGetFixedPointEmulationMantissaControl(
    handle: cublasHandle_t,
    mantissaControl: *mut cudaEmulationMantissaControl,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasSetFixedPointEmulationMantissaControl(
    handle: cublasHandle_t,
    mantissaControl: cudaEmulationMantissaControl,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasGetFixedPointEmulationMaxMantissaBitCount(
    handle: cublasHandle_t,
    maxMantissaBitCount: *mut c_int,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasSetFixedPointEmulationMaxMantissaBitCount(
    handle: cublasHandle_t,
    maxMantissaBitCount: c_int,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasGetFixedPointEmulationMantissaBitOffset(
    handle: cublasHandle_t,
    mantissaBitOffset: *mut c_int,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasSetFixedPointEmulationMantissaBitOffset(
    handle: cublasHandle_t,
    mantissaBitOffset: c_int,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasGetFixedPointEmulationMantissaBitCountPointer(
    handle: cublasHandle_t,
    mantissaBitCount: *mut *mut c_int,
) -> cublasStatus_t {}
#[since("13.0")]
pub unsafe fn cublasSetFixedPointEmulationMantissaBitCountPointer(
    handle: cublasHandle_t,
    mantissaBitCount: *mut c_int,
) -> cublasStatus_t {}
