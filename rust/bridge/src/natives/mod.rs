//! The native methods of `org.ferrule.internal.jni`: a module for each class, where they are documented.

mod array;
mod device;
mod graph;
mod host;
mod image;
mod library;
mod program;
mod queue;

use ferrule_engine::Direction;

use crate::exceptions::Result;

/// An object that is handed to Java, which sees `None` as 0.
type New<T> = Option<Box<T>>;

fn new<T>(object: T) -> Result<New<T>> {
    Ok(Some(Box::new(object)))
}

fn direction(upload: bool) -> Direction {
    if upload { Direction::Upload } else { Direction::Download }
}
