//! The class of a library's functions, each as in C and in its checked forms.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::docs::{Tags, prototype};
use super::types::primitive;
use super::{Class, checked, constants, indented};
use crate::model::{Library, Signature};

/// The second, if there is one, is `description.attached`.
pub fn classes(library: &Library) -> Result<Vec<Class>> {
    let (class, title) = (&library.description.java.class, &library.description.title);
    let mut members = format!("private {class}() {{}}\n{}", constants::loose(library)?);
    let (mut overloads, mut attached, mut problems) = (BTreeSet::new(), String::new(), String::new());
    for (name, signature) in &library.functions {
        members += &raw(library, name, signature).with_context(|| name.clone())?;
        match checked::methods(library, name, &mut overloads, &mut attached) {
            Ok(methods) => members += &methods,
            Err(problem) => problems += &format!("\n{name}: {problem:#}"),
        }
    }
    ensure!(problems.is_empty(), "these functions have no checked form:{problems}");
    let text = format!(
        "/**
 * The functions of {title} under their C names.
 *
 * <p>A name that starts with {{@code n}} is the C function itself: primitives in, its result out, and no checks. The
 * plain name takes typed handles, arrays, strings and buffers, derives or checks each length, and throws
 * {{@link org.ferrule.error.DriverException}}. Both throw {{@link org.ferrule.error.UnavailableException}} if the
 * library or the function is missing.
 */
public final class {class} {{
{}}}
",
        indented(&members)
    );
    let attached = library.description.attached.iter().map(|it| {
        let about: String = it.about.lines().map(|line| format!("{}\n", format!(" * {line}").trim_end())).collect();
        let (class, members) = (&it.class, indented(&(it.members.clone() + &attached)));
        (
            class.clone(),
            format!("/**\n{about} */\npublic final class {class} implements AutoCloseable {{\n{members}}}\n"),
        )
    });
    Ok([(class.clone(), text)].into_iter().chain(attached).collect())
}

fn raw(library: &Library, name: &str, signature: &Signature) -> Result<String> {
    let mut about = format!("{}, unchecked.", prototype(signature, name));
    let (mut declared, mut passed) = (Vec::new(), Vec::new());
    for field in &signature.parameters {
        declared.push(format!("{} {}", primitive(library, &field.ty)?, field.c_name()));
        passed.push(field.c_name());
        if library.record_of(&field.ty).is_some() {
            about += &format!(" Pass the address of {{@code {}}}.", field.c_name());
        }
    }
    let (doc, result) = (Tags::of(library, name, name)?.doc(&about), primitive(library, &signature.result)?);
    let (declared, passed, give) =
        (declared.join(", "), passed.join(", "), if result == "void" { "" } else { "return " });
    // Loading in a static initialiser would turn a failure into an Error, and leave the class unusable. Once the JIT has
    // compiled the method, the check is gone.
    Ok(format!(
        "{doc}\npublic static {result} n{name}({declared}) {{\n    Library.load();\n    {give}c_{name}({passed});\n}}\n\n\
         private static native {result} c_{name}({declared});\n"
    ))
}
