//! The regular part of the drop-ins for JOCL and JCuda: a package from each description, over a library's `n` forms.

mod constants;
mod description;
mod functions;
mod legacy;
mod parameters;
mod structs;

use anyhow::{Context, Result, ensure};

use self::description::DropIn;
use crate::Files;
use crate::emit::NOTICE;
use crate::emit::java::{Class, file, indented};
use crate::model::Library;

pub const JOCL: &str = "java/jocl/src/generated";
pub const JCUDA: &str = "java/jcuda/src/generated";

const IMPORTS: [&str; 9] = [
    "java.nio.ByteBuffer",
    "java.util.Arrays",
    "org.ferrule.error.UnavailableException",
    "org.ferrule.internal.jni.Model",
    "org.ferrule.internal.call.Extents",
    "org.ferrule.internal.dropin.Api",
    "org.ferrule.internal.dropin.Frame",
    "org.ferrule.internal.dropin.Names",
    "org.jspecify.annotations.Nullable",
];

pub fn package(description: &str, libraries: &[Library]) -> Result<Files> {
    let dropin: DropIn = toml::from_str(description)?;
    let library = libraries.iter().find(|it| it.description.module == dropin.library).context("no such library")?;
    let mut classes: Vec<_> = dropin.handles.classes.0.iter().map(|name| handle(&dropin, name)).collect();
    classes.extend(constants::classes(library, &dropin)?);
    for (name, about) in &dropin.structs {
        classes.push(structs::class(library, &dropin, name, about).with_context(|| name.clone())?);
    }
    if !dropin.class.is_empty() {
        classes.push(functions::class(library, &dropin)?);
    }
    if let Some(legacy) = &dropin.legacy {
        classes.push(legacy::class(library, &dropin, legacy)?);
    }
    ensure!(dropin.unused().is_empty(), "these entries match nothing: {:#?}", dropin.unused());

    let root = if library.description.platforms.is_some() { JOCL } else { JCUDA };
    let imports: Vec<_> = dropin.imports.iter().map(String::as_str).chain(IMPORTS).collect();
    let files = classes.iter().map(|(name, body)| file(root, &dropin.package, name, body, &imports));
    Ok(files.map(|(path, text)| (path, NOTICE.to_owned() + &text)).collect())
}

fn handle(dropin: &DropIn, name: &str) -> Class {
    let mut members = format!("/** Makes an empty one, for a function to fill. */\npublic {name}() {{}}\n");
    if let Some(twin) = dropin.handles.twins.get(name) {
        put!(members, "\n/** Stands for the same object as a handle of the other API. */");
        put!(members, "public {name}({twin} other) {{\n    super(other);\n}}");
    }
    put!(members, "\n@Override\npublic String toString() {{");
    put!(
        members,
        "    return \"{name}{}\" + Long.toHexString(getNativePointer()) + \"]\";\n}}",
        dropin.handles.opening
    );
    let doc = "/** A handle. As in C, whoever made it releases it. */";
    (name.to_owned(), format!("{doc}\npublic class {name} extends NativePointerObject {{\n{}}}\n", indented(&members)))
}
