use ferrule_drivers::{Error, cuda, nvrtc, opencl, settings};
use jni::objects::JString;
use jni::sys::{jbyteArray, jint, jlong, jstring};

use crate::strings::JStrings;
use crate::{generated, java_array, logger};

natives! { Library:
    fn modelHash(_) -> jlong {
        Ok(generated::MODEL_HASH as jlong)
    }

    fn version(jni) -> jstring {
        jni.string(env!("CARGO_PKG_VERSION"))
    }

    fn initialize(jni, properties: JStrings<'_>, verbose: bool, scratch: jbyteArray) {
        settings::initialize(jni.read_pairs(&properties)?);
        // SAFETY: Java passes a byte[1].
        unsafe { java_array::test_critical_sections(jni, scratch) };
        jni.with(|env| {
            // Tells the jni crate which JVM this is, for `threads`.
            env.get_java_vm()?;
            logger::install(env, verbose)
        })
    }

    fn fail(jni, library: JString<'_>, function: JString<'_>, status: jint) {
        let names = match jni.read(&library)?.as_str() {
            "cuda" => cuda::STATUS_NAMES,
            "nvrtc" => nvrtc::STATUS_NAMES,
            _ => opencl::STATUS_NAMES,
        };
        Err(Error::failed(jni.read(&function)?, names, status).into())
    }
}
