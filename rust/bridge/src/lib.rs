//! The library in Ferrule's jar, and the only crate that knows JNI: entry points, exceptions, callbacks and the log.
//!
//! It holds no logic of its own. `natives` serves the object API through the engine, and `generated` serves the
//! C API straight from the function tables.

#[macro_use]
mod entry;

mod exceptions;
#[rustfmt::skip]
#[allow(non_snake_case, unused_imports, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated;
mod java_array;
mod java_file;
mod loading;
mod logger;
mod natives;
mod sessions;
mod shared_ref;
mod strings;
mod threads;
mod upcall;

/// For the tests in `tests/faults`, which load a debug build.
#[cfg(debug_assertions)]
#[unsafe(export_name = "Java_org_ferrule_faults_Tripwire_arm")]
extern "system" fn arm(_: *mut jni::sys::JNIEnv, _: jni::sys::jclass, place: i32, passes: u64) -> u64 {
    ferrule_engine::tripwire::arm(place as usize, passes)
}
