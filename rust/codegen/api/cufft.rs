// What cufft.h has and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

pub const CUFFT_FORWARD: c_int = -1;
pub const CUFFT_INVERSE: c_int = 1;
pub const CUFFT_COMPATIBILITY_DEFAULT: cufftCompatibility_t = CUFFT_COMPATIBILITY_FFTW_PADDING;
#[since("13.0")]
pub const CUFFT_PLAN_NULL: cufftHandle = -1;
