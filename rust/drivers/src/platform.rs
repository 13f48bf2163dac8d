//! What one OpenCL platform has. A loader exports every function that it knows, and calls through a null entry, or one
//! beyond the table's end, for a platform that lacks it.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::{LazyLock, OnceLock};

use crate::opencl::*;
use crate::{Error, Result, Symbol};

type Version = (u32, u32);

struct Platform {
    id: usize,
    /// Behind a loader, each of a platform's objects begins with this word, the address of its table of functions.
    dispatch: usize,
    name: String,
    version: Version,
    /// Its own and those of its devices, with their revisions where it tells them.
    extensions: OnceLock<Vec<(String, cl_version)>>,
}

static PLATFORMS: LazyLock<Vec<Platform>> = LazyLock::new(|| load().map(discover).unwrap_or_default());

/// An extension's function, which each platform has its own of.
pub struct Extension<F> {
    function: &'static CStr,
    extension: &'static str,
    revision: [u32; 3],
    /// In the order of `PLATFORMS`.
    found: OnceLock<Vec<Result<F>>>,
}

impl<F: Copy> Symbol<F> {
    /// The function, if the platform that a handle belongs to is of at least this version.
    ///
    /// # Safety
    /// The handle is 0 or an OpenCL object.
    #[inline]
    pub unsafe fn on_platform(&self, handle: usize, since: Version) -> Result<F> {
        // SAFETY: by the contract above.
        match unsafe { index_of(handle) }.map(|index| &PLATFORMS[index]) {
            Some(platform) if platform.version < since => Err(platform.too_old(self.about)),
            _ => self.get(),
        }
    }

    /// The function, unless the platform that a handle belongs to would end the process for a call to it.
    ///
    /// # Safety
    /// The handle is 0 or an OpenCL object.
    pub unsafe fn unless_lacking(&self, handle: usize) -> Result<F> {
        // SAFETY: by the contract above.
        let Some(platform) = unsafe { index_of(handle) }.map(|index| &PLATFORMS[index]) else { return self.get() };
        let (function, name) = (self.about.0, &platform.name);
        let instead = match function {
            "clSetCommandQueueProperty" if platform.version > (1, 0) => "Give the properties to clCreateCommandQueue",
            "clEnqueueWaitForEvents" if name == "Portable Computing Language" => "Use clEnqueueBarrierWithWaitList",
            _ => return self.get(),
        };
        Err(Error::Unavailable(format!("{name} does not implement {function}. {instead}.")))
    }
}

impl<F: Copy> Extension<F> {
    pub(crate) const fn new(function: &'static CStr, extension: &'static str, revision: [u32; 3]) -> Self {
        Self { function, extension, revision, found: OnceLock::new() }
    }

    /// The function of the platform that a handle belongs to. Without one, it is that of the first that has it.
    ///
    /// # Safety
    /// The handle is 0 or an OpenCL object.
    pub unsafe fn get(&self, handle: usize) -> Result<F> {
        let cl = load()?;
        let found = self.found.get_or_init(|| PLATFORMS.iter().map(|platform| self.look_up(cl, platform)).collect());
        // SAFETY: by the contract above.
        if let Some(index) = unsafe { index_of(handle) } {
            return found[index].clone();
        }
        let mut candidates = found.iter().flatten();
        match (candidates.next(), candidates.next()) {
            (Some(function), other) if handle == 0 || other.is_none() => Ok(*function),
            (Some(_), _) => Err(self.lacking("The handle is of no known platform, so Ferrule cannot tell which has")),
            (None, _) => Err(self.lacking("No OpenCL platform here has")),
        }
    }

