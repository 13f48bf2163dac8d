//! The search for a vendor's library: ordered steps, each of whose misses is reported.

use std::error::Error as _;
use std::fmt::Write;
use std::mem::{self, ManuallyDrop};
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use crate::{Error, Result, Symbol, settings};

/// A loaded library. It is never unloaded: drivers leave threads and exit handlers behind.
pub struct Library {
    handle: ManuallyDrop<libloading::Library>,
    pub path: PathBuf,
    /// The functions that this version has under another symbol, or under none if that is empty.
    pub renamed: &'static [(&'static str, &'static str)],
}

pub struct Search<'a> {
    /// What is looked for, to begin a sentence.
    pub title: &'a str,
    /// The setting that names the file, in place of `candidates`.
    pub setting: &'a str,
    pub candidates: Vec<PathBuf>,
    /// A symbol that tells the right library from another file of the same name.
    pub landmark: &'a str,
    /// What to install, as a sentence without its full stop.
    pub advice: &'a str,
}

impl Search<'_> {
    pub fn run(self) -> Result<Library> {
        let candidates = settings::get(self.setting).map_or(self.candidates, |path| vec![path.into()]);
        let mut report = format!("{} was not found. Tried:", self.title);
        for path in candidates {
            let miss = match Library::open(&path) {
                Ok(library) if library.exports(self.landmark) => return Ok(library),
                Ok(_) => format!("it has no {}", self.landmark),
                Err(miss) => miss,
            };
            let name = format!("{}: ", path.display());
            let _ = write!(report, "\n  {name}{}", miss.strip_prefix(&name).unwrap_or(&miss));
        }
        let (setting, variable) = (self.setting, settings::variable(self.setting));
        Err(Error::Unavailable(format!("{report}\n{}, or name the file in -D{setting} or {variable}.", self.advice)))
    }
}

impl Library {
    /// Loads a file, under the signal guard. The error is the system's own text.
    pub fn open(path: &Path) -> std::result::Result<Self, String> {
        match load(path) {
            Ok(handle) => Ok(Self { handle: ManuallyDrop::new(handle), path: path.to_owned(), renamed: &[] }),
            Err(error) => Err(error.source().map_or_else(|| error.to_string(), ToString::to_string)),
        }
    }

    pub fn exports(&self, name: &str) -> bool {
        self.address(name).is_some()
    }

    /// # Safety
    /// `F` must be the type of the function that `about` names.
    pub unsafe fn symbol<F: Copy>(&self, about: &'static (&'static str, &'static str)) -> Symbol<F> {
        const { assert!(size_of::<F>() == size_of::<*const ()>()) };
        // SAFETY: the caller vouches for the type, and the pointer stays valid since nothing is unloaded.
        Symbol { function: self.address(about.0).map(|address| unsafe { mem::transmute_copy(&address) }), about }
    }

    /// Not generic and not inlined, since there are thousands of functions to bind.
    #[inline(never)]
    fn address(&self, function: &str) -> Option<NonNull<()>> {
        let name = self.renamed.iter().find(|(name, _)| *name == function).map_or(function, |(_, symbol)| symbol);
        // SAFETY: the address is only passed on.
        NonNull::new(*unsafe { self.handle.get::<*mut ()>(name) }.ok()?)
    }
}

#[cfg(target_os = "linux")]
fn load(path: &Path) -> std::result::Result<libloading::Library, libloading::Error> {
    load_with(path, libc::RTLD_LAZY)
}

/// Loads a library for good, and binds all of its symbols at once. Nothing happens if that fails.
#[cfg(target_os = "linux")]
pub fn load_bound(path: &Path) {
    std::mem::forget(load_with(path, libc::RTLD_NOW).ok());
}

#[cfg(target_os = "linux")]
fn load_with(path: &Path, binding: i32) -> std::result::Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::Library;

    crate::signal_guard::prepare();
    // SAFETY: the file is a vendor's library or the user's own choice, so its initialisers are trusted.
    unsafe {
        let handle = Library::open(Some(path.as_os_str()), binding | libc::RTLD_LOCAL)?.into_raw();
        crate::signal_guard::cover(handle);
        Ok(Library::from_raw(handle).into())
    }
}

/// By default Windows does not look beside a library for those that it needs, as cuBLAS needs cuBLASLt.
#[cfg(windows)]
fn load(path: &Path) -> std::result::Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};

    // The flag needs an absolute path with backslashes. A bare name is left to the system's search.
    let absolute = std::path::absolute(path).ok().filter(|_| path.components().count() > 1);
    let (path, flags) = absolute.map_or((path.to_owned(), 0), |path| (path, LOAD_WITH_ALTERED_SEARCH_PATH));
    // SAFETY: the file is a vendor's library or the user's own choice, so its initialisers are trusted.
    Ok(unsafe { Library::load_with_flags(path.as_os_str(), flags) }?.into())
}

#[cfg(not(any(target_os = "linux", windows)))]
fn load(path: &Path) -> std::result::Result<libloading::Library, libloading::Error> {
    // SAFETY: the file is a vendor's library or the user's own choice, so its initialisers are trusted.
    unsafe { libloading::Library::new(path.as_os_str()) }
}

/// The file of the library that a function lies in.
#[cfg(target_os = "linux")]
pub fn file_of(function: usize) -> Option<PathBuf> {
    crate::elf::Object::containing(function).map(|object| object.path().to_owned())
}

#[cfg(windows)]
pub fn file_of(function: usize) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;

    use windows_sys::Win32::System::LibraryLoader::*;

    let (mut module, mut name) = (std::ptr::null_mut(), vec![0; 1 << 15]);
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    // SAFETY: with the first flag, the name is any address in the library. `name` has the stated length.
    let length = unsafe {
        (GetModuleHandleExW(flags, function as *const u16, &mut module) != 0)
            .then(|| GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32))?
    };
    (length > 0).then(|| std::ffi::OsString::from_wide(&name[..length as usize]).into())
}

#[cfg(not(any(target_os = "linux", windows)))]
pub fn file_of(_function: usize) -> Option<PathBuf> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn search(landmark: &str) -> Result<Library> {
        let candidates = vec!["libnothing.so.1".into(), "libm.so.6".into()];
        Search { title: "Maths", setting: "ferrule.maths.library", candidates, landmark, advice: "Install it" }.run()
    }

    #[test]
    fn the_search_goes_on_after_a_miss() {
        assert_eq!(search("cos").unwrap().path, Path::new("libm.so.6"));
    }

    #[test]
    fn a_failed_search_reports_each_miss_and_the_override() {
        let report = search("cuInit").err().unwrap().to_string();
        for part in ["libnothing.so.1: cannot open", "libm.so.6: it has no cuInit", "FERRULE_MATHS_LIBRARY"] {
            assert!(report.contains(part), "{report}");
        }
    }

    #[test]
    fn a_missing_function_names_the_version_that_has_it() {
        // SAFETY: the symbol does not exist.
        let symbol = unsafe { search("cos").unwrap().symbol::<fn()>(&("cuCtxCreate_v4", "CUDA 12.5")) };
        assert!(symbol.get().unwrap_err().to_string().contains("cuCtxCreate_v4, which came with CUDA 12.5"));
    }
}
