//! A device's name and limits.

use super::DeviceKind;

/// What is known of a device before it is opened.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    /// The back end's name and an index: `cuda:0`.
    pub id: String,
    pub name: String,
    pub vendor: String,
    pub driver: String,
    pub kind: DeviceKind,
    pub compute_units: usize,
    pub memory: usize,
    pub max_allocation: usize,
    pub local_memory: usize,
    pub max_group_size: usize,
    pub slice_alignment: usize,
    pub shares_host_memory: bool,
    pub has_double: bool,
    pub has_long_atomics: bool,
    /// Whether its compiler can round the division and the square root of floats correctly.
    pub has_exact_division: bool,
}