    fn look_up(&self, cl: &Table, platform: &Platform) -> Result<F> {
        let name = &platform.name;
        let listed = platform.extensions(cl).iter().filter(|(known, _)| known.eq_ignore_ascii_case(self.extension));
        let [major, minor, patch] = self.revision;
        match listed.map(|(_, revision)| *revision).max() {
            None if !self.extension.starts_with("cl_loader") => return Err(self.lacking(&format!("{name} lacks"))),
            Some(revision) if revision < major << 22 | minor << 12 | patch => {
                return Err(self.lacking(&format!("{name} lacks revision {major}.{minor}.{patch} of")));
            }
            _ => {}
        }
        // SAFETY: the platform is live and of a version that has the function, and the name is a C string.
        let address: *mut c_void = unsafe {
            if platform.version >= (1, 2) {
                cl.clGetExtensionFunctionAddressForPlatform(platform.id as cl_platform_id, self.function.as_ptr())
            } else {
                cl.clGetExtensionFunctionAddress(self.function.as_ptr())
            }
        }?;
        if address.is_null() {
            return Err(self.lacking(&format!("{name} lacks this part of")));
        }
        // SAFETY: the generator declares `F` as this function's type.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    #[cold]
    fn lacking(&self, subject: &str) -> Error {
        Error::Unavailable(format!("{subject} {}, which {} needs.", self.extension, self.function.to_string_lossy()))
    }
}

/// # Safety
/// The handle is 0 or an OpenCL object.
#[inline]
unsafe fn index_of(handle: usize) -> Option<usize> {
    match &PLATFORMS[..] {
        // Without a loader there is only one, and its handles need not be pointers.
        [_] => Some(0),
        all => {
            // SAFETY: by the contract above.
            let dispatch = unsafe { (handle as *const usize).as_ref() }?;
            all.iter().position(|platform| platform.dispatch == *dispatch)
        }
    }
}

fn discover(cl: &Table) -> Vec<Platform> {
    // SAFETY: `list` passes room for as many as it says.
    let ids: Vec<cl_platform_id> = list(|count, to, found| unsafe { cl.clGetPlatformIDs(count, to, found) });
    let describe = |id: &cl_platform_id| {
        // SAFETY: `answer` passes room for as many bytes as it says.
        let text = |name| text(&answer(|size, to, found| unsafe { cl.clGetPlatformInfo(*id, name, size, to, found) }));
        Platform {
            id: *id as usize,
            // SAFETY: where there are several platforms there is a loader, which reads the same word.
            dispatch: if ids.len() > 1 { unsafe { *id.cast::<usize>() } } else { 0 },
            name: text(CL_PLATFORM_NAME),
            version: version(&text(CL_PLATFORM_VERSION)).unwrap_or((1, 0)),
            extensions: OnceLock::new(),
        }
    };
    ids.iter().map(describe).collect()
}

/// Reads `OpenCL 3.0 PoCL 3.1`.
fn version(text: &str) -> Option<Version> {
    let (major, minor) = text.split(' ').nth(1)?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

impl Platform {
    #[cold]
    fn too_old(&self, (function, since): &(&str, &str)) -> Error {
        let (name, (major, minor)) = (&self.name, self.version);
        Error::Unavailable(format!("{name} is of OpenCL {major}.{minor}, and {function} came with {since}."))
    }

    fn extensions(&self, cl: &Table) -> &[(String, cl_version)] {
        self.extensions.get_or_init(|| {
            let id = self.id as cl_platform_id;
            // SAFETY: the handles are live, and `list` and `answer` pass as much room as they say.
            unsafe {
                let own = answer(|size, to, found| cl.clGetPlatformInfo(id, CL_PLATFORM_EXTENSIONS, size, to, found));
                let (mut names, mut revised) = (text(&own), Vec::new());
                for device in list(|count, to, found| cl.clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, count, to, found)) {
                    let ask = |name| answer(|size, to, found| cl.clGetDeviceInfo(device, name, size, to, found));
                    names += &format!(" {}", text(&ask(CL_DEVICE_EXTENSIONS)));
                    if self.version >= (3, 0) {
                        revised.extend(ask(CL_DEVICE_EXTENSIONS_WITH_VERSION));
                    }
                }
                let revision = |entry: &[u8]| (text(&entry[4..]), u32::from_ne_bytes([0, 1, 2, 3].map(|at| entry[at])));
                let revised = revised.chunks_exact(size_of::<cl_name_version>()).map(revision);
                names.split_whitespace().map(|name| (name.to_owned(), 0)).chain(revised).collect()
            }
        })
    }
}

/// A list that cannot be had is empty.
fn list(fill: impl Fn(cl_uint, *mut *mut c_void, *mut cl_uint) -> Result<()>) -> Vec<*mut c_void> {
    let mut count = 0;
    let mut handles = fill(0, null_mut(), &mut count).map_or(Vec::new(), |()| vec![null_mut(); count as usize]);
    if fill(handles.len() as cl_uint, handles.as_mut_ptr(), null_mut()).is_ok() { handles } else { Vec::new() }
}

/// An answer that cannot be had is empty.
fn answer(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Vec<u8> {
    let mut size = 0;
    let mut bytes = ask(0, null_mut(), &mut size).map_or(Vec::new(), |()| vec![0; size]);
    if ask(bytes.len(), bytes.as_mut_ptr().cast(), null_mut()).is_ok() { bytes } else { Vec::new() }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}
