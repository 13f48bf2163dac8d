//! Passes the `log` crate's records to `System.Logger`.

use jni::objects::JClass;
use jni::refs::Weak;
use jni::{Env, jni_sig, jni_str};
use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::entry::own_class;
use crate::exceptions::Result;
use crate::threads;

/// Holds `org.ferrule.internal.jni.Library`, which a thread that we attach could not find by name. A strong reference would
/// keep the class loader for good.
struct Logger(Weak<JClass<'static>>);

pub fn install(env: &mut Env<'_>, verbose: bool) -> Result<()> {
    let class = own_class(env, c"org/ferrule/internal/jni/Library")?;
    if log::set_logger(Box::leak(Box::new(Logger(env.new_weak_ref(class)?)))).is_ok() {
        log::set_max_level(if verbose { LevelFilter::Debug } else { LevelFilter::Warn });
    }
    Ok(())
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        // The jni crate logs too, and passing that on would call it again.
        metadata.target().starts_with("ferrule")
    }

    fn log(&self, record: &Record<'_>) {
        let Some(Ok(attachment)) = self.enabled(record.metadata()).then(threads::attach) else { return };
        let pass = |env: &mut Env<'_>| {
            let Some(class) = self.0.upgrade_local(env)? else { return Ok(()) };
            let (warning, message) = (record.level() <= Level::Warn, env.new_string(record.args().to_string())?);
            let (name, signature) = (jni_str!("log"), jni_sig!("(ZLjava/lang/String;)V"));
            let logged = env.call_static_method(&class, name, signature, &[warning.into(), (&message).into()]);
            // A logger that throws must not fail the call that happened to log.
            if logged.is_err() {
                env.exception_clear();
            }
            Ok(())
        };
        let _ = attachment.jni.with(|env| if env.exception_check() { Ok(()) } else { env.with_local_frame(4, pass) });
    }

    fn flush(&self) {}
}
