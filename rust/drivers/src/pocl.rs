//! Keeps PoCL from aborting when launches of one kernel overlap.
//!
//! PoCL 3.1 and 5.0 count the running launches of each variant of a kernel's code, so that they can unload idle ones.
//! A launch with a wider grid than any before adds a variant, but the end of a launch is booked to the newest variant
//! whichever it ran. With launches on two queues or in two contexts, a count falls below zero and an assertion ends the
//! process. So the ends are not booked at all. The price is that a kernel which has run stays loaded.

use std::os::unix::ffi::OsStrExt;

use crate::elf::Object;

/// Does nothing where PoCL's devices have not been listed yet, since that is what loads their libraries.
pub fn keep_kernels_loaded() {
    extern "C" fn ignore() {}

    let is_pocl = |object: &Object| object.path().file_name().is_some_and(|it| it.as_bytes().starts_with(b"libpocl"));
    for object in Object::all().into_iter().filter(is_pocl) {
        if let Err(error) = object.redirect(c"pocl_release_dlhandle_cache", ignore as *const () as usize) {
            let file = object.path().display();
            log::warn!("{file} may abort when launches of one kernel overlap, since it could not be mended: {error}");
        }
    }
}
