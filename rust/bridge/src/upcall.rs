//! The way from a driver's callback into Java.

use std::panic::catch_unwind;
use std::sync::OnceLock;

use ferrule_engine::tripwire::{self, Place};
use jni::objects::{JClass, JStaticMethodID};
use jni::refs::Weak;
use jni::sys::jvalue;
use jni::{Env, jni_sig, jni_str};

use crate::entry::own_class;
use crate::exceptions::{Failure, Result};
use crate::threads;

/// What C gets if Java cannot be reached. It is `Callback.FAILED`.
const FAILED: i64 = 1;

/// `Callback.dispatch`, which a driver's thread could not find by name. A strong reference to the class would keep its
/// class loader for good.
static DISPATCH: OnceLock<(Weak<JClass<'static>>, JStaticMethodID)> = OnceLock::new();

pub fn install(env: &mut Env<'_>) -> Result<()> {
    let class = own_class(env, c"org/ferrule/internal/call/Callback")?;
    let method = env.get_static_method_id(&class, jni_str!("dispatch"), jni_sig!("(JJJJJJ)J"))?;
    let class = env.new_weak_ref(class)?;
    DISPATCH.get_or_init(|| (class, method));
    Ok(())
}

/// Calls the callback with this id, on this thread. There are at most five arguments.
pub fn upcall(id: i64, arguments: &[i64]) -> i64 {
    let call = || {
        tripwire::pass(Place::Callback);
        let ((class, method), attachment) = (DISPATCH.get()?, threads::attach().ok()?);
        let jni = attachment.jni;
        let mut values = [jvalue { j: 0 }; 6];
        values.iter_mut().zip([id].iter().chain(arguments)).for_each(|(value, word)| value.j = *word);
        // SAFETY: the method takes six longs. It throws only if it cannot even log, and a driver can take no exception.
        unsafe {
            let class = Some(raw!(jni, NewLocalRef(class.as_raw()))).filter(|class| !class.is_null())?;
            let result = raw!(jni, CallStaticLongMethodA(class, method.into_raw(), values.as_ptr()));
            let threw = raw!(jni, ExceptionCheck());
            raw!(jni, ExceptionClear());
            raw!(jni, DeleteLocalRef(class));
            (!threw).then_some(result)
        }
    };
    // A driver can take no exception, so the log gets it.
    let outcome =
        catch_unwind(call).inspect_err(|panic| log::warn!("A callback was lost. {}", Failure::of_panic(&**panic)));
    outcome.ok().flatten().unwrap_or(FAILED)
}
