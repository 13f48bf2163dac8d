//! Blocking copies between the host and a device, at the speed of the bus.
//!
//! A device reads and writes only pinned memory at full speed, and one thread cannot fill that as fast as the bus
//! empties it. So several threads copy small pieces between the host and a ring of pinned blocks, while the calling
//! thread has the device move long runs of them: see `pipeline`. A small copy goes through `staging` where it can.
//!
//! `blocking` and `claim` give a copy its place in the order of work. `crossing` does so for a copy between two devices.

#[cfg(target_arch = "x86_64")]
mod avx;
mod blocking;
mod claim;
mod copy;
mod crossing;
mod host;
mod patience;
mod pieces;
mod pipeline;
mod plan;
mod ring;
mod route;
mod slots;
mod staging;
mod trial;
mod workers;

pub use self::blocking::Transfer;
pub use self::copy::Stores;
pub(crate) use self::crossing::BETWEEN_DEVICES;
pub use self::host::{HostBytes, NativeBytes};
pub(super) use self::ring::Ring;
pub use self::route::{copy_in_pieces, copy_on_host};
pub(super) use self::staging::{DeferredUpload, Staging};
pub use self::workers::most_threads as transfer_threads;
