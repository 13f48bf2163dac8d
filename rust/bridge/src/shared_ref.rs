//! A reference to a Java object that a transfer's other threads can use.

use jni::sys::jobject;

use crate::entry::Jni;
use crate::threads;

/// A global reference, which is deleted on drop. The jni crate's `Global` would attach a thread in its own way to do that.
pub struct SharedRef(jobject);

// SAFETY: a global reference is valid on all threads, and each uses it through its own `Jni`.
unsafe impl Send for SharedRef {}
// SAFETY: as above.
unsafe impl Sync for SharedRef {}

impl SharedRef {
    /// Returns `None` if the JVM has no memory left for the reference.
    ///
    /// # Safety
    /// `object` is a live reference.
    pub unsafe fn new(jni: Jni, object: jobject) -> Option<Self> {
        // SAFETY: by this function's contract.
        let global = unsafe { raw!(jni, NewGlobalRef(object)) };
        (!global.is_null()).then(|| Self(global))
    }

    pub fn get(&self) -> jobject {
        self.0
    }
}

impl Drop for SharedRef {
    fn drop(&mut self) {
        // A virtual thread may be on another carrier than the one that made this.
        if let Ok(attachment) = threads::attach() {
            // SAFETY: the reference is deleted once.
            unsafe { raw!(attachment.jni, DeleteGlobalRef(self.0)) }
        }
    }
}
