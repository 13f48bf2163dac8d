//! Checks a launch against its kernel, and enqueues it.

mod argument;
mod call;
mod grid;
mod kernel;
mod memo;
mod objects;
mod prepared;
mod problem;
pub(crate) mod rules;

pub use self::argument::{Argument, Element};
use self::call::{Binder, Call};
pub(crate) use self::grid::Geometry;
pub use self::grid::{Extent, Grid};
pub use self::kernel::{Kernel, Passing};
pub(crate) use self::memo::Memo;
pub use self::prepared::Prepared;

/// What one kernel allows on its device.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// Work items in a group.
    pub group_size: usize,
    pub group_sides: [usize; 3],
    pub required_group: Option<[usize; 3]>,
    /// Groups along each side of the grid.
    pub groups: [usize; 3],
    /// Bytes of local memory that a launch may add to what the kernel declares.
    pub local_memory: usize,
    /// Bytes of one array in constant memory.
    pub constant_memory: usize,
    /// Whether local memory is sized once for the launch, as in CUDA, rather than for each parameter.
    pub local_is_dynamic: bool,
}
