//! The Java classes of the C API.

mod accessors;
mod callbacks;
mod checked;
mod constants;
mod docs;
mod functions;
mod handles;
pub mod members;
mod structs;
pub mod types;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::callbacks::UPCALLS;
pub use self::checked::{older_twin, rule_for};
pub use self::structs::c_names;
pub use self::types::primitive;
use super::JAVA;
use crate::Files;
use crate::model::Library;

/// A class's name, and its text without package and imports.
pub type Class = (String, String);

pub fn package(library: &Library) -> Result<Files> {
    let mut classes = handles::records(library)?;
    classes.extend(constants::classes(library)?);
    classes.extend(callbacks::classes(library)?);
    for (c_name, record) in types::structs(library) {
        classes.push(structs::class(library, c_name, record).with_context(|| c_name.to_owned())?);
    }
    classes.extend(functions::classes(library)?);
    let java = &library.description.java;
    let imports: Vec<_> = java.borrowed.values().chain(&java.imports).map(String::as_str).chain(IMPORTS).collect();

    let mut seen = BTreeSet::new();
    for (name, _) in &classes {
        ensure!(seen.insert(name.to_lowercase()), "two classes would be {name}.java where file names have no case");
    }
    Ok(classes.iter().map(|(name, body)| file(JAVA, &java.package, name, body, &imports)).collect())
}

pub fn model_hash(hash: u64) -> (PathBuf, String) {
    let version = env!("CARGO_PKG_VERSION");
    let body = format!(
        "/** Identifies the model that the generated classes come from. */
public final class Model {{
    /** The compiler copies this into each artifact that uses it, which so knows the version that it was built with. */
    public static final String VERSION = \"{version}\";
    static final long HASH = {hash:#018x}L;

    private Model() {{}}
}}
"
    );
    file(JAVA, "org.ferrule.internal.jni", "Model", &body, &[])
}

/// The classes that generated code names without their package.
const IMPORTS: [&str; 25] = [
    "java.nio.ByteBuffer",
    "java.util.List",
    "java.util.Objects",
    "java.util.function.Consumer",
    "org.ferrule.CommandQueue",
    "org.ferrule.Device",
    "org.ferrule.DeviceArray",
    "org.ferrule.DeviceEvent",
    "org.ferrule.internal.host.HostAccess",
    "org.ferrule.internal.jni.Library",
    "org.ferrule.internal.jni.NativeHost",
    "org.ferrule.internal.interop.ObjectAccess",
    "org.ferrule.internal.call.Bits",
    "org.ferrule.internal.call.Call",
    "org.ferrule.internal.call.Extents",
    "org.ferrule.internal.call.Lengths",
    "org.ferrule.internal.call.Members",
    "org.ferrule.internal.call.Pointer",
    "org.ferrule.internal.call.Scratch",
    "org.ferrule.internal.call.Upcall",
    "org.ferrule.memory.HostBuffer",
    "org.ferrule.memory.MemoryStack",
    "org.ferrule.memory.Struct",
    "org.ferrule.memory.StructBuffer",
    "org.jspecify.annotations.Nullable",
];

/// Takes the classes that the text may name without their package.
pub fn file(root: &str, package: &str, name: &str, body: &str, known: &[&str]) -> (PathBuf, String) {
    let code = body.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    let words: BTreeSet<_> = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_')).collect();
    let mut imports = String::new();
    let is_used =
        |import: &&&str| import.rsplit_once('.').is_some_and(|(home, it)| home != package && words.contains(it));
    for import in known.iter().filter(is_used).collect::<BTreeSet<_>>() {
        put!(imports, "import {import};");
    }
    if !imports.is_empty() {
        imports.push('\n');
    }
    let path = Path::new(root).join("java").join(package.replace('.', "/")).join(format!("{name}.java"));
    (path, format!("package {package};\n\n{imports}{body}"))
}

/// Moves the lines of a class's members, or of a block's statements, one level in.
pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}
