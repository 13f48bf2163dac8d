//! cuSPARSE, NVIDIA's library for sparse matrices.

pub use crate::generated::cusparse::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuSPARSE",
    name: "cusparse",
    versions: [("12", "12"), ("12", "12")],
    package: Package::Toolkit("cusparse"),
    landmark: "cusparseCreate",
}
