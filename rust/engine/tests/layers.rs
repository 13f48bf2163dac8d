//! The engine's modules are layers, in the order in which `lib.rs` lists them.

use std::fs;
use std::path::{Path, PathBuf};

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")].into_iter().filter(|file| file.exists()).collect(),
    }
}

/// What follows each `crate::` that does not name one of the allowed layers. A name that `lib.rs` exports is refused too,
/// since it would hide its layer.
fn paths_against_the_direction<'a>(source: &'a str, allowed: &[&str]) -> Vec<&'a str> {
    let first_name = |path: &'a str| path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
    source.split("crate::").skip(1).map(first_name).filter(|name| !allowed.contains(name)).collect()
}

#[test]
fn no_layer_uses_one_above_it() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(sources.join("lib.rs")).unwrap();
    let layers: Vec<_> = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!(
        layers,
        ["generated", "model", "system", "source", "backend", "order", "memory", "program", "work", "device"]
    );
    for (index, layer) in layers.iter().enumerate() {
        let files = files_in(&sources.join(layer));
        assert!(!files.is_empty(), "{layer} has no files");
        for file in files {
            let source = fs::read_to_string(&file).unwrap();
            assert_eq!(paths_against_the_direction(&source, &layers[..=index]), [""; 0], "{}", file.display());
        }
    }
}

#[test]
fn an_import_against_the_direction_is_found() {
    let source =
        "use crate::model::Error; use crate::work::Queue; use crate::{Device, Error}; fn f(_: crate::Array) {}";
    assert_eq!(paths_against_the_direction(source, &["model", "order"]), ["work", "", "Array"]);
}
