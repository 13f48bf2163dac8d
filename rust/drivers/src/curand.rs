//! cuRAND, NVIDIA's library for random numbers.

pub use crate::generated::curand::*;

toolkit_library! {
    title: "cuRAND",
    name: "curand",
    versions: [("10", "10"), ("10", "10")],
    package: "curand",
    landmark: "curandCreateGenerator",
}
