//! Constants, which are all inlined, and the methods that name them.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::description::DropIn;
use crate::description::{Pattern, Words};
use crate::emit::java::types::typedef_of;
use crate::emit::java::{Class, indented};
use crate::emit::joined;
use crate::model::Library;

struct Constant {
    name: String,
    /// The names of its type in C.
    types: Vec<String>,
    literal: String,
}

pub fn classes(library: &Library, dropin: &DropIn) -> Result<Vec<Class>> {
    let mut classes = Vec::new();
    for_each_set(&dropin.constants.classes, &dropin.constants.sets, |name, set| {
        let constants = gather(library, dropin, name, set);
        ensure!(!constants.is_empty(), "{name} has no constants");
        let namer = namer(dropin, "stringFor", name, &constants.iter().collect::<Vec<_>>());
        let members = indented(&format!("{}\nprivate {name}() {{}}\n{namer}", fields(&constants).trim_start()));
        classes.push((
            name.to_owned(),
            format!("/** The constants of {{@code {name}}}. */\npublic class {name} {{\n{members}}}\n"),
        ));
        Ok(())
    })?;
    Ok(classes)
}

/// The members for the functions' class.
pub fn loose(library: &Library, dropin: &DropIn) -> Result<String> {
    let constants = gather(library, dropin, &dropin.class, &dropin.constants.loose);
    let mut text = fields(&constants);
    for_each_set(&dropin.constants.named, &dropin.constants.named_sets, |name, set| {
        let named: Vec<_> = constants.iter().filter(|it| it.is_in(set)).collect();
        ensure!(!named.is_empty(), "{name} has no constants");
        text += &namer(dropin, &format!("stringFor_{name}"), name, &named);
        Ok(())
    })?;
    Ok(text)
}

fn for_each_set(
    plain: &Words,
    others: &IndexMap<String, Pattern>,
    mut each: impl FnMut(&str, &Pattern) -> Result<()>,
) -> Result<()> {
    plain.0.iter().try_for_each(|name| each(name, &name.clone().try_into()?))?;
    others.iter().try_for_each(|(name, set)| each(name, set))
}

impl Constant {
    fn is_in(&self, set: &Pattern) -> bool {
        set.matches(&self.name) || self.types.iter().any(|name| set.matches(name))
    }

    fn java(&self) -> &'static str {
        match self.literal.as_str() {
            "true" | "false" => "boolean",
            long if long.ends_with('L') => "long",
            float if float.ends_with('f') => "float",
            double if double.contains('.') => "double",
            _ => "int",
        }
    }
}

fn gather(library: &Library, dropin: &DropIn, class: &str, set: &Pattern) -> Vec<Constant> {
    let about = &dropin.constants;
    let mut constants = Vec::new();
    for it in library.constants.iter().filter(|it| library.handle_of(&it.ty).is_none()) {
        let tag = it.ty.name().unwrap_or_default();
        let types = [tag, tag.trim_end_matches("_t"), typedef_of(library, tag).unwrap_or_default()].map(str::to_owned);
        let literal =
            if about.longs.matches(&it.name) { format!("{}L", it.value as i64) } else { (it.value as i32).to_string() };
        let constant = Constant { name: it.name.clone(), types: types.into(), literal };
        if constant.is_in(set) && (library.extension_of(&it.name).is_none() || about.extended.matches(&it.name)) {
            constants.push(constant);
        }
    }
    for (name, literal) in about.values.get(class).into_iter().flatten() {
        match constants.iter_mut().find(|it| it.name == *name) {
            Some(constant) => constant.literal.clone_from(literal),
            None => constants.push(Constant { name: name.clone(), types: Vec::new(), literal: literal.clone() }),
        }
    }
    constants
}

fn fields(constants: &[Constant]) -> String {
    let field = |it @ Constant { name, literal, .. }: &Constant| {
        format!("\n/** As in C. */\npublic static final {} {name} = {literal};\n", it.java())
    };
    constants.iter().map(field).collect()
}

fn namer(dropin: &DropIn, method: &str, set: &str, constants: &[&Constant]) -> String {
    // Where two names have one value, the later is an alias.
    let mut values = BTreeSet::new();
    let named: Vec<_> = constants.iter().filter(|it| values.insert(&it.literal)).map(|it| &it.name).collect();
    let ty = constants[0].java();
    if dropin.constants.flags.matches(set) {
        let (flags, names) = (joined(&named, ToString::to_string), joined(&named, |it| format!("{it:?}")));
        return format!(
            "\n/** Returns the names of the flags in a value, each followed by a space. */
public static String {method}({ty} value) {{\n    return Names.ofFlags(value, new long[] {{{flags}}}, {names});\n}}\n"
        );
    }
    let cases: String = named.iter().map(|it| format!("        case {it} -> \"{it}\";\n")).collect();
    let label = set.replace("errorCode", "error code");
    format!(
        "\n/** Returns the name of the constant with this value, or {{@code INVALID {label}: value}}. */
public static String {method}({ty} value) {{
    return switch (value) {{\n{cases}        default -> \"INVALID {label}: \" + value;\n    }};\n}}\n"
    )
}
