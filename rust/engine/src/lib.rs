//! Devices, queues, memory, transfers, compilation and launches.
//!
//! This crate reaches drivers through `ferrule-drivers`, and knows nothing of JNI. Its modules are layers, listed here
//! from the lowest up. Each uses only those before it, which `tests/layers.rs` checks.

#[rustfmt::skip]
mod generated;

mod model;

mod system;

mod source;

mod backend;

mod order;

mod memory;

mod program;

mod work;

mod device;

pub use backend::{Survey, check_whole, survey};
pub use device::Device;
pub use memory::{
    Array, DeviceMemory, HostBytes, HostHistory, HostRange, Image, NativeBytes, Region, Stores, Transfer,
    copy_in_pieces, copy_on_host, release_host, transfer_threads,
};
pub use model::{
    Attributes, DeviceInfo, DeviceKind, Direction, Edge, Element, Error, Extent, Grid, ImageAccess, ImageShape,
    Parameter, Passing, Reading, Result, Sampler, Space,
};
pub use order::{Event, Interval, Profile, Profiler, Total, thread_number};
pub use program::{Layout, Member, Program, precompile};
pub use source::{File, Includes, Source};
pub use system::threads::{await_threads, before_thread_ends};
pub use system::{HostMemory, allocate_discardable, allocate_host, tripwire};
pub use work::{Argument, Graph, Kernel, Prepared, Queue, Recording, Sequence, Touch, explain_fault};
