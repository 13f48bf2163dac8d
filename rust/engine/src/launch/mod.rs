//! Checks a launch against its kernel. A problem is returned as the words that follow the kernel's signature.

mod argument;
mod call;
mod grid;
mod rules;

pub use self::argument::{Argument, Element};
pub(crate) use self::call::Call;
pub use self::grid::{Extent, Grid};
pub(crate) use self::grid::{Geometry, geometry};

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
    /// Whether local memory is sized once for the launch, as in CUDA, rather than for each parameter.
    pub local_is_dynamic: bool,
}
