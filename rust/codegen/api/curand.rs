// What curand.h has and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

pub unsafe fn curandGenerateBinomial(
    generator: curandGenerator_t,
    outputPtr: *mut c_uint,
    num: usize,
    n: c_uint,
    p: f64,
) -> curandStatus_t {}
pub unsafe fn curandGenerateBinomialMethod(
    generator: curandGenerator_t,
    outputPtr: *mut c_uint,
    num: usize,
    n: c_uint,
    p: f64,
    method: curandMethod_t,
) -> curandStatus_t {}
