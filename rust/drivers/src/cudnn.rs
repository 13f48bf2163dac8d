//! cuDNN, NVIDIA's library for neural networks.

pub use crate::generated::cudnn::*;
use crate::toolkit::Package;

toolkit_library! {
    title: "cuDNN",
    name: "cudnn",
    versions: [("9", "9"), ("9", "9")],
    package: Package::Separate("cudnn"),
    landmark: "cudnnGraphVersionCheck",
}
