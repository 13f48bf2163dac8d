//! What the JVM calls when it loads the library, and when it has collected the library's class loader.

use std::ffi::c_void;
use std::panic::catch_unwind;

use ferrule_drivers::unloading;
use jni::sys::{JNI_VERSION_1_8, JavaVM, jint};

#[unsafe(no_mangle)]
extern "system" fn JNI_OnLoad(_: *mut JavaVM, _: *mut c_void) -> jint {
    if catch_unwind(unloading::after_load).is_err() {
        unloading::keep_loaded();
    }
    JNI_VERSION_1_8
}

/// The JVM unmaps the library when this returns, unless it is told to stay.
#[unsafe(no_mangle)]
extern "system" fn JNI_OnUnload(_: *mut JavaVM, _: *mut c_void) {
    log::set_max_level(log::LevelFilter::Off);
    let wind_down = || {
        ferrule_engine::await_threads();
        unloading::before_unload();
    };
    if unloading::has_obstacles() || catch_unwind(wind_down).is_err() {
        unloading::keep_loaded();
    }
}
