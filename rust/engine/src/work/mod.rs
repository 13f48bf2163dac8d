//! The work that a program puts on a queue: launches, fills, copies and graphs.

mod copy;
mod fault;
mod graph;
mod launch;
mod queue;
mod recording;
mod touch;
mod uses;

pub use self::fault::explain_fault;
pub use self::graph::Graph;
pub use self::launch::{Argument, Kernel, Prepared, Sequence};
pub use self::queue::Queue;
pub use self::recording::Recording;
pub use self::touch::Touch;
