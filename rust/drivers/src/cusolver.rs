//! cuSOLVER, NVIDIA's library for factorisations and eigenvalues.

pub use crate::generated::cusolver::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuSOLVER",
    name: "cusolver",
    versions: [("12", "12"), ("11", "11")],
    package: Package::Toolkit("cusolver"),
    landmark: "cusolverDnCreate",
}
