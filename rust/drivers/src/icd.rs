//! The drivers that are registered with the OpenCL loader. The loader skips one that does not load, and gives no reason.

use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::elf;
use crate::library::{self, Library};

const USUAL_FOLDER: &str = "/etc/OpenCL/vendors";

/// Loads all drivers and binds their symbols before the loader starts the first one.
///
/// PoCL makes its Clang's symbols global when it starts. A driver that is bound later, such as Mesa, then calls parts of
/// that Clang in place of its own, and crashes.
pub fn bind_drivers() {
    let drivers = registered();
    if drivers.len() > 1 {
        drivers.iter().for_each(|(driver, _)| library::load_bound(Path::new(driver)));
    }
}

/// A sentence for each registered driver that the system cannot load. The loader must have loaded the others.
pub fn unloadable_drivers() -> Vec<String> {
    let is_loaded = |driver: &str| CString::new(driver).is_ok_and(|name| elf::handle_if_loaded(&name).is_some());
    let explain = |(driver, place): (String, String)| {
        let cause = Library::open(Path::new(&driver)).err()?;
        let advice = if cause.contains("libstdc++") && cause.contains("not found") {
            " The JVM has loaded an older libstdc++ than the driver needs. Name the newer one in LD_PRELOAD."
        } else {
            ""
        };
        Some(format!("The OpenCL driver {driver}, which {place} registers, does not load: {cause}.{advice}"))
    };
    registered().into_iter().filter(|(driver, _)| !is_loaded(driver)).filter_map(explain).collect()
}

/// Each driver's file, with the place that names it. These are the rules of ocl-icd and of Khronos's loader.
fn registered() -> Vec<(String, String)> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let usual = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or(USUAL_FOLDER.to_owned()));
    let listed = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let listed =
        listed.split(':').filter(|file| !file.is_empty()).map(|file| (file.into(), "OCL_ICD_FILENAMES".into()));
    let in_files = match variable("OCL_ICD_VENDORS") {
        None => in_folder(&usual),
        Some(folder) if Path::new(&folder).is_dir() => in_folder(folder.as_ref()),
        Some(file) if file.ends_with(".icd") => {
            in_file(&usual.join(&file)).or(in_file(file.as_ref())).into_iter().collect()
        }
        Some(driver) => vec![(driver, "OCL_ICD_VENDORS".to_owned())],
    };
    listed.chain(in_files).collect()
}

fn in_folder(folder: &Path) -> Vec<(String, String)> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files.iter().filter(|file| file.extension().is_some_and(|it| it == "icd")).filter_map(|it| in_file(it)).collect()
}

fn in_file(file: &Path) -> Option<(String, String)> {
    Some((fs::read_to_string(file).ok()?.lines().next()?.trim().to_owned(), file.display().to_string()))
}
