//! Lets the JVM unload Ferrule's own library together with its class loader, if nothing can call into it any more.

use std::sync::atomic::{AtomicUsize, Ordering};

static OBSTACLES: AtomicUsize = AtomicUsize::new(0);

/// While one of these exists, the library is not unloaded. Whatever a driver or a thread may still reach holds one.
pub struct Obstacle(());

impl Default for Obstacle {
    fn default() -> Self {
        OBSTACLES.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Obstacle {
    fn drop(&mut self) {
        OBSTACLES.fetch_sub(1, Ordering::SeqCst);
    }
}

pub fn has_obstacles() -> bool {
    OBSTACLES.load(Ordering::SeqCst) > 0
}

pub use platform::{after_load, before_unload, keep_loaded};

/// Rust registers destructors of thread-local values with the C library, which is at odds with unloading in two ways.
/// `__cxa_thread_atexit_impl` keeps the library loaded for as long as any thread lives that has called it, and a server's
/// threads live for good. The destructor of a pthread key is called even after the library has gone, which is a crash.
///
/// So the first function is hidden from Rust, which then uses only keys, and the keys are deleted before the unloading.
#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::{c_int, c_void};
    use std::sync::{Mutex, OnceLock, PoisonError};
    use std::time::Duration;
    use std::{mem, thread};

    use libc::pthread_key_t;

    use crate::elf::Object;

    /// A thread that is ending may have entered a destructor just before its key was deleted. It gets this long to leave.
    const GRACE: Duration = Duration::from_millis(20);

    type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;
    type CreateKey = unsafe extern "C" fn(*mut pthread_key_t, Destructor) -> c_int;
    type DeleteKey = unsafe extern "C" fn(pthread_key_t) -> c_int;

    static REAL: OnceLock<(CreateKey, DeleteKey)> = OnceLock::new();
    static KEYS: Mutex<Vec<pthread_key_t>> = Mutex::new(Vec::new());

    /// Must run before anything else in the library.
    pub fn after_load() {
        if watch_keys().is_none() {
            keep_loaded();
        }
    }

    pub fn before_unload() {
        let keys = KEYS.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for key in keys {
            // SAFETY: the library runs no more code that would use the key.
            unsafe { delete_key(key) };
        }
        thread::sleep(GRACE);
    }

    /// Keeps the library in the process, whatever the JVM does.
    pub fn keep_loaded() {
        Object::own().inspect(Object::keep_loaded);
    }

    fn watch_keys() -> Option<()> {
        let (create, delete) = (c"pthread_key_create", c"pthread_key_delete");
        // SAFETY: the symbols have these types, and a null result is `None`.
        let real = unsafe {
            let [create, delete] = [create, delete].map(|name| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()));
            mem::transmute::<*mut c_void, Option<CreateKey>>(create)
                .zip(mem::transmute::<*mut c_void, Option<DeleteKey>>(delete))
        };
        REAL.set(real?).ok()?;
        let own = Object::own()?;
        let replace = |name, value| own.slots_of(name).into_iter().try_for_each(|slot| own.write(slot, value).ok());
        replace(create, create_key as *const () as usize)?;
        replace(delete, delete_key as *const () as usize)?;
        replace(c"__cxa_thread_atexit_impl", 0)
    }

    unsafe extern "C" fn create_key(key: *mut pthread_key_t, destructor: Destructor) -> c_int {
        // SAFETY: the caller passes what it would pass to the real function, which writes the key if it succeeds.
        unsafe {
            let status = REAL.get().map_or(libc::EAGAIN, |(create, _)| create(key, destructor));
            KEYS.lock().unwrap_or_else(PoisonError::into_inner).extend((status == 0).then(|| *key));
            status
        }
    }

    /// Another library may get the number of a deleted key, so it must be forgotten.
    unsafe extern "C" fn delete_key(key: pthread_key_t) -> c_int {
        KEYS.lock().unwrap_or_else(PoisonError::into_inner).retain(|known| *known != key);
        // SAFETY: the caller passes what it would pass to the real function.
        REAL.get().map_or(libc::EINVAL, |(_, delete)| unsafe { delete(key) })
    }
}

/// Windows calls a library's thread-local destructors only while the library is loaded.
#[cfg(windows)]
mod platform {
    use windows_sys::Win32::System::LibraryLoader::*;

    pub fn after_load() {}

    pub fn before_unload() {}

    /// Keeps the library in the process, whatever the JVM does.
    pub fn keep_loaded() {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        // SAFETY: with the first flag, the name is any address in the library.
        unsafe { GetModuleHandleExW(flags, keep_loaded as *const u16, &mut std::ptr::null_mut()) };
    }
}

/// macOS never unloads a library that has thread-local values.
#[cfg(not(any(target_os = "linux", windows)))]
mod platform {
    pub fn after_load() {}

    pub fn before_unload() {}

    pub fn keep_loaded() {}
}
