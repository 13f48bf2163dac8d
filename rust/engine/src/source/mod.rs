//! Turns a source, its defines and its includes into what a compiler gets, the same way for both back ends.

mod built_in;
pub mod guess;
mod includes;
mod lines;
mod options;
mod outside;
mod scan;
mod text;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use serde::Serialize;

pub(crate) use self::includes::{Collector, missing_name, numbered_name};
pub(crate) use self::lines::{quote, relocate};
use crate::model::{Bytes, Error, Result};

pub(crate) const MISSING_HEADER: &str =
    "Give a header to Source.header, or its folder to Source.option(\"-I\" + folder).";

const UNASSERTED: &str = "#define FERRULE_UNASSERTED\n";

/// The most text in one unit, with its includes.
const LIMIT: usize = 64 << 20;

#[derive(Clone)]
pub struct File {
    /// What the compiler's messages call it. Two files with one name are the same file.
    pub name: String,
    /// The file as it was saved.
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Source {
    pub file: File,
    /// Names with their replacement text, which is one line.
    pub defines: Vec<(String, String)>,
    /// The structs of records, which go before the file. They end in assertions about their layouts, unless
    /// `FERRULE_UNASSERTED` is defined.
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

pub(crate) enum Dialect {
    /// NVRTC takes its options one by one, so it can be told of any folder. It gets these after the user's own.
    Cuda(Vec<PathBuf>),
    /// An OpenCL driver takes all options as one string.
    OpenCl,
}

/// What a compiler gets. Nothing in it holds a NUL.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Unit {
    pub name: String,
    /// Text that goes before the main file, and text that goes after it.
    pub before: String,
    pub after: String,
    /// The main file, and then those that it may include. Each starts with a `#line` directive that has its name.
    pub files: Vec<Vec<u8>>,
    /// Whether the compiler must be given the files as headers. Otherwise there is only the main file.
    pub has_headers: bool,
    /// The index of the file for each name that a macro gives.
    pub aliases: BTreeMap<String, usize>,
    pub options: Vec<String>,
    pub instances: Vec<String>,
    is_cuda: bool,
    /// The names that the compiler looks for by itself, in the user's folders and then in those of CUDA.
    unresolved: BTreeSet<String>,
    folders: Vec<PathBuf>,
    cuda_folders: Vec<PathBuf>,
    /// Whether macros can give further names.
    may_include_more: bool,
}

impl Unit {
    pub fn collect(source: Source, includes: &mut dyn Includes, dialect: Dialect) -> Result<Collector<'_>> {
        let Source { file, mut defines, declarations, options, instances } = source;
        let mut options = options::joined(options);
        let mut unit = Self { name: file.name.clone(), folders: options::folders(&options), ..Self::default() };
        match dialect {
            Dialect::Cuda(folders) => {
                options.extend(folders.iter().map(|folder| format!("--include-path={}", folder.display())));
                (unit.is_cuda, unit.cuda_folders) = (true, folders);
            }
            Dialect::OpenCl => options = options::for_one_string(options, &mut defines)?,
        }
        for (name, value) in &defines {
            let _ = writeln!(unit.before, "#define {name} {value}");
        }
        if let Some(bad) =
            [&file.name, &unit.before].into_iter().chain(&options).chain(&instances).find(|it| it.contains('\0'))
        {
            return Err(Error::Argument(format!("{bad:?} holds a NUL character, which no compiler accepts.")));
        }
        if !declarations.is_empty() {
            let _ = writeln!(unit.before, "#line 1 \"Source.declare\"\n{declarations}");
        }
        let folders = if unit.is_cuda { Vec::new() } else { unit.folders.clone() };
        Collector::new(Self { options, instances, ..unit }, &file, includes, folders)
    }

    /// Turns the assertions about declared structs off, if a compiler's log blames one of them. It says whether it has.
    pub fn drop_failed_assertions(&mut self, log: &str) -> bool {
        let has_failed = self.asserts_layouts() && log.contains("ferrule_assertions");
        if has_failed {
            self.before.insert_str(0, UNASSERTED);
        }
        has_failed
    }

    /// Whether compiling the unit shows that its declared structs have the layouts of their records.
    pub fn asserts_layouts(&self) -> bool {
        !self.before.starts_with(UNASSERTED)
    }

    /// The unit as it would be on a machine without CUDA's toolkit.
    pub fn without_toolkit(&self) -> Self {
        let options = self.options[..self.options.len() - self.cuda_folders.len()].to_vec();
        Self { options, cuda_folders: Vec::new(), ..self.clone() }
    }

    /// A unit of one text, which includes nothing of the user's.
    pub fn of_text(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), files: vec![text.into()], ..Self::default() }
    }

    /// A copy with more text on either side.
    pub fn between(&self, before: &str, after: &str) -> Self {
        Self { before: format!("{before}{}", self.before), after: format!("{}{after}", self.after), ..self.clone() }
    }

    /// The text that the compiler starts with. `folder` is where it finds the headers: empty, or a path that ends in a slash.
    pub fn main_text(&self, folder: &str) -> Vec<u8> {
        let include = format!("#include \"{folder}{}\"\n", numbered_name(0));
        let main = if self.has_headers { include.as_bytes() } else { &self.files[0] };
        [self.before.as_bytes(), main, b"\n", self.after.as_bytes()].concat()
    }

    /// Each header that the compiler must be given, with its name.
    pub fn headers(&self) -> Vec<(String, Cow<'_, [u8]>)> {
        let files = self.files.iter().enumerate().filter(|_| self.has_headers);
        let mut headers: Vec<_> = files.map(|(index, text)| (numbered_name(index), text.into())).collect();
        headers.extend(built_in::by_name(self).map(|(name, text)| (name.to_owned(), text.as_bytes().into())));
        headers
    }

    /// All of the user's text that the compiler is given, for searches.
    pub fn all_text(&self) -> String {
        self.files.iter().fold(self.before.clone(), |all, file| all + &String::from_utf8_lossy(file))
    }
}

fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes <= LIMIT {
        return Ok(());
    }
    Err(Error::Argument(format!("With {name} the source has {bytes} bytes, but the limit is {}.", Bytes(LIMIT))))
}
