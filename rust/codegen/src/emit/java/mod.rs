//! The Java classes of the C API.

mod constants;
mod functions;
mod members;
mod structs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::JAVA;
use crate::Files;
use crate::description::Java;
use crate::model::{Library, Type};

pub fn package(library: &Library, java: &Java) -> Result<Files> {
    let mut classes = Vec::new();
    for (c_name, name) in &java.handles {
        classes.push((name, handle(c_name, name)));
    }
    for (c_name, name) in &java.constants {
        classes.push((name, constants::class(library, c_name, name)?));
    }
    for name in &java.structs {
        classes.push((name, structs::class(library, java, name).with_context(|| name.clone())?));
    }
    if !java.functions.is_empty() {
        classes.push((&java.class, functions::class(library, java)?));
    }
    Ok(classes.iter().map(|(name, body)| file(&java.package, name, body)).collect())
}

pub fn model_hash(hash: u64) -> (PathBuf, String) {
    let version = env!("CARGO_PKG_VERSION");
    let body = format!(
        "/** Identifies the model that the generated classes come from. */
final class Model {{
    static final String VERSION = \"{version}\";
    static final long HASH = {hash:#018x}L;

    private Model() {{}}
}}
"
    );
    file("org.ferrule.internal", "Model", &body)
}

/// The Java primitive that holds a C number or pointer.
pub fn primitive(library: &Library, ty: &Type) -> Result<&'static str> {
    Ok(match library.resolve(ty) {
        Type::Number(number) => match (number.float, number.size) {
            (true, 4) => "float",
            (true, _) => "double",
            (false, 1) => "byte",
            (false, 2) => "short",
            (false, 4) => "int",
            (false, _) => "long",
        },
        Type::Pointer { .. } | Type::Callback(_) => "long",
        other => bail!("no Java primitive holds {other:?}"),
    })
}

/// The classes that generated code names without their package.
const IMPORTS: [&str; 11] = [
    "java.nio.ByteBuffer",
    "java.util.Objects",
    "java.util.function.Consumer",
    "org.ferrule.internal.HostAccess",
    "org.ferrule.internal.Library",
    "org.ferrule.internal.NativeHost",
    "org.ferrule.memory.HostBuffer",
    "org.ferrule.memory.MemoryStack",
    "org.ferrule.memory.Struct",
    "org.ferrule.memory.StructBuffer",
    "org.jspecify.annotations.Nullable",
];

fn file(package: &str, name: &str, body: &str) -> (PathBuf, String) {
    let words: Vec<_> = body.split(|letter: char| !letter.is_alphanumeric()).collect();
    let mut imports = String::new();
    for import in IMPORTS.iter().filter(|import| import.rsplit('.').next().is_some_and(|name| words.contains(&name))) {
        put!(imports, "import {import};");
    }
    if !imports.is_empty() {
        imports.push('\n');
    }
    let path = Path::new(JAVA).join("java").join(package.replace('.', "/")).join(format!("{name}.java"));
    (path, format!("package {package};\n\n{imports}{body}"))
}

fn handle(c_name: &str, name: &str) -> String {
    format!(
        r#"/**
 * A {{@code {c_name}}}. As in C, the caller releases it.
 *
 * @param address the handle's value in C
 */
public record {name}(long address) {{
    @Override
    public String toString() {{
        return "{c_name}[0x" + Long.toHexString(address) + "]";
    }}
}}
"#
    )
}

/// `float` becomes `Float`, as in `getFloat`.
fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

fn c_type(ty: &Type) -> String {
    match ty {
        Type::Void => "void".to_owned(),
        Type::Number(number) => number.c.to_owned(),
        Type::Named(name) => name.clone(),
        Type::Pointer { to, constant } => format!("{}{}*", if *constant { "const " } else { "" }, c_type(to)),
        Type::Array(element, length) => format!("{}[{length}]", c_type(element)),
        Type::Callback(signature) => {
            let parameters = super::joined(&signature.parameters, |parameter| c_type(&parameter.ty));
            format!("{} (*)({parameters})", c_type(&signature.result))
        }
    }
}
