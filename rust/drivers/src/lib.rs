//! Finds and loads the vendors' libraries, and calls them through generated function tables.
//!
//! Each library is loaded when it is first asked for, and never unloaded. This crate knows nothing of JNI.

#[macro_use]
mod table;

#[cfg(target_os = "linux")]
mod elf;
mod error;
#[rustfmt::skip]
#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports, clippy::all)]
mod generated;
#[cfg(target_os = "linux")]
mod icd;
mod library;
mod platform;
#[cfg(target_os = "linux")]
mod pocl;
#[cfg(target_os = "linux")]
mod signal_guard;
mod toolkit;

pub mod cublas;
pub mod cublaslt;
pub mod cuda;
pub mod cudart;
pub mod cudnn;
pub mod cufft;
pub mod curand;
pub mod cusolver;
pub mod cusparse;
pub mod nccl;
pub mod nvrtc;
pub mod nvtx;
pub mod opencl;
pub mod settings;
pub mod survey;
pub mod unloading;

use cudart::Moves;
pub use error::{Error, Result, Status, Statuses};
pub use platform::Extension;
pub use table::{About, Symbol, missing_function};
