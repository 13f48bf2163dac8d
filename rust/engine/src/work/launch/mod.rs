//! Checks a launch against its kernel, and enqueues it.

mod argument;
mod call;
mod kernel;
mod memo;
mod objects;
mod prepared;
mod problem;
mod realign;
mod sequence;
mod slot;

pub use self::argument::Argument;
use self::call::{Arrays, Binder, Call};
pub use self::kernel::Kernel;
pub use self::prepared::Prepared;
pub use self::sequence::Sequence;
