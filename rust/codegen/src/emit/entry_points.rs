//! The JNI entry points behind a library's `n` functions, in `ferrule-bridge`.

use anyhow::Result;

use super::java::primitive;
use super::joined;
use crate::description::Java;
use crate::model::Library;

pub fn module(library: &Library, java: &Java) -> Result<String> {
    let module = &library.description.module;
    let class = format!("{}.{}", java.package, java.class).replace('.', "_");
    let mut text = format!("use ferrule_drivers::{module};\nuse jni::sys::*;\n\nuse crate::entry::bare;\n");
    for name in &java.functions {
        let function = library.function(name)?;
        let signature = &function.signature;
        let mut parameters = String::new();
        for parameter in &signature.parameters {
            parameters += &format!(", {}: j{}", parameter.name, primitive(library, &parameter.ty)?);
        }
        let arguments = joined(&signature.parameters, |parameter| format!("{} as _", parameter.name));
        put!(
            text,
            r#"
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_{class}_n{mangled}(env: *mut JNIEnv, _: jclass{parameters}) -> j{result} {{
    unsafe {{ bare(env, || Ok({module}::load()?.{name}.get()?({arguments}) as _)) }}
}}"#,
            mangled = name.replace('_', "_1"),
            result = primitive(library, &signature.result)?,
        );
    }
    Ok(text)
}
