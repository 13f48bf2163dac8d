//! What the engine needs of the operating system: host memory, threads and locks.

mod host;
mod lanes;
mod locks;
pub mod threads;
pub mod tripwire;

pub(crate) use self::host::Pages;
pub use self::host::{HostMemory, allocate_discardable, allocate_host};
pub(crate) use self::lanes::Lanes;
pub(crate) use self::locks::{Guard, Lock, Rank};
