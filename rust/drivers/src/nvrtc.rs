//! NVRTC, the compiler for CUDA source.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::Result;
pub use crate::generated::nvrtc::*;
use crate::library::{self, Library};
use crate::toolkit::{Component, Package};

const COMPONENT: Component = Component {
    title: "NVRTC, which compiles CUDA source,",
    name: "nvrtc",
    versions: [("13", "130_0"), ("12", "120_0")],
    package: Package::Toolkit("cuda-nvrtc"),
    landmark: "nvrtcCompileProgram",
};

static TABLE: LazyLock<Result<(Table, PathBuf)>> = LazyLock::new(|| {
    let library = COMPONENT.find()?;
    load_builtins_beside(&library.path);
    // SAFETY: the library exports NVRTC, whose symbols keep their types in every version.
    let table = unsafe { Table::bind(&library) };
    let file = library::file_of(table.nvrtcCompileProgram.get()? as usize).unwrap_or(library.path);
    Ok((table, file))
});

#[inline]
pub fn load() -> Result<&'static Table> {
    TABLE.as_ref().map(|(table, _)| table).map_err(Clone::clone)
}

/// The file that was loaded. Where the system does not tell, it may be a bare name.
pub fn file() -> Result<PathBuf> {
    TABLE.as_ref().map(|(_, file)| file.clone()).map_err(Clone::clone)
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
