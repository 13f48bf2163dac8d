//! Turns a source, its defines and its includes into one text, the same way for both back ends.

mod includes;
mod lines;

use std::fmt::Write;

pub(crate) use self::lines::relocate;
use crate::error::Bytes;
use crate::{Error, Result};

/// The most text in one unit, with its includes.
const LIMIT: usize = 64 << 20;

pub struct File {
    /// What the compiler's messages call it. Two files with one name are the same file.
    pub name: String,
    pub text: String,
}

pub struct Source {
    pub file: File,
    /// Names with their replacement text, which is one line.
    pub defines: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Template kernels to instantiate, such as `reduce<float>`.
    pub instances: Vec<String>,
}

pub trait Includes {
    /// What `#include "name"` means in the file `from`. Where that is `None`, the line is left to the compiler.
    fn find(&mut self, from: &str, name: &str) -> Result<Option<File>>;
}

/// What a compiler gets. No string holds a NUL.
pub(crate) struct Unit {
    pub name: String,
    pub text: String,
    pub options: Vec<String>,
    pub instances: Vec<String>,
}

impl Unit {
    pub fn assemble(source: Source, includes: &mut dyn Includes) -> Result<Self> {
        let Source { file, defines, options, instances } = source;
        let mut text = String::new();
        for (name, value) in &defines {
            let _ = writeln!(text, "#define {name} {value}");
        }
        if let Some(bad) =
            [&file.name, &text].into_iter().chain(&options).chain(&instances).find(|it| it.contains('\0'))
        {
            return Err(Error::Argument(format!("{bad:?} holds a NUL character, which no compiler accepts.")));
        }
        includes::expand(&file, includes, &mut text)?;
        Ok(Self { name: file.name, text, options, instances })
    }
}

fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes <= LIMIT {
        return Ok(());
    }
    Err(Error::Argument(format!("With {name} the source has {bytes} bytes, but the limit is {}.", Bytes(LIMIT))))
}
