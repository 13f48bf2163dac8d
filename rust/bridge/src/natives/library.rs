use ferrule_drivers::{Error, settings, unloading};
use jni::objects::JString;
use jni::sys::{jbyteArray, jint, jlong, jobjectArray, jstring};

use crate::strings::JStrings;
use crate::{generated, java_array, logger, upcall};

natives! { Library:
    fn modelHash(_) -> jlong {
        Ok(generated::MODEL_HASH as jlong)
    }

    fn version(jni) -> jstring {
        jni.string(env!("CARGO_PKG_VERSION"))
    }

    fn libraries(jni) -> jobjectArray {
        jni.strings(&ferrule_drivers::survey::libraries())
    }

    fn initialize(jni, properties: JStrings<'_>, verbose: bool, scratch: jbyteArray) {
        settings::initialize(jni.read_pairs(&properties)?);
        // SAFETY: Java passes a byte[1].
        unsafe { java_array::test_critical_sections(jni, scratch) };
        jni.with(|env| {
            // Tells the jni crate which JVM this is, for `threads`.
            env.get_java_vm()?;
            upcall::install(env)?;
            logger::install(env, verbose)
        })
    }

    fn keepLoaded(_) {
        std::mem::forget(unloading::Obstacle::default());
        Ok(())
    }

    fn callback(jni, name: JString<'_>) -> usize {
        Ok(generated::callback(&jni.read(&name)?).expect("the name is that of a callback type"))
    }

    fn fail(jni, library: JString<'_>, function: JString<'_>, status: jint, detail: JString<'_>) {
        let library = jni.read(&library)?;
        let statuses = generated::STATUSES.iter().find(|(module, _)| *module == library).map_or(&[][..], |it| it.1);
        Err(Error::failed(jni.read(&function)?, statuses, status).with_log(&jni.read(&detail)?).into())
    }
}
