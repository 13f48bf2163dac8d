//! cuFFT, NVIDIA's library for Fourier transforms.

pub use crate::generated::cufft::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuFFT",
    name: "cufft",
    versions: [("12", "12"), ("11", "11")],
    package: Package::Toolkit("cufft"),
    landmark: "cufftCreate",
}
