//! The generator: reads the C declarations that cudarc and opencl3 carry, with `api/*.toml`, into one model, and
//! writes the Rust function tables, their JNI entry points, the Java C API and the drop-ins from it. It also copies
//! a few enums from the Java sources to the engine.
//!
//! It depends on no other crate of Ferrule, so it still runs when its own output does not compile.

#[macro_use]
mod emit;

mod description;
mod dropin;
mod enums;
mod layout;
mod model;
mod parse;
mod sources;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::description::Description;
use crate::model::Library;
use crate::sources::Packages;

/// Texts by their path from the project's root.
pub type Files = BTreeMap<PathBuf, String>;

/// The folders that hold the generator's output and nothing else.
pub const FOLDERS: [&str; 7] =
    [enums::FOLDER, emit::DRIVERS, emit::BRIDGE, emit::JAVA, emit::PROBE, dropin::JOCL, dropin::JCUDA];

const API: &str = "rust/codegen/api";

/// The root of the checkout that this generator was built in.
pub fn project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// What the generated files should be.
pub fn generate(root: &Path) -> Result<Files> {
    let packages = Packages::of(root)?;
    let mut libraries = Vec::new();
    let api = read_folder(root, Path::new(API))?;
    let descriptions = |folder: PathBuf| {
        api.iter().filter(move |(path, _)| path.parent() == Some(&folder) && path.extension() == Some("toml".as_ref()))
    };
    for (path, text) in descriptions(API.into()) {
        libraries.push(read_library(text, &api, &packages).with_context(|| path.display().to_string())?);
    }
    let mut files = emit::all(&libraries)?;
    for (path, text) in descriptions(Path::new(API).join("dropins")) {
        files.extend(dropin::package(text, &libraries).with_context(|| path.display().to_string())?);
    }
    files.extend([enums::module(root)?]);
    Ok(files)
}

/// What the generated files are.
pub fn on_disk(root: &Path) -> Result<Files> {
    let mut files = Files::new();
    for folder in FOLDERS.map(Path::new).into_iter().filter(|folder| root.join(folder).exists()) {
        files.extend(read_folder(root, folder)?);
    }
    Ok(files)
}

fn read_library(description: &str, api: &Files, packages: &Packages) -> Result<Library> {
    let description: Description = toml::from_str(description)?;
    let source = &description.source;
    let texts = source.files.iter().map(|file| packages.read(&source.package, file)).collect::<Result<Vec<_>>>()?;
    let additions = match &source.additions {
        Some(file) => api.get(&Path::new(API).join(file)).context("its additions are missing")?,
        None => "",
    };
    parse::library(description, &texts, additions)
}

fn read_folder(root: &Path, folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            files.extend(read_folder(root, &path)?);
        } else {
            files.insert(path, fs::read_to_string(entry.path())?);
        }
    }
    Ok(files)
}
