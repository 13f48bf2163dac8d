//! NCCL, NVIDIA's library for communication between GPUs.

pub use crate::generated::nccl::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "NCCL",
    name: "nccl",
    versions: [("2", "2"), ("2", "2")],
    package: Package::Separate("nccl"),
    landmark: "ncclGetVersion",
}
