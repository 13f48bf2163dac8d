//! The one place where errors become Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrule_drivers::Error as Driver;
use ferrule_engine::Error as Engine;
use jni::objects::{JObject, JThrowable};
use jni::{Env, jni_sig};

use crate::entry::{Jni, own_class};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(Engine),
    #[error("A call into the JVM failed: {0}")]
    Jni(#[from] jni::errors::Error),
    #[error("This is a bug in Ferrule: {0}")]
    Panic(String),
}

impl From<Engine> for Failure {
    #[cold]
    fn from(error: Engine) -> Self {
        Self::Engine(ferrule_engine::explain_fault(error))
    }
}

impl From<Driver> for Failure {
    fn from(error: Driver) -> Self {
        Self::Engine(error.into())
    }
}

impl Failure {
    #[cold]
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<&str>().copied().or_else(|| Some(panic.downcast_ref::<String>()?));
        Self::Panic(text.unwrap_or("a panic").to_owned())
    }
}

/// An exception that is pending already is the real cause, and stays. If making ours fails, that leaves one too.
#[cold]
pub fn throw(jni: Jni, failure: &Failure) {
    let throw = |env: &mut Env<'_>| {
        if !env.exception_check() {
            let exception = exception(env, failure)?;
            let throwable = env.cast_local::<JThrowable<'_>>(exception)?;
            env.throw(throwable)?;
        }
        Ok(())
    };
    let _ = catch_unwind(AssertUnwindSafe(|| jni.with(throw)));
}

fn exception<'local>(env: &mut Env<'local>, failure: &Failure) -> jni::errors::Result<JObject<'local>> {
    let message = env.new_string(failure.to_string())?;
    let class = match failure {
        Failure::Engine(Engine::Driver(Driver::Failed { status, .. })) => {
            let (class, name) = (own_class(env, c"org/ferrule/error/DriverException")?, env.new_string(status.name)?);
            let signature = jni_sig!("(Ljava/lang/String;ILjava/lang/String;)V");
            return env.new_object(class, signature, &[(&message).into(), status.code.into(), (&name).into()]);
        }
        Failure::Engine(Engine::Compile { log, .. }) => {
            let (class, log) = (own_class(env, c"org/ferrule/error/CompileException")?, env.new_string(log)?);
            let signature = jni_sig!("(Ljava/lang/String;Ljava/lang/String;)V");
            return env.new_object(class, signature, &[(&message).into(), (&log).into()]);
        }
        Failure::Engine(Engine::Driver(Driver::Unavailable(_))) => c"org/ferrule/error/UnavailableException",
        Failure::Engine(Engine::Argument(_)) => c"java/lang/IllegalArgumentException",
        Failure::Engine(Engine::Closed(_) | Engine::State(_)) => c"java/lang/IllegalStateException",
        Failure::Engine(Engine::Host(_)) | Failure::Jni(_) | Failure::Panic(_) => c"org/ferrule/error/FerruleException",
    };
    let class = own_class(env, class)?;
    env.new_object(class, jni_sig!("(Ljava/lang/String;)V"), &[(&message).into()])
}
