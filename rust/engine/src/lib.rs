//! Devices, queues, memory, transfers, compilation and launches.
//!
//! `backend` is what CUDA and OpenCL each implement, in `cuda` and `opencl`; everything else is written once. This
//! crate reaches drivers through `ferrule-drivers` and knows nothing of JNI.

mod array;
mod backend;
mod background;
mod cache;
mod cuda;
mod device;
mod discovery;
mod error;
mod fault;
#[cfg(test)]
mod fuzz;
mod graph;
mod host;
mod idle;
mod image;
mod launch;
mod opencl;
mod order;
mod program;
mod queue;
mod record;
mod signature;
mod source;
mod transfer;
pub mod tripwire;
mod uses;

pub use array::{Array, Region};
pub use background::{await_threads, before_thread_ends};
pub use cuda::check_whole;
pub use device::Device;
pub use discovery::{DeviceInfo, DeviceKind, Survey, survey};
pub use error::{Error, Result};
pub use fault::explain_fault;
pub use graph::{Graph, Recording};
pub use host::{HostMemory, allocate_host};
pub use image::{Edge, Image, ImageAccess, ImageShape, Reading, Sampler};
pub use launch::{Argument, Element, Extent, Grid, Kernel, Passing, Prepared};
pub use program::Program;
pub use queue::{Event, Queue};
pub use record::{Layout, Member};
pub use signature::{Attributes, Parameter, Space};
pub use source::{File, Includes, Source};
pub use transfer::{Direction, HostBytes, NativeBytes, Stores, copy_on_host};
