//! Finds the files that a compiler may include by itself, so that a change to one is a miss in the cache.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::scan::{self, Mention};
use super::{Unit, options};

impl Unit {
    /// The contents of each file that the compiler could find by itself, whatever conditions its `#include` stands in. Returns
    /// `None` if the user's macros can name others.
    pub fn outside_files(&self) -> Option<BTreeMap<PathBuf, Vec<u8>>> {
        if self.may_include_more {
            return None;
        }
        let own = Path::new(&self.name).parent().unwrap_or(Path::new(""));
        let folders = self.folders.iter().chain(&self.cuda_folders).map(PathBuf::as_path);
        let folders: Vec<_> = folders.chain([Path::new("."), own]).collect();
        let cuda: Vec<_> = self.cuda_folders.iter().filter_map(|folder| dunce::canonicalize(folder).ok()).collect();
        let names = self.unresolved.iter().map(String::as_str).chain(options::included(&self.options));
        let mut wanted: Vec<_> = names.map(|name| (PathBuf::new(), name.to_owned())).collect();

        let (mut files, mut tried) = (BTreeMap::new(), HashSet::new());
        while let Some((from, name)) = wanted.pop() {
            let paths = folders.iter().chain([&from.as_path()]).map(|folder| folder.join(&name)).collect::<Vec<_>>();
            for path in paths.into_iter().filter(|path| tried.insert(path.clone()) && path.is_file()) {
                let Entry::Vacant(entry) = files.entry(dunce::canonicalize(path).ok()?) else { continue };
                let (bytes, folder) = (fs::read(entry.key()).ok()?, entry.key().parent()?);
                for mention in scan::mentions(&bytes) {
                    match mention {
                        Mention::Name(name, _) => wanted.push((folder.to_owned(), name)),
                        // CUDA's own macros name only more of CUDA, whose version shows in the other files.
                        Mention::Macro(_) if !cuda.iter().any(|root| folder.starts_with(root)) => return None,
                        _ => {}
                    }
                }
                entry.insert(bytes);
            }
        }
        Some(files)
    }
}
