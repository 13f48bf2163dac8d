//! The library in Ferrule's jar, and the only crate that knows JNI: entry points, exceptions, callbacks and the log.
//!
//! It holds no logic of its own. `natives` serves the object API through the engine, and `generated` serves the
//! C API straight from the function tables.

#[macro_use]
mod entry;

mod exceptions;
#[rustfmt::skip]
#[allow(non_snake_case, unused_imports, unused_variables, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated;
mod java_array;
mod logger;
mod natives;
mod strings;
mod threads;
mod upcall;
