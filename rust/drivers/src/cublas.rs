//! cuBLAS, NVIDIA's library for linear algebra.

pub use crate::generated::cublas::*;

toolkit_library! {
    title: "cuBLAS",
    name: "cublas",
    versions: [("13", "13"), ("12", "12")],
    package: "cublas",
    landmark: "cublasCreate_v2",
}
