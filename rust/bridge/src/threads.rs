//! Lets threads into the JVM: Ferrule's own, and a driver's when it calls a callback of the C API.

use std::cell::Cell;
use std::ffi::CString;
use std::{ptr, thread};

use ferrule_engine::{Error, Result};
use jni::JavaVM;
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVMAttachArgs};

use crate::entry::Jni;

thread_local! {
    static ATTACHED: Attachment = const { Attachment(Cell::new(ptr::null_mut())) };
}

/// Detaches a thread that ends, if it was attached here.
struct Attachment(Cell<*mut jni::sys::JavaVM>);

impl Drop for Attachment {
    fn drop(&mut self) {
        let vm = self.0.get();
        if !vm.is_null() {
            // SAFETY: this thread was attached to `vm`, and has no Java frames.
            unsafe { ((**vm).v1_4.DetachCurrentThread)(vm) };
        }
    }
}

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
            ATTACHED.with(|attachment| attachment.0.set(vm));
        }
        Ok(Jni::new(env.cast()))
    }
}
