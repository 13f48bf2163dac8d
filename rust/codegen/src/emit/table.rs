//! A library's module in `ferrule-drivers`: types, constants, layout assertions and the function table.

use anyhow::{Context, Result, ensure};

use super::rust::{parameters, result, spell};
use crate::model::{Constant, Library, Record, Signature, Type};

pub fn module(library: &Library) -> Result<String> {
    let mut text = String::from("use std::ffi::*;\n\n");
    for (name, target) in &library.aliases {
        put!(text, "pub type {name} = {};", spell(target));
    }
    text.push('\n');
    for constant in &library.constants {
        put!(text, "pub const {}: {} = {};", constant.name, spell(&constant.ty), literal(library, constant));
    }
    for (name, record) in &library.records {
        declare(&mut text, name, record);
        assert_layout(&mut text, library, name, record)?;
    }
    statuses(&mut text, library)?;
    functions(&mut text, library);
    extensions(&mut text, library);
    before(&mut text, library)?;
    Ok(text)
}

/// A macro may cast a number to a pointer, or a negative one to an unsigned type.
fn literal(library: &Library, constant: &Constant) -> String {
    match library.resolve(&constant.ty) {
        Type::Number(number) if constant.value >= 0 || number.rust.starts_with('i') => constant.value.to_string(),
        _ => format!("{}isize as _", constant.value),
    }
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
    if record.current && !library.description.source.unexported.matches(name) {
        types += &format!(", {}::{name}", library.description.source.types);
    }
    let offsets =
        super::joined(record.fields.iter().zip(&layout.offsets), |(field, at)| format!("{}: {at}", field.name));
    // Windows has a shorter `long`. The structs that have one use it only as padding at their end, which is then shorter.
    if record.fields.iter().any(|field| spell(&field.ty).split(['[', ';']).any(|ty| ty == "c_long")) {
        put!(text, "#[cfg(not(windows))]");
    }
    put!(text, "assert_layout!([{types}], {}, {}, {{ {offsets} }});", layout.size, layout.align);
    Ok(())
}

fn statuses(text: &mut String, library: &Library) -> Result<()> {
    let (codes, explanations) = (library.constants_of(&library.description.status), &library.description.explanations);
    for name in explanations.keys() {
        ensure!(codes.iter().any(|code| code.name == *name), "{name} is explained, but is no status code");
    }
    put!(text, "\npub const STATUSES: crate::Statuses = &[");
    for Constant { name, value, .. } in codes {
        put!(text, "    ({value}, {name:?}, {:?}),", explanations.get(name).map_or("", String::as_str));
    }
    put!(text, "];");
    Ok(())
}

/// How a function reports failure, which is also its section in `function_table!`.
fn convention(library: &Library, signature: &Signature) -> &'static str {
    if library.is_status(&signature.result) {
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
    put!(text, "\nfunction_table! {{");
    for section in ["returning_status", "writing_status", "without_status"] {
        put!(text, "    {section} {{");
        for (name, signature) in library.functions.iter().filter(|(name, _)| library.extension_of(name).is_none()) {
            if convention(library, signature) == section {
                let written = signature.parameters.last().filter(|_| library.returning_structs.contains(name));
                let made = written.and_then(|last| library.pointee(&last.ty)).map_or(&signature.result, |(to, _)| to);
                let passed = signature.parameters.len() - usize::from(section == "writing_status" || written.is_some());
                let (parameters, result) = (parameters(&signature.parameters[..passed]), result(made));
                put!(text, "        fn {name}({parameters}) -> {result}, {:?};", library.since(name));
            }
        }
        put!(text, "    }}");
    }
    put!(text, "}}");
}

fn extensions(text: &mut String, library: &Library) {
    let Some(platforms) = &library.description.platforms else { return };
    for (name, signature) in &library.functions {
        let Some(extension) = library.extension_of(name) else { continue };
        let (parameters, result) = (parameters(&signature.parameters), result(&signature.result));
        let revision = platforms.revisions.get(name).unwrap_or(&[0; 3]);
        put!(text, "\npub static {name}: crate::Extension<unsafe extern \"system\" fn({parameters}) -> {result}> =");
        put!(text, "    crate::Extension::new(c{name:?}, {extension:?}, {revision:?});");
    }
}

fn before(text: &mut String, library: &Library) -> Result<()> {
    let Some(before) = &library.description.before else { return Ok(()) };
    put!(text, "\npub const EARLIER_SYMBOLS: &[(&str, &str)] = &[");
    before.symbols.iter().for_each(|(name, symbol)| put!(text, "    ({name:?}, {symbol:?}),"));
    put!(text, "];");
    for name in &before.structs {
        let earlier = library.earlier_records.get(name).with_context(|| format!("there was no {name}"))?;
        let (now, then) = (library.record_layout(&library.records[name])?, library.record_layout(earlier)?);
        put!(text, "\npub const EARLIER_{name}: crate::Moves = crate::Moves {{ size: {}, members: &[", then.size);
        for (field, to) in library.records[name].fields.iter().zip(now.offsets) {
            if let Some(index) = earlier.fields.iter().position(|it| it == field) {
                let (from, size) = (then.offsets[index], library.layout(&field.ty)?.size);
                put!(text, "    ({from}, {to}, {size}), // {}", field.name);
            }
        }
        put!(text, "] }};");
    }
    Ok(())
}
