//! Turns a source, its defines and its includes into one text, the same way for both back ends.

mod includes;
mod lines;
mod options;
mod outside;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use self::lines::{quote, relocate};
use crate::model::{Bytes, Error, Result};

pub(crate) const MISSING_HEADER: &str =
    "Give a header to Source.header, or its folder to Source.option(\"-I\" + folder).";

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
    /// The structs of records, which go before the file.
    pub declarations: String,
    pub options: Vec<String>,
    /// Template kernels to instantiate, such as `reduce<float>`.
    pub instances: Vec<String>,
}

pub trait Includes {
    /// What `#include "name"` means in the file `from`. Where that is `None`, the line is left to the compiler. An empty
    /// `from` asks for the file of that name on disk.
    fn find(&mut self, from: &str, name: &str) -> Result<Option<File>>;
}

/// How a compiler takes its options.
pub(crate) enum Dialect {
    /// One by one, so it can be told of any folder. It gets these after the user's own.
    List(Vec<PathBuf>),
    OneString,
}

/// What a compiler gets. No string holds a NUL.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Unit {
    pub name: String,
    pub text: String,
    pub options: Vec<String>,
    pub instances: Vec<String>,
    /// Where the compiler looks for what is still to be included.
    pub folders: Vec<PathBuf>,
}

impl Unit {
    pub fn assemble(source: Source, includes: &mut dyn Includes, dialect: Dialect) -> Result<Self> {
        let Source { file, mut defines, declarations, options, instances } = source;
        let mut options = options::joined(options);
        let mut folders = options::folders(&options);
        let mut inlined = InFolders { includes, folders: Vec::new(), found: Vec::new() };
        match dialect {
            Dialect::List(more) => {
                options.extend(more.iter().map(|folder| format!("--include-path={}", folder.display())));
                folders.extend(more);
            }
            Dialect::OneString => {
                options = options::for_one_string(options, &mut defines)?;
                inlined.folders.clone_from(&folders);
            }
        }
        let mut text = String::new();
        for (name, value) in &defines {
            let _ = writeln!(text, "#define {name} {value}");
        }
        if let Some(bad) =
            [&file.name, &text].into_iter().chain(&options).chain(&instances).find(|it| it.contains('\0'))
        {
            return Err(Error::Argument(format!("{bad:?} holds a NUL character, which no compiler accepts.")));
        }
        if !declarations.is_empty() {
            let _ = writeln!(text, "#line 1 \"Source.declare\"\n{declarations}");
        }
        includes::expand(&file, &mut inlined, &mut text)?;
        Ok(Self { name: file.name, text, options, instances, folders })
    }
}

/// Looks in some folders for what is no header or neighbour.
struct InFolders<'a> {
    includes: &'a mut dyn Includes,
    folders: Vec<PathBuf>,
    found: Vec<String>,
}

impl Includes for InFolders<'_> {
    fn find(&mut self, from: &str, name: &str) -> Result<Option<File>> {
        let beside = Path::new(from).parent().filter(|_| self.found.iter().any(|found| found == from));
        if beside.is_none()
            && let Some(file) = self.includes.find(from, name)?
        {
            return Ok(Some(file));
        }
        for folder in beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)) {
            // On Windows the standard library's result starts with \\?\, which Java 17 refuses.
            if let Ok(path) = dunce::canonicalize(folder.join(name))
                && let Some(file) = self.includes.find("", &path.to_string_lossy())?
            {
                self.found.push(file.name.clone());
                return Ok(Some(file));
            }
        }
        if beside.is_some() { self.includes.find(from, name) } else { Ok(None) }
    }
}

fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes <= LIMIT {
        return Ok(());
    }
    Err(Error::Argument(format!("With {name} the source has {bytes} bytes, but the limit is {}.", Bytes(LIMIT))))
}
