//! Lets threads into the JVM: Ferrule's own, and a driver's when it calls a callback of the C API.

use std::ffi::CString;
use std::{ptr, thread};

use ferrule_engine::{Error, Result};
use jni::JavaVM;
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVMAttachArgs};

use crate::entry::Jni;

/// Attaches as a daemon, through the raw call: the jni crate's own attachment would keep the JVM from exiting.
pub fn current() -> Result<Jni> {
    let refused = || Error::Host("The JVM does not accept another thread.".to_owned());
    let (vm, mut env) = (JavaVM::singleton().map_err(|_| refused())?.get_raw(), ptr::null_mut());
    // SAFETY: the JVM outlives every thread that it lets in, and `env` is this thread's after either call succeeds.
    unsafe {
        if ((**vm).v1_4.GetEnv)(vm, &mut env, JNI_VERSION_1_8) != JNI_OK {
            let name = CString::new(thread::current().name().unwrap_or("ferrule")).unwrap_or_default();
            let mut how =
                JavaVMAttachArgs { version: JNI_VERSION_1_8, name: name.as_ptr().cast_mut(), group: ptr::null_mut() };
            if ((**vm).v1_4.AttachCurrentThreadAsDaemon)(vm, &mut env, (&raw mut how).cast()) != JNI_OK {
                return Err(refused());
            }
            detach_at_exit(vm);
        }
        Ok(Jni::new(env.cast()))
    }
}

#[cfg(not(windows))]
fn detach_at_exit(vm: *mut jni::sys::JavaVM) {
    use std::cell::Cell;

    struct Attachment(Cell<*mut jni::sys::JavaVM>);

    impl Drop for Attachment {
        fn drop(&mut self) {
            let vm = self.0.get();
            // SAFETY: this thread was attached to `vm`, and has no Java frames.
            unsafe { ((**vm).v1_4.DetachCurrentThread)(vm) };
        }
    }

    thread_local! {
        static ATTACHED: Attachment = const { Attachment(Cell::new(ptr::null_mut())) };
    }
    // A thread that is ending already stays attached, which as a daemon harms nothing.
    let _ = ATTACHED.try_with(|attachment| attachment.0.set(vm));
}

/// Windows runs thread-local destructors under its loader lock. Detaching can wait for a safepoint, which waits for any
/// new Java thread, which waits for that lock. The callbacks of fiber-local storage run before the lock is taken.
#[cfg(windows)]
fn detach_at_exit(vm: *mut jni::sys::JavaVM) {
    use std::ffi::c_void;

    use windows_sys::Win32::System::Threading::{FlsAlloc, FlsSetValue};

    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn RtlDllShutdownInProgress() -> u8;
    }

    unsafe extern "system" fn detach(vm: *const c_void) {
        let vm = vm as *mut jni::sys::JavaVM;
        // SAFETY: this thread was attached to `vm`, and has no Java frames. When the process ends the callback does run
        // under the loader lock, but then there is no need to detach.
        unsafe {
            if !vm.is_null() && RtlDllShutdownInProgress() == 0 {
                ((**vm).v1_4.DetachCurrentThread)(vm);
            }
        }
    }

    // SAFETY: the callback gets only the values that are set below, and `forget_threads` removes it in time.
    unsafe { FlsSetValue(*FIBER_SLOT.get_or_init(|| FlsAlloc(Some(detach))), vm.cast()) };
}

#[cfg(windows)]
static FIBER_SLOT: std::sync::OnceLock<u32> = std::sync::OnceLock::new();

/// Removes the callback that detaches threads, before the library is unloaded. All threads that were attached have ended.
pub fn forget_threads() {
    #[cfg(windows)]
    if let Some(slot) = FIBER_SLOT.get() {
        // SAFETY: nothing uses the slot any more.
        unsafe { windows_sys::Win32::System::Threading::FlsFree(*slot) };
    }
}
