//! Finds the source files of the crates that carry the declarations.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The packages of the workspace's lock file, as `cargo metadata` lists them.
#[derive(Deserialize)]
pub struct Packages {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
}

impl Packages {
    pub fn of(root: &Path) -> Result<Self> {
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(["metadata", "--format-version=1", "--locked"])
            .current_dir(root)
            .output()
            .context("running cargo metadata")?;
        ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn read(&self, package: &str, file: &str) -> Result<String> {
        let found = self.packages.iter().find(|candidate| candidate.name == package);
        let path = found.with_context(|| format!("no crate depends on {package}"))?.manifest_path.with_file_name(file);
        fs::read_to_string(&path).with_context(|| path.display().to_string())
    }
}
