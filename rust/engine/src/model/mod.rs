//! Plain values and rules: errors, element types, kernel parameters, grids and ranges of memory.
//!
//! This is the lowest layer. It calls no driver and takes no lock.

mod element;
mod error;
#[cfg(test)]
pub mod fuzz;
mod grid;
mod image;
mod info;
mod rules;
mod signature;
mod span;

pub(crate) use self::error::{Bytes, log_failure};
pub use self::error::{Error, Result};
pub use self::grid::Grid;
pub(crate) use self::grid::{Geometry, Limits, Planner};
pub use self::image::{ImageShape, Sampler};
pub use self::info::DeviceInfo;
pub(crate) use self::rules::{lanes, scalar_as};
pub use self::signature::{Attributes, Parameter};
pub(crate) use self::signature::{Fact, Kind, MemberName, Number, Type};
pub use self::span::Direction;
pub(crate) use self::span::{Buffer, Division, Span};
pub use crate::generated::{DeviceKind, Edge, Element, Extent, ImageAccess, Passing, Reading, Space};
