//! The native methods of `org.ferrule.internal`: a module for each class, where they are documented.

mod array;
mod device;
mod host;
mod library;
mod program;
mod queue;

use ferrule_engine::{Array, Direction, Element, Region};
use jni::sys::jlong;

use crate::exceptions::Result;

/// An object that is handed to Java, which sees `None` as 0.
type New<T> = Option<Box<T>>;

fn new<T>(object: T) -> Result<New<T>> {
    Ok(Some(Box::new(object)))
}

fn element(ordinal: impl Into<i64>) -> Element {
    Element::ALL[ordinal.into() as usize]
}

fn direction(upload: bool) -> Direction {
    if upload { Direction::Upload } else { Direction::Download }
}

/// Reads an array's handle, an offset and a size from a `long[]`.
///
/// # Safety
/// Java holds a use of the array for as long as the result lives.
#[inline]
unsafe fn region<'a>(handle: jlong, offset: jlong, bytes: jlong) -> Result<Region<'a>> {
    // SAFETY: by the contract above.
    Ok(unsafe { &*(handle as *const Array) }.region(offset as usize, bytes as usize)?)
}
