//! The search for NVIDIA's libraries, which are often off the library path.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::library::{Library, Search};
use crate::{Result, cuda};

/// CUDA 13 dropped the GPUs before Turing, whose compute capability this is.
const OLDEST_GPU_OF_13: i32 = 75;

/// One of NVIDIA's libraries.
pub struct Component {
    /// What is looked for, to begin a sentence.
    pub title: &'static str,
    /// As in its file's name, and in lower case in its setting.
    pub name: &'static str,
    /// The version in its file's name under CUDA 13 and 12, as Linux has it and as Windows does.
    pub versions: [(&'static str, &'static str); 2],
    pub package: Package,
    pub landmark: &'static str,
}

/// The name of a library's pip package, after `nvidia-`.
#[derive(Clone, Copy)]
pub enum Package {
    /// The library is also part of CUDA's toolkit.
    Toolkit(&'static str),
    /// The library has releases of its own, each built for several versions of CUDA.
    Separate(&'static str),
}

impl Package {
    /// Its folder under `site-packages/nvidia`. The toolkit's wheels share one since CUDA 13.
    fn folder(self, major: i32) -> String {
        match self {
            Self::Toolkit(_) if major >= 13 => format!("cu{major}"),
            Self::Toolkit(name) | Self::Separate(name) => name.replace('-', "_"),
        }
    }

    fn advice(self, major: i32) -> String {
        match self {
            Self::Toolkit(name) if major >= 13 => {
                format!("Install the CUDA {major} toolkit or the pip package nvidia-{name}")
            }
            Self::Toolkit(name) => {
                format!("Install the CUDA {major} toolkit or the pip package nvidia-{name}-cu{major}")
            }
            Self::Separate(name) => format!("Install the pip package nvidia-{name}-cu{major}"),
        }
    }
}

impl Component {
    pub fn find(&self) -> Result<Library> {
        let (usable, mut candidates) = (usable_versions(), Vec::new());
        for &major in &usable {
            let versions = self.versions[usize::from(major == 12)];
            let (name, (unix, windows)) = (self.name, versions);
            let file = if cfg!(windows) { format!("{name}64_{windows}.dll") } else { format!("lib{name}.so.{unix}") };
            let in_folders = folders(major, &self.package.folder(major)).into_iter().map(|it| it.join(&file));
            for path in [PathBuf::from(&file)].into_iter().chain(in_folders) {
                if !candidates.contains(&path) {
                    candidates.push(path);
                }
            }
        }
        Search {
            title: self.title,
            setting: &format!("ferrule.{}.library", self.name.to_lowercase()),
            candidates,
            landmark: self.landmark,
            advice: &self.package.advice(usable[0]),
        }
        .run()
    }
}

/// The major versions of CUDA whose libraries can serve this machine, the best first.
fn usable_versions() -> Vec<i32> {
    match cuda::version() {
        // A driver cannot serve the libraries of a later major version.
        Ok((major, _)) if major < 13 => vec![12],
        // A newer GPU beside the old one can still use 13.
        Ok(_) if cuda::capabilities().unwrap_or_default().iter().any(|it| *it < OLDEST_GPU_OF_13) => vec![12, 13],
        _ => vec![13, 12],
    }
}

/// The folders to try for a major version, in order: a toolkit that is named, an active environment of pip or conda,
/// and the usual toolkits. `wheel` is the library's folder among NVIDIA's wheels, such as `cuda_nvrtc`.
fn folders(major: i32, wheel: &str) -> Vec<PathBuf> {
    let named = |variables: [&'static str; 2]| {
        variables.into_iter().filter_map(env::var_os).filter(|value| !value.is_empty()).map(PathBuf::from)
    };
    let mut folders: Vec<_> = named(["CUDA_HOME", "CUDA_PATH"]).flat_map(|toolkit| in_toolkit(&toolkit)).collect();
    for environment in named(["VIRTUAL_ENV", "CONDA_PREFIX"]) {
        folders.extend(in_environment(&environment, wheel));
    }
    if cfg!(unix) {
        let versioned = starting_with(Path::new("/usr/local"), &format!("cuda-{major}"));
        let usual = [PathBuf::from("/usr/local/cuda")].into_iter().chain(versioned).chain([PathBuf::from("/opt/cuda")]);
        folders.extend(usual.map(|toolkit| toolkit.join("lib64")));
    }
    folders
}

fn in_toolkit(toolkit: &Path) -> [PathBuf; 2] {
    if cfg!(windows) { ["bin", "bin/x64"] } else { ["lib64", "lib"] }.map(|folder| toolkit.join(folder))
}

/// Conda's own packages, and then NVIDIA's wheels.
fn in_environment(prefix: &Path, wheel: &str) -> Vec<PathBuf> {
    let wheel = Path::new("site-packages/nvidia").join(wheel);
    if cfg!(windows) {
        let wheel = prefix.join("Lib").join(wheel);
        return vec![prefix.join("Library/bin"), wheel.join("bin"), wheel.join("bin/x86_64")];
    }
    let wheels =
        starting_with(&prefix.join("lib"), "python3").into_iter().map(|python| python.join(&wheel).join("lib"));
    [prefix.join("lib")].into_iter().chain(wheels).collect()
}

/// The last by name first.
fn starting_with(folder: &Path, start: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(start)).map(|it| it.path()).collect();
    found.sort_by(|first, second| second.cmp(first));
    found
}
