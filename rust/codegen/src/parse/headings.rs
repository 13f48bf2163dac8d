//! Finds what brought each item of opencl-sys, which says so in comments, as the C headers do.

use std::collections::BTreeMap;

use anyhow::Result;
use regex_lite::Regex;

use super::Version;
use crate::model::Origin;

/// An item belongs to the extension whose heading is the last above it, or to the `#ifdef` that it stands in.
pub fn origins(file: &str) -> Result<BTreeMap<String, Origin>> {
    let heading = Regex::new(r"^// ?(cl_(?:khr|ext|amd|arm|img|intel|loader|nv|pocl|qcom)_\w+)")?;
    let item = Regex::new(r"^\s*pub (?:const|fn|type|struct) (\w+?)(?:_t)?\b")?;
    let (mut extension, mut versions, mut origins) = (None, Vec::new(), BTreeMap::new());
    for line in file.lines() {
        if let Some(found) = heading.captures(line) {
            extension = Some(Origin::Extension(found[1].to_owned()));
        } else if let Some(condition) = line.strip_prefix("// #if") {
            versions.push(condition.strip_prefix("def CL_VERSION_").map(Version::parse).transpose()?);
        } else if line.starts_with("// #endif") {
            versions.pop();
        } else if let Some(found) = item.captures(line) {
            let version = versions.iter().flatten().last().copied().map(Origin::Version);
            if let Some(origin) = extension.clone().or(version) {
                origins.entry(found[1].to_owned()).or_insert(origin);
            }
        }
    }
    Ok(origins)
}
