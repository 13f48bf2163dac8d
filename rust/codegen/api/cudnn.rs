// What cuDNN's headers have and cudarc lacks, in cudarc's notation. The generator reads this; it is never compiled.

pub const CUDNN_DIM_MAX: c_int = 8;
pub const CUDNN_LRN_MIN_N: c_int = 1;
pub const CUDNN_LRN_MAX_N: c_int = 16;
pub const CUDNN_RNN_PADDED_IO_DISABLED: c_uint = 0;
pub const CUDNN_RNN_PADDED_IO_ENABLED: c_uint = 1;
pub const CUDNN_SEV_ERROR_EN: c_uint = 1 << 1;
pub const CUDNN_SEV_WARNING_EN: c_uint = 1 << 2;
pub const CUDNN_SEV_INFO_EN: c_uint = 1 << 3;
