//! Lets threads into the JVM: Ferrule's own, and a driver's when it calls a callback of the C API.

use std::ffi::CString;
use std::{ptr, thread};

use ferrule_engine::{Error, Result};
use jni::JavaVM;
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVMAttachArgs};

use crate::entry::Jni;

/// The calling thread's access to the JVM, which lasts at least as long as this does.
pub struct Attachment {
    pub jni: Jni,
    /// Whether the thread leaves the JVM again when this is dropped.
    is_temporary: bool,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        if self.is_temporary {
            detach();
        }
    }
}

/// Attaches as a daemon, through the raw call: the jni crate's own attachment would keep the JVM from exiting.
pub fn attach() -> Result<Attachment> {
    let refused = || Error::Host("The JVM does not accept another thread.".to_owned());
    let (vm, mut env) = (JavaVM::singleton().map_err(|_| refused())?.get_raw(), ptr::null_mut());
    let mut is_temporary = false;
    // SAFETY: the JVM outlives every thread that it lets in, and `env` is this thread's after either call succeeds.
    unsafe {
        if ((**vm).v1_4.GetEnv)(vm, &mut env, JNI_VERSION_1_8) != JNI_OK {
            let name = CString::new(thread::current().name().unwrap_or("ferrule")).unwrap_or_default();
            let mut how =
                JavaVMAttachArgs { version: JNI_VERSION_1_8, name: name.as_ptr().cast_mut(), group: ptr::null_mut() };
            if ((**vm).v1_4.AttachCurrentThreadAsDaemon)(vm, &mut env, (&raw mut how).cast()) != JNI_OK {
                return Err(refused());
            }
            is_temporary = !ferrule_engine::before_thread_ends(detach) && !detach_at_exit();
        }
        Ok(Attachment { jni: Jni::new(env.cast()), is_temporary })
    }
}

fn detach() {
    if let Ok(vm) = JavaVM::singleton() {
        // SAFETY: `attach` let this thread in, and it has no Java frames.
        unsafe { ((**vm.get_raw()).v1_4.DetachCurrentThread)(vm.get_raw()) };
    }
}

/// Arranges for a thread that is not the engine's to be detached when it ends, and says whether that is possible.
///
/// It is not on Windows, where a thread's exit handlers hold a lock that every new thread needs. Detaching can wait for a
/// safepoint, which waits for any Java thread that is being started, so the JVM would deadlock.
fn detach_at_exit() -> bool {
    struct AtExit;

    impl Drop for AtExit {
        fn drop(&mut self) {
            detach();
        }
    }

    thread_local! {
        static AT_EXIT: AtExit = const { AtExit };
    }
    !cfg!(windows) && AT_EXIT.try_with(|_| ()).is_ok()
}
