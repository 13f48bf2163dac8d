//! A library's module in `ferrule-drivers`: types, constants, layout assertions and the function table.

use anyhow::Result;

use super::rust::{parameters, result, spell};
use crate::model::{Library, Record, Signature, Type};

pub fn module(library: &Library) -> Result<String> {
    let mut text = String::from("use std::ffi::*;\n\n");
    for (name, target) in &library.aliases {
        put!(text, "pub type {name} = {};", spell(target));
    }
    text.push('\n');
    for constant in &library.constants {
        put!(text, "pub const {}: {} = {};", constant.name, spell(&constant.ty), constant.value);
    }
    for (name, record) in &library.records {
        declare(&mut text, name, record);
        assert_layout(&mut text, library, name, record)?;
    }
    status_names(&mut text, library);
    functions(&mut text, library);
    Ok(text)
}

fn declare(text: &mut String, name: &str, record: &Record) {
    let align = if record.min_align > 1 { format!(", align({})", record.min_align) } else { String::new() };
    put!(text, "\n#[repr(C{align})]\n#[derive(Clone, Copy)]");
    put!(text, "pub {} {name} {{", if record.union { "union" } else { "struct" });
    for field in &record.fields {
        put!(text, "    pub {}: {},", field.name, spell(&field.ty));
    }
    put!(text, "}}");
}

/// Has the compiler compare the numbers that Java gets with our Rust type, and with the source crate's.
fn assert_layout(text: &mut String, library: &Library, name: &str, record: &Record) -> Result<()> {
    let layout = library.record_layout(record)?;
    if layout.size == 0 {
        return Ok(());
    }
    let mut types = name.to_owned();
    if let Some(exported) = exported_name(library, name).filter(|_| record.current) {
        types += &format!(", {}::{exported}", library.description.source.types);
    }
    let offsets =
        super::joined(record.fields.iter().zip(&layout.offsets), |(field, at)| format!("{}: {at}", field.name));
    put!(text, "assert_layout!([{types}], {}, {}, {{ {offsets} }});", layout.size, layout.align);
    Ok(())
}

/// A tag with a leading underscore is exported only through its typedef, if it has one.
fn exported_name<'a>(library: &'a Library, name: &'a str) -> Option<&'a str> {
    let typedef = || library.aliases.iter().find(|(_, target)| target.is_named(name)).map(|(alias, _)| alias.as_str());
    let exported = if name.starts_with('_') { typedef()? } else { name };
    (!library.description.unexported.iter().any(|hidden| hidden == exported)).then_some(exported)
}

fn status_names(text: &mut String, library: &Library) {
    put!(text, "\n/// The status codes with their names.\npub const STATUS_NAMES: &[(i32, &str)] = &[");
    for constant in library.constants_of(&library.description.status) {
        put!(text, "    ({}, {:?}),", constant.value, constant.name);
    }
    put!(text, "];");
}

/// How a function reports failure, which is also its section in `function_table!`.
fn convention(library: &Library, signature: &Signature) -> &'static str {
    if signature.result.is_named(&library.description.status) {
        "returning_status"
    } else if signature.parameters.last().is_some_and(|last| last.name == "errcode_ret")
        && signature.result != Type::Void
    {
        "writing_status"
    } else {
        "without_status"
    }
}

fn functions(text: &mut String, library: &Library) {
    let description = &library.description;
    put!(text, "\nfunction_table! {{");
    for section in ["returning_status", "writing_status", "without_status"] {
        put!(text, "    {section} {{");
        for (name, function) in &library.functions {
            let signature = &function.signature;
            if convention(library, signature) == section {
                let passed = signature.parameters.len() - usize::from(section == "writing_status");
                let (parameters, result) = (parameters(&signature.parameters[..passed]), result(&signature.result));
                put!(
                    text,
                    "        fn {name}({parameters}) -> {result}, \"{} {}\";",
                    description.title,
                    function.since
                );
            }
        }
        put!(text, "    }}");
    }
    put!(text, "}}");
}
