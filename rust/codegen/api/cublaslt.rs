// Where Java's view of cublasLt.h differs from cudarc's, in cudarc's notation. The generator reads this; it is never
// compiled.

pub type FILE = c_void;

// These have grown from release to release, so Java knows them only as the handles that the library creates.
pub struct cublasLtMatmulDescOpaque_t { _unused: [u8; 0] }
pub struct cublasLtMatmulPreferenceOpaque_t { _unused: [u8; 0] }
pub struct cublasLtMatrixLayoutOpaque_t { _unused: [u8; 0] }
pub struct cublasLtMatrixTransformDescOpaque_t { _unused: [u8; 0] }
#[since("13.0")]
pub struct cublasLtEmulationDescOpaque_t { _unused: [u8; 0] }

pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA: u64 = 0x01;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_HMMA: u64 = 0x02;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_IMMA: u64 = 0x04;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_DMMA: u64 = 0x08;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK: u64 = 0xfe;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_OP_TYPE_MASK: u64 = 0xff;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_16F: u64 = 0x01 << 8;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_32F: u64 = 0x02 << 8;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_64F: u64 = 0x04 << 8;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_32I: u64 = 0x08 << 8;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_TYPE_MASK: u64 = 0xff << 8;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16F: u64 = 0x01 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16BF: u64 = 0x02 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32: u64 = 0x04 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_32F: u64 = 0x08 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_64F: u64 = 0x10 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_8I: u64 = 0x20 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_8F_E4M3: u64 = 0x40 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_8F_E5M2: u64 = 0x80 << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_OP_INPUT_TYPE_MASK: u64 = 0xff << 16;
pub const CUBLASLT_NUMERICAL_IMPL_FLAGS_GAUSSIAN: u64 = 0x01 << 32;
