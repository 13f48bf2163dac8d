//! NVRTC, the compiler for CUDA source.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use crate::generated::nvrtc::*;
use crate::library::{Library, Search};
use crate::{Result, cuda, toolkit};

const MAJOR_VERSIONS: [i32; 2] = [13, 12];

static TABLE: LazyLock<Result<(Table, PathBuf)>> = LazyLock::new(|| {
    // A driver cannot load what a later major version compiles.
    let newest = cuda::version().map_or(MAJOR_VERSIONS[0], |(major, _)| major.clamp(12, MAJOR_VERSIONS[0]));
    let wheel = if newest == 12 { "nvidia-cuda-nvrtc-cu12" } else { "nvidia-cuda-nvrtc" };
    let search = Search {
        title: "NVRTC, which compiles CUDA source,",
        setting: "ferrule.nvrtc.library",
        candidates: MAJOR_VERSIONS.into_iter().filter(|major| *major <= newest).flat_map(candidates).collect(),
        landmark: "nvrtcCompileProgram",
        advice: &format!("Install the CUDA {newest} toolkit or the pip package {wheel}"),
    };
    let library = search.run()?;
    load_builtins_beside(&library.path);
    // SAFETY: the library exports NVRTC, whose symbols keep their types in every version.
    let table = unsafe { Table::bind(&library) };
    #[cfg(target_os = "linux")]
    if let Some(path) = crate::imports::path_at(table.nvrtcCompileProgram.get()? as usize) {
        return Ok((table, path));
    }
    Ok((table, library.path))
});

#[inline]
pub fn load() -> Result<&'static Table> {
    TABLE.as_ref().map(|(table, _)| table).map_err(Clone::clone)
}

/// The file that was loaded. Where the system does not tell, it may be a bare name.
pub fn file() -> Result<PathBuf> {
    TABLE.as_ref().map(|(_, file)| file.clone()).map_err(Clone::clone)
}

fn candidates(major: i32) -> Vec<PathBuf> {
    let file = if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") };
    let in_folders = toolkit::folders(major, "cuda_nvrtc").into_iter().map(|folder| folder.join(&file));
    [PathBuf::from(&file)].into_iter().chain(in_folders).collect()
}

/// NVRTC opens its builtins by bare name, which finds a file off the library path only if it is loaded already.
fn load_builtins_beside(nvrtc: &Path) {
    let Some(Ok(neighbours)) = nvrtc.parent().map(fs::read_dir) else { return };
    for file in neighbours.flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if (name.starts_with("libnvrtc-builtins.so.") || name.starts_with("nvrtc-builtins64"))
            && let Err(miss) = Library::open(&file.path())
        {
            log::debug!("NVRTC's builtins did not load: {miss}");
        }
    }
}
