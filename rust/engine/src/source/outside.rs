//! Finds the files that a compiler may include by itself, so that a change to one is a miss in the cache.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::includes::included_name;
use super::{Unit, options};

impl Unit {
    /// The contents of each file that an `#include` could mean, whatever conditions it stands in. Returns `None` if the
    /// name of one is a macro.
    pub fn outside_files(&self) -> Option<BTreeMap<PathBuf, Vec<u8>>> {
        let own = Path::new(&self.name).parent().unwrap_or(Path::new(""));
        let folders: Vec<_> = self.folders.iter().cloned().chain([PathBuf::from("."), own.to_owned()]).collect();
        let mut wanted: Vec<(PathBuf, String)> = Vec::new();
        wanted.extend(options::included(&self.options).map(|name| (PathBuf::new(), name.to_owned())));
        note_includes(&self.text, Path::new(""), &mut wanted)?;

        let mut files = BTreeMap::new();
        while let Some((from, name)) = wanted.pop() {
            for path in folders.iter().chain([&from]).filter_map(|folder| dunce::canonicalize(folder.join(&name)).ok())
            {
                if path.is_file() && !files.contains_key(&path) {
                    let bytes = fs::read(&path).ok()?;
                    note_includes(&String::from_utf8_lossy(&bytes), path.parent()?, &mut wanted)?;
                    files.insert(path, bytes);
                }
            }
        }
        Some(files)
    }
}

fn note_includes(text: &str, folder: &Path, wanted: &mut Vec<(PathBuf, String)>) -> Option<()> {
    let directives = text.lines().filter_map(|line| Some(line.trim_start().strip_prefix('#')?.trim_start()));
    for directive in directives.filter(|directive| directive.starts_with("include")) {
        wanted.push((folder.to_owned(), included_name(&directive.replacen("include_next", "include", 1))?.to_owned()));
    }
    Some(())
}
