//! cuBLAS, NVIDIA's library for linear algebra.

pub use crate::generated::cublas::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuBLAS",
    name: "cublas",
    versions: [("13", "13"), ("12", "12")],
    package: Package::Toolkit("cublas"),
    landmark: "cublasCreate_v2",
}
