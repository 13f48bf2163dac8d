//! A part of a file that Java has open, as the host's side of a transfer. Only Java can use a `FileChannel`.

use ferrule_engine::{Direction, Error, HostBytes, Result, Stores};
use jni::sys::{jlong, jmethodID, jobject, jvalue};

use crate::entry::Jni;
use crate::shared_ref::SharedRef;
use crate::threads;

pub struct JavaFile {
    /// A `NativeArray.FilePart`.
    part: SharedRef,
    copy: jmethodID,
    size: usize,
}

// SAFETY: a method's id is valid on all threads.
unsafe impl Send for JavaFile {}
// SAFETY: as above.
unsafe impl Sync for JavaFile {}

impl JavaFile {
    /// # Safety
    /// `part` is a `NativeArray.FilePart`.
    pub unsafe fn new(jni: Jni, part: jobject, size: usize) -> Result<Self> {
        // SAFETY: `part` is a live reference, and its class has the method.
        let (copy, part) = unsafe {
            let class = raw!(jni, GetObjectClass(part));
            (raw!(jni, GetMethodID(class, c"copy".as_ptr(), c"(JJJ)Z".as_ptr())), SharedRef::new(jni, part))
        };
        Ok(Self { part: part.ok_or_else(failure)?, copy, size })
    }
}

impl HostBytes for JavaFile {
    fn size(&self) -> usize {
        self.size
    }

    fn is_file(&self) -> bool {
        true
    }

    unsafe fn copy(&self, _: Direction, offset: usize, other: *mut u8, bytes: usize, _: Stores) -> Result<()> {
        let attachment = threads::attach()?;
        let arguments = [offset, other as usize, bytes].map(|value| jvalue { j: value as jlong });
        // SAFETY: the method takes these arguments, and uses `other` only until it returns.
        let is_done = unsafe {
            let is_done = raw!(attachment.jni, CallBooleanMethodA(self.part.get(), self.copy, arguments.as_ptr()));
            // The method catches its own exceptions, but the JVM can throw on the way into it. This may not be its caller's thread.
            let has_thrown = raw!(attachment.jni, ExceptionCheck());
            raw!(attachment.jni, ExceptionClear());
            is_done && !has_thrown
        };
        if is_done { Ok(()) } else { Err(failure()) }
    }
}

fn failure() -> Error {
    Error::Host("The JVM could not copy a part of the file.".to_owned())
}
