//! Translates Java methods into CUDA C or OpenCL C. Class files go in, and the text of a kernel comes out, with a list of
//! its parameters and a table of its checks. The crate knows no driver and no JNI: it learns about the running program from
//! a [`Host`]. The lambdas of an algorithm such as `Parallel.reduce` take the same way, but come out as functions that the
//! algorithm's kernels call.
//!
//! The passes run in this order, and each has a folder:
//!
//! 1. `read` decodes class files.
//! 2. `flow` turns a method's jumps into nested blocks and loops.
//! 3. `inline` follows those from the kernel's entry through every call. It splits objects into their fields, and builds one
//!    function in SSA form, which `ir` defines and `builder` appends to.
//! 4. `passes` drop what is unused, refuse what work items cannot do together, move index checks out of loops, and keep a
//!    failed work item in step with its group.
//! 5. `emit` writes the text.

mod builder;
mod emit;
mod flow;
mod host;
mod inline;
mod interface;
mod ir;
mod passes;
mod read;
mod sites;

pub use emit::{PRELUDE, options};
pub use host::{Component, Described, Host, Layout, Node, Path};
pub use interface::{Check, Entry, Frame, Language, Parameter, Refusal, Request, Target, Translation};

/// Translates one kernel. The host is only called on this thread.
pub fn translate(request: &Request, host: &mut dyn Host) -> Result<Translation, Refusal> {
    host::with_deep_stack(host, |host| {
        let mut function = inline::run(request, host)?;
        passes::run(&mut function, request)?;
        emit::run(&function, request)
    })
}
