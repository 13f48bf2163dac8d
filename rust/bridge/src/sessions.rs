//! Keeps the arena of an NIO buffer open during a copy, as the JDK's own channels do.
//!
//! The JDK has no public way to do that, but JNI is not bound by a module's exports. If a JDK lacks these members, the
//! lookup throws a `LinkageError`, and Java copies through the heap instead.

use std::ffi::CString;

use jni::objects::JObject;
use jni::{jni_sig, jni_str};

use crate::entry::{Jni, own_class};
use crate::exceptions::Result;

/// Acquires or releases the buffer's session, if it has one. It needs JDK 21 or later.
pub fn hold(jni: Jni, buffer: &JObject<'_>, acquire: bool) -> Result<()> {
    jni.with(|env| {
        let secrets = own_class(env, c"jdk/internal/access/SharedSecrets")?;
        let getter = jni_sig!("()Ljdk/internal/access/JavaNioAccess;");
        let access = env.call_static_method(secrets, jni_str!("getJavaNioAccess"), getter, &[])?.l()?;
        let name = if acquire { jni_str!("acquireSession") } else { jni_str!("releaseSession") };
        env.call_method(access, name, jni_sig!("(Ljava/nio/Buffer;)V"), &[buffer.into()])?;
        Ok(())
    })
}

/// Whether the buffer is a view of a memory segment. The type of that field differs between JDKs.
pub fn has_segment(jni: Jni, buffer: &JObject<'_>, field_type: &str) -> Result<bool> {
    let field_type = CString::new(field_type).unwrap_or_default();
    // SAFETY: `buffer` is a live reference, and the field is read only if its class has it.
    unsafe {
        let class = raw!(jni, GetObjectClass(buffer.as_raw()));
        let field = raw!(jni, GetFieldID(class, c"segment".as_ptr(), field_type.as_ptr()));
        Ok(field.is_null() || !raw!(jni, GetObjectField(buffer.as_raw(), field)).is_null())
    }
}
