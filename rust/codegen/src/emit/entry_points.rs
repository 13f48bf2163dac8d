//! A library's module in `ferrule-bridge`: the JNI entry points of its `n` functions, and its callbacks' C functions.

use anyhow::Result;

use super::java::{UPCALLS, older_twin, primitive};
use super::{joined, rust};
use crate::model::{Library, Signature, Type};

pub fn root(modules: &[&String], hash: u64) -> String {
    let mut text: String = modules.iter().map(|module| format!("mod {module};\n")).collect();
    put!(text, "\npub const MODEL_HASH: u64 = {hash:#018x};");
    put!(text, "\npub const STATUSES: &[(&str, ferrule_drivers::Statuses)] = &[");
    modules.iter().for_each(|module| put!(text, "    ({module:?}, ferrule_drivers::{module}::STATUSES),"));
    put!(text, "];\n\npub fn callback(name: &str) -> Option<usize> {{\n    None");
    modules.iter().for_each(|module| put!(text, "        .or({module}::callback(name))"));
    text + "}\n"
}

pub fn module(library: &Library) -> Result<String> {
    let (module, java) = (&library.description.module, &library.description.java);
    let mut text = format!("use std::ffi::*;\n\nuse ferrule_drivers::{module}::*;\nuse jni::sys::*;\n\n");
    put!(text, "use crate::entry::{{bare, vendor_function}};\nuse crate::upcall::upcall;");
    let mut entry = |class: &str, method: &str, parameters: &str, result: &str, body: &str| {
        let (package, method) = (java.package.replace('.', "_"), method.replace('_', "_1"));
        put!(text, "\n#[unsafe(no_mangle)]");
        put!(
            text,
            "unsafe extern \"system\" fn Java_{package}_{class}_{method}(env: *mut JNIEnv, _: jclass{parameters}) -> {result} {{"
        );
        put!(text, "    unsafe {{ {body} }}\n}}");
    };
    for (name, signature) in &library.functions {
        let mut parameters = String::new();
        for parameter in &signature.parameters {
            parameters += &format!(", {}: j{}", parameter.name, primitive(library, &parameter.ty)?);
        }
        let result = match &signature.result {
            Type::Void => "()".to_owned(),
            ty => format!("j{}", primitive(library, ty)?),
        };
        entry(&java.class, &format!("c_{name}"), &parameters, &result, &body(library, name, signature));
        if older_twin(library, name).is_some() {
            entry(
                &java.class,
                &format!("has_{name}"),
                "",
                "jboolean",
                &format!("bare(env, || Ok(load()?.{name}.exists()))"),
            );
        }
    }
    for (name, _) in library.callbacks() {
        entry(UPCALLS, name, "", "jlong", &format!("bare(env, || Ok(on_{name} as *const () as _))"));
    }
    for (name, signature) in library.callbacks() {
        callback(&mut text, name, signature, &library.description.callbacks[name]);
    }
    put!(text, "\npub fn callback(name: &str) -> Option<usize> {{\n    match name {{");
    library.callbacks().for_each(|(name, _)| put!(text, "        {name:?} => Some(on_{name} as *const () as _),"));
    Ok(text + "        _ => None,\n    }\n}\n")
}

fn body(library: &Library, name: &str, signature: &Signature) -> String {
    let Some(platforms) = &library.description.platforms else {
        // The closure's variable must not shadow a C parameter, and some of those are named `function`.
        let call = call(library, name, signature, "c_function");
        return format!(
            "vendor_function(env, load, |table| &table.{name}).map_or_else(Default::default, |c_function| {call})"
        );
    };
    let function = match library.version_of(name) {
        _ if library.extension_of(name).is_some() => format!("{name}.get({})?", anchor(library, signature)),
        Some(version) => {
            format!("load()?.{name}.on_platform({}, ({}, {}))?", anchor(library, signature), version.0, version.1)
        }
        None if platforms.guarded.matches(name) => {
            format!("load()?.{name}.unless_lacking({})?", anchor(library, signature))
        }
        None => format!("load()?.{name}.get()?"),
    };
    let mending = if platforms.mending.matches(name) { "mend_drivers(); " } else { "" };
    format!("bare(env, || {{ {mending}Ok({}) }})", call(library, name, signature, &function))
}

/// `function` is the expression for the C function.
fn call(library: &Library, name: &str, signature: &Signature, function: &str) -> String {
    let returns_struct = library.returning_structs.contains(name);
    let passed = &signature.parameters[..signature.parameters.len() - usize::from(returns_struct)];
    let arguments = joined(passed, |parameter| match library.resolve(&parameter.ty) {
        Type::Callback(_) => format!("std::mem::transmute({})", parameter.name),
        Type::Named(_) => format!("*({} as *const _)", parameter.name),
        _ => format!("{} as _", parameter.name),
    });
    match format!("{function}({arguments})") {
        call if returns_struct => format!("std::ptr::write(result as _, {call})"),
        call if signature.result == Type::Void => call,
        call => call + " as _",
    }
}

/// The handle that tells which platform a call is for, or 0.
fn anchor(library: &Library, signature: &Signature) -> String {
    let is_list = |ty| library.pointee(ty).is_some_and(|(to, constant)| constant && library.handle_of(to).is_some());
    let handle = signature.parameters.iter().find(|parameter| library.handle_of(&parameter.ty).is_some());
    match (handle, signature.parameters.iter().find(|parameter| is_list(&parameter.ty))) {
        (Some(handle), _) => format!("{} as _", handle.name),
        (_, Some(list)) => format!("({} as *const usize).as_ref().map_or(0, |first| *first)", list.name),
        _ => "0".to_owned(),
    }
}

fn callback(text: &mut String, name: &str, signature: &Signature, id: &str) {
    let (parameters, result) = (rust::parameters(&signature.parameters), rust::result(&signature.result));
    let arguments = joined(&signature.parameters, |parameter| format!("{} as _", parameter.name));
    let end = if signature.result == Type::Void { ";" } else { " as _" };
    put!(text, "\nunsafe extern \"system\" fn on_{name}({parameters}) -> {result} {{");
    put!(text, "    upcall({id} as _, &[{arguments}]){end}\n}}");
}
