//! cuRAND, NVIDIA's library for random numbers.

pub use crate::generated::curand::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuRAND",
    name: "curand",
    versions: [("10", "10"), ("10", "10")],
    package: Package::Toolkit("curand"),
    landmark: "curandCreateGenerator",
}
