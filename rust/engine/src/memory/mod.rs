//! Memory on a device and on the host: where it comes from, when it is freed, and the copies between the two.

mod aliases;
mod array;
mod device_memory;
mod host;
mod image;
mod janitor;
mod keys;
mod pool;
mod storage;
mod transfer;

pub use self::array::{Array, Region};
pub use self::device_memory::DeviceMemory;
pub(crate) use self::device_memory::{OwnQueue, open_devices, retry_after_trim};
pub use self::host::{HostHistory, HostRange, release_host};
pub use self::image::Image;
pub(crate) use self::transfer::BETWEEN_DEVICES;
pub use self::transfer::{HostBytes, NativeBytes, Stores, Transfer, copy_in_pieces, copy_on_host, transfer_threads};
