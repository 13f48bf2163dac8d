//! A class for each C enum or group of constants.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::docs::Tags;
use super::types::{Scalar, class_name, is_own, primitive, typedef_of};
use super::{Class, indented};
use crate::emit::joined;
use crate::model::{Constant, Library};

pub fn classes(library: &Library) -> Result<Vec<Class>> {
    let mut groups: IndexMap<&str, Vec<&Constant>> = IndexMap::new();
    for constant in &library.constants {
        if let Some(group) = group_of(library, constant).filter(|group| is_own(library, group)) {
            groups.entry(group).or_default().push(constant);
        }
    }
    groups.iter().map(|(group, constants)| class(library, group, constants).context(group.to_string())).collect()
}

/// The fields for the constants that belong to no group: macros with a plain number or a handle.
pub fn loose(library: &Library) -> Result<String> {
    let constants = library.constants.iter().filter(|constant| group_of(library, constant).is_none());
    constants.map(|constant| field(library, constant)).collect()
}

fn group_of<'a>(library: &'a Library, constant: &'a Constant) -> Option<&'a str> {
    typedef_of(library, constant.ty.name().filter(|_| library.handle_of(&constant.ty).is_none())?)
}

fn class(library: &Library, c_name: &str, constants: &[&Constant]) -> Result<Class> {
    let (name, ty) = (class_name(library, c_name), &constants[0].ty);
    let mut members = constants.iter().map(|constant| field(library, constant)).collect::<Result<String>>()?;
    put!(members, "\nprivate {name}() {{}}\n");

    // Where two names have one value, the later is an alias.
    let mut values = BTreeSet::new();
    let named = constants.iter().filter(|constant| values.insert(constant.value)).map(|constant| &constant.name);
    let signature = format!("public static String stringFor({} value) {{", primitive(library, ty)?);
    if library.names_of(ty).chain([c_name]).any(|name| library.description.java.flags.matches(name)) {
        let named: Vec<_> = named.collect();
        put!(members, "/** Returns the names of the flags in a value, as {{@code A | B}}. */\n{signature}");
        put!(members, "    long[] flags = {{{}}};", joined(&named, ToString::to_string));
        put!(members, "    return Bits.names(\"{name}\", value, flags, {});", joined(&named, |it| format!("{it:?}")));
    } else {
        put!(members, "/** Returns the name of the constant with this value, or {{@code INVALID {name}: value}}. */");
        put!(members, "{signature}");
        named.for_each(|it| put!(members, "    if (value == {it}) {{\n        return \"{it}\";\n    }}"));
        put!(members, "    return \"INVALID {name}: \" + value;");
    }
    let doc =
        Tags::of(library, c_name, ty.name().unwrap_or(c_name))?.doc(&format!("The constants of {{@code {c_name}}}."));
    let text = format!("{}\npublic final class {name} {{{}}}\n", doc.trim_start(), indented(&(members + "}\n")));
    Ok((name, text))
}

fn field(library: &Library, Constant { name, ty, value }: &Constant) -> Result<String> {
    let scalar = Scalar::of(library, ty)?;
    let literal = if scalar.size == 8 { format!("{}L", *value as i64) } else { (*value as i32).to_string() };
    let (java, literal, tags) = (scalar.java(), scalar.wrap(&literal, false), Tags::of(library, name, name)?);
    Ok(if library.description.java.varying.matches(name) {
        let doc =
            tags.doc(&format!("{{@code {name}}} changes between versions, so it is set where javac cannot inline it."));
        format!("{doc}\npublic static final {java} {name};\n\nstatic {{\n    {name} = {literal};\n}}\n")
    } else {
        let doc = tags.doc(&format!("{{@code {name} = {value}}}."));
        format!("{doc}\npublic static final {java} {name} = {literal};\n")
    })
}
