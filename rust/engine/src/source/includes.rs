//! Collects the files that a source may include, so that the compiler's own preprocessor can include them.
//!
//! No compiler can read a jar, and each has rules of its own for an include path. So each file that is found here gets a
//! numbered name, and the directives that mean it are changed to that name. A name that comes from a macro cannot be
//! changed, so it becomes an alias: a header that only includes the numbered one.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::scan::{self, Mention};
use super::{File, Includes, Unit, built_in, check_size, text};
use crate::model::Result;

/// The name by which the compiler knows the file at an index of `Unit::files`.
pub fn numbered_name(index: usize) -> String {
    format!("ferrule-file-{index}.h")
}

pub struct Collector<'a> {
    pub unit: Unit,
    includes: &'a mut dyn Includes,
    /// The folders whose files are collected too. It is empty where the compiler can be trusted with any folder's name.
    folders: Vec<PathBuf>,
    /// What messages call each of the unit's files, and whether it was found in one of those folders.
    origins: Vec<(String, bool)>,
    /// How many of the files have had their directives changed.
    scanned: usize,
    bytes: usize,
    /// The macros that name a file, each with the index of the file that includes it.
    macros: BTreeSet<(usize, String)>,
    definitions: HashMap<String, BTreeSet<String>>,
}

impl<'a> Collector<'a> {
    pub fn new(unit: Unit, main: &File, includes: &'a mut dyn Includes, folders: Vec<PathBuf>) -> Result<Self> {
        let (origins, macros, definitions) = Default::default();
        let mut it = Self { unit, includes, folders, origins, scanned: 0, bytes: 0, macros, definitions };
        let options = it.unit.options.iter().filter_map(|option| option.strip_prefix("-D")?.split_once('='));
        let defined: String = options.map(|(name, value)| format!("#define {name} {value}\n")).collect();
        for mention in scan::mentions((defined + &it.unit.before).as_bytes()) {
            it.note(0, mention);
        }
        it.add(main, false)?;
        it.complete().map(|()| it)
    }

    /// Adds a file that the compiler has missed under this name, and says whether there is one. The name came from macros
    /// in a way that no scan can follow.
    pub fn add_missing(&mut self, name: &str) -> Result<bool> {
        self.unit.may_include_more = true;
        let known = self.unit.aliases.len();
        for from in 0..self.origins.len() {
            self.add_alias(from, name)?;
        }
        self.complete().map(|()| self.unit.aliases.len() > known)
    }

    fn complete(&mut self) -> Result<()> {
        while self.scanned < self.origins.len() {
            while self.scanned < self.origins.len() {
                self.redirect(self.scanned)?;
                self.scanned += 1;
            }
            for (from, name) in self.macros.clone() {
                self.follow_macro(from, &name, &mut BTreeSet::new())?;
            }
        }
        Ok(())
    }

    fn add(&mut self, file: &File, is_in_folder: bool) -> Result<usize> {
        if let Some(index) = self.origins.iter().position(|(name, _)| *name == file.name) {
            return Ok(index);
        }
        self.bytes += file.bytes.len();
        check_size(&file.name, self.bytes)?;
        let name = file.name.replace('\\', "/").replace(['"', '\n', '\r'], "_");
        self.unit.files.push([format!("#line 1 \"{name}\"\n").into_bytes(), text::prepare(file)?].concat());
        self.origins.push((file.name.clone(), is_in_folder));
        Ok(self.origins.len() - 1)
    }

    /// Collects what a file names, and has its directives use the numbered names.
    fn redirect(&mut self, index: usize) -> Result<()> {
        let text = std::mem::take(&mut self.unit.files[index]);
        let (mut changed, mut copied) = (Vec::with_capacity(text.len()), 0);
        for mention in scan::mentions(&text) {
            match mention {
                Mention::Name(name, range) if range.start >= copied => {
                    if let Some(found) = self.find(index, &name)? {
                        changed.extend_from_slice(&text[copied..range.start]);
                        changed.extend_from_slice(format!("\"{}\"", numbered_name(found)).as_bytes());
                        copied = range.end;
                    }
                }
                other => self.note(index, other),
            }
        }
        changed.extend_from_slice(&text[copied..]);
        self.unit.files[index] = changed;
        Ok(())
    }

    fn note(&mut self, from: usize, mention: Mention) {
        match mention {
            Mention::Macro(name) => drop(self.macros.insert((from, name))),
            Mention::Definition(name, value) => drop(self.definitions.entry(name).or_default().insert(value)),
            // A compiler warns of that directive in a file that is not included.
            Mention::PragmaOnce => self.unit.has_headers = true,
            Mention::Name(..) => {}
        }
    }

    /// Collects each file that a macro is defined as anywhere.
    fn follow_macro(&mut self, from: usize, name: &str, seen: &mut BTreeSet<String>) -> Result<()> {
        self.unit.may_include_more |= name.is_empty();
        let values = self.definitions.get(name).filter(|_| seen.insert(name.to_owned())).cloned();
        for value in values.into_iter().flatten() {
            match (scan::quoted(value.as_bytes()), scan::word(value.as_bytes())) {
                (Some(file), _) => self.add_alias(from, &String::from_utf8_lossy(file))?,
                (None, (other, b"")) => self.follow_macro(from, &String::from_utf8_lossy(other), seen)?,
                _ => self.unit.may_include_more = true,
            }
        }
        Ok(())
    }

    fn add_alias(&mut self, from: usize, name: &str) -> Result<()> {
        if !self.unit.aliases.contains_key(name)
            && let Some(index) = self.find(from, name)?
        {
            self.unit.aliases.insert(name.to_owned(), index);
        }
        Ok(())
    }

    /// Returns the index of the file that a name means in another file, or `None` if that is left to the compiler.
    fn find(&mut self, from: usize, name: &str) -> Result<Option<usize>> {
        let mut found = self.search(from, name)?;
        if found.is_none() && name.contains('\\') {
            found = self.search(from, &name.replace('\\', "/"))?;
        }
        let Some((file, is_in_folder)) = found.or_else(|| Some((built_in::find(&self.unit, name)?, false))) else {
            self.unit.unresolved.insert(name.to_owned());
            return Ok(None);
        };
        self.unit.has_headers = true;
        self.add(&file, is_in_folder).map(Some)
    }

    fn search(&mut self, from: usize, name: &str) -> Result<Option<(File, bool)>> {
        let (from, is_in_folder) = &self.origins[from];
        let beside = Path::new(from).parent().filter(|_| *is_in_folder);
        if beside.is_none()
            && let Some(file) = self.includes.find(from, name)?
        {
            return Ok(Some((file, false)));
        }
        for folder in beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path)) {
            // On Windows the standard library's result starts with \\?\, which Java 17 refuses.
            if let Ok(path) = dunce::canonicalize(folder.join(name))
                && let Some(file) = self.includes.find("", &path.to_string_lossy())?
            {
                return Ok(Some((file, true)));
            }
        }
        Ok(if beside.is_some() { self.includes.find(from, name)?.map(|file| (file, false)) } else { None })
    }
}

/// The file that a compiler's log says it has not found.
pub fn missing_name(log: &str) -> Option<&str> {
    let by_nvrtc = || Some(log.split_once("open source file \"")?.1.split_once('"')?.0);
    let by_clang = || Some(log.split_once("' file not found")?.0.rsplit_once('\'')?.1);
    by_nvrtc().or_else(by_clang)
}
