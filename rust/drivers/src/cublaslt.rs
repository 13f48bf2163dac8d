//! cuBLASLt, NVIDIA's library for matrix products with fused epilogues.

pub use crate::generated::cublaslt::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuBLASLt",
    name: "cublasLt",
    versions: [("13", "13"), ("12", "12")],
    package: Package::Toolkit("cublas"),
    landmark: "cublasLtCreate",
}
