//! The native methods of `org.ferrule.internal.jni`: a module for each class, where they are documented.

mod array;
mod device;
mod graph;
mod host;
mod image;
mod library;
mod profile;
mod program;
mod queue;
mod translator;

use ferrule_engine::{Array, Direction, Region};
use jni::objects::JLongArray;

use crate::entry::Jni;
use crate::exceptions::Result;

/// An object that is handed to Java, which sees `None` as 0.
type New<T> = Option<Box<T>>;

fn new<T>(object: T) -> Result<New<T>> {
    Ok(Some(Box::new(object)))
}

fn direction(upload: bool) -> Direction {
    if upload { Direction::Upload } else { Direction::Download }
}

/// Reads what `org.ferrule.Regions` has written.
///
/// # Safety
/// The arrays stay open for `'a`.
unsafe fn read_regions<'a>(jni: Jni, words: &JLongArray<'_>) -> Result<Vec<Region<'a>>> {
    let words = jni.read_longs(words);
    let mut regions = Vec::with_capacity(words.len() / 3);
    for it in words.chunks_exact(3) {
        // SAFETY: by the contract above.
        regions.push(unsafe { &*(it[0] as *const Array) }.region(it[1] as usize, it[2] as usize)?);
    }
    Ok(regions)
}
