//! The frame around every native method.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrule_drivers::{About, Symbol, missing_function};
use ferrule_engine::tripwire::{self, Place};
use jni::objects::JClass;
use jni::sys::JNIEnv;
use jni::{AttachGuard, Env};

use crate::exceptions::{self, Failure, Result};

// Java's `long` handles arrive as references and boxes, which takes pointers of that size.
const _: () = assert!(size_of::<usize>() == 8);

/// Declares the static native methods of a class in `org.ferrule.internal.jni`.
///
/// A handle is a `Box` that was returned to Java. Java passes it as a reference while it holds a use of it, and as the
/// box once, when the last use has ended: see `Resource`.
macro_rules! natives {
    ($class:ident: $(
        $(#[$doc:meta])*
        fn $name:ident($jni:pat $(, $parameter:ident: $type:ty)* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$doc])*
        #[unsafe(export_name = concat!("Java_org_ferrule_internal_jni_", stringify!($class), "_", stringify!($name)))]
        #[allow(non_snake_case)]
        unsafe extern "system" fn $name(
            env: *mut jni::sys::JNIEnv,
            _: jni::sys::jclass,
            $($parameter: $type),*
        ) $(-> $result)? {
            // SAFETY: the JVM passes this thread's own `env`.
            let $jni = unsafe { $crate::entry::Jni::new(env) };
            let body = || $body;
            // SAFETY: as above.
            unsafe { $crate::entry::bare(env, body) }
        }
    )*};
}

/// Calls a function of JNI's table directly, without the checks of `Env`.
macro_rules! raw {
    ($jni:expr, $function:ident($($argument:expr),*)) => {{
        let env = $jni.raw();
        ((**env).v1_2.$function)(env, $($argument),*)
    }};
}

/// Runs a native method's body, and turns its error or panic into a Java exception. It costs a few nanoseconds.
///
/// # Safety
/// `env` is the calling thread's.
#[inline]
pub unsafe fn bare<T: Default>(env: *mut JNIEnv, body: impl FnOnce() -> Result<T>) -> T {
    let body = || {
        tripwire::pass(Place::Entry);
        body()
    };
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value,
        Ok(Err(failure)) => failure,
        Err(panic) => Failure::of_panic(&*panic),
    };
    // SAFETY: by the contract above.
    exceptions::throw(unsafe { Jni::new(env) }, &failure);
    T::default()
}

/// Returns a function of a vendor's library, or throws a Java exception and returns `None`.
///
/// There are thousands of entry points that only call such a function, and the library is unpacked at every start. So they
/// share the code that can fail or panic, where `bare` would put a copy of it into each.
///
/// # Safety
/// `env` is the calling thread's.
#[inline]
pub unsafe fn vendor_function<T: 'static, F: Copy>(
    env: *mut JNIEnv,
    load: impl FnOnce() -> ferrule_drivers::Result<&'static T>,
    pick: impl FnOnce(&T) -> &Symbol<F>,
) -> Option<F> {
    #[inline(never)]
    unsafe fn table<T>(
        env: *mut JNIEnv,
        load: impl FnOnce() -> ferrule_drivers::Result<&'static T>,
    ) -> Option<&'static T> {
        // SAFETY: by the contract above.
        unsafe { bare(env, || Ok(Some(load()?))) }
    }

    #[cold]
    #[inline(never)]
    unsafe fn throw_missing(env: *mut JNIEnv, about: &About) {
        // SAFETY: by the contract above.
        unsafe { bare(env, || Err(missing_function(about).into())) }
    }

    // SAFETY: by the contract above.
    unsafe { pick(table(env, load)?).find().map_err(|about| throw_missing(env, about)).ok() }
}

/// The calling thread's way into the JVM.
#[derive(Clone, Copy)]
pub struct Jni(*mut JNIEnv);

impl Jni {
    /// # Safety
    /// `env` is the calling thread's, which stays attached while the result is used.
    #[inline]
    pub unsafe fn new(env: *mut JNIEnv) -> Self {
        Self(env)
    }

    #[inline]
    pub fn raw(self) -> *mut JNIEnv {
        self.0
    }

    /// The jni crate's checked interface. It costs about 60 ns, so hot paths use `raw!`.
    pub fn with<T>(self, work: impl FnOnce(&mut Env<'_>) -> Result<T>) -> Result<T> {
        // SAFETY: by the contract of `new`.
        let mut guard = unsafe { AttachGuard::from_unowned(self.0) };
        work(guard.borrow_env_mut())
    }
}

/// Finds a class as the calling native method's own class would. The jni crate asks the thread's context class loader
/// first, which in a server can hold another copy of Ferrule.
pub fn own_class<'local>(env: &mut Env<'local>, name: &CStr) -> jni::errors::Result<JClass<'local>> {
    // SAFETY: `env` is this thread's, and the result is null or a new local reference to a class.
    let class = unsafe { JClass::from_raw(env, raw!(Jni::new(env.get_raw()), FindClass(name.as_ptr()))) };
    if class.is_null() { Err(jni::errors::Error::JavaException) } else { Ok(class) }
}
