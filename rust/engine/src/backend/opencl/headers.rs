//! Puts a unit's headers into a temporary folder for the length of one build.
//!
//! `clCompileProgram` can take headers from memory, but a driver need not tell the parameters of a program that was linked.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use ferrule_drivers::settings;
use tempfile::TempDir;

use crate::model::{Error, Result};
use crate::source::{Unit, numbered_name};

pub struct HeaderFolder {
    /// With forward slashes, and one at the end.
    pub path: String,
    _root: TempDir,
}

impl HeaderFolder {
    /// Returns `None` if the unit has no headers.
    pub fn of(unit: &Unit) -> Result<Option<Self>> {
        // It is the folder in which Java could unpack the native library.
        let parent = settings::get("ferrule.writable.dir").map_or_else(env::temp_dir, PathBuf::from);
        let failed = |error| {
            let (name, parent) = (&unit.name, parent.display());
            Error::Host(format!(
                "The headers of {name} cannot be written to {parent}: {error}. Set ferrule.tmpdir to a writable folder."
            ))
        };
        unit.has_headers.then(|| Self::write(unit, &parent).map_err(failed)).transpose()
    }

    fn write(unit: &Unit, parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let root = builder.prefix("ferrule-").tempdir_in(std::path::absolute(parent)?)?;
        // The compiler finds a file with an absolute name by itself.
        let is_relative = |name: &str| {
            !Path::new(name).components().any(|it| matches!(it, Component::RootDir | Component::Prefix(_)))
        };
        let aliases: Vec<_> = unit.aliases.iter().filter(|(name, _)| is_relative(name)).collect();
        // The folder lies so deep that no alias such as "../common.h" leads out of the root.
        let depth = aliases.iter().map(|(name, _)| name.matches("..").count()).max().unwrap_or(0);
        let folder = root.path().join("in/".repeat(depth));
        let path = format!("{}/", folder.to_string_lossy().replace('\\', "/").trim_end_matches('/'));
        fs::create_dir_all(&folder)?;
        unit.headers().into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        for (name, index) in aliases {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&folder))?;
            fs::write(file, format!("#include \"{path}{}\"\n", numbered_name(*index)))?;
        }
        Ok(Self { path, _root: root })
    }

    /// A name in quotes is looked for beside the file that includes it. One in angle brackets needs this option, which no
    /// driver is sure to understand if the path has spaces or quotes.
    pub fn option(&self, unit: &Unit) -> Option<String> {
        let is_plain = !self.path.contains(|letter: char| letter.is_whitespace() || "\"'".contains(letter));
        (is_plain && !unit.aliases.is_empty()).then(|| format!("-I{}", self.path))
    }
}
