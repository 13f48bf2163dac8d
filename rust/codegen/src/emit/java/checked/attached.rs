//! The methods of a handle that is attached to a queue. Each calls a checked form, with arrays for its device pointers.

use anyhow::{Context, Result};

use super::method::{Declared, Method};
use crate::description::{Attached, Role};
use crate::emit::java::docs::needs;
use crate::emit::java::indented;
use crate::emit::java::types::{DEVICE_POINTER, Scalar, nullable, struct_class};
use crate::emit::joined;
use crate::model::{Library, Type, stem};

/// Empty for a function that has no such method. Of two that differ in the width of their sizes, the wider has it.
pub fn method(library: &Library, symbol: &str, checked: &Method<'_>) -> Result<String> {
    let Some(attached) = &library.description.attached else { return Ok(String::new()) };
    let has_handle = library.functions[symbol].parameters.first().is_some_and(|it| it.ty.is_named(&attached.handle));
    if !has_handle || attached.omitted.matches(stem(symbol)) || library.functions.contains_key(&format!("{symbol}_64"))
    {
        return Ok(String::new());
    }
    let (mut declared, mut passed, mut body) = (Vec::new(), vec!["handle".to_owned()], String::new());
    let mut notes = Vec::new();
    for it in checked.declared().skip(1) {
        let name = it.parameter.name;
        if it.java == DEVICE_POINTER {
            let extent = extent(library, attached, symbol, &it).context(name.to_owned())?;
            let (java, value) = array(library, symbol, &it, extent.as_deref()).context(name.to_owned())?;
            notes.push(match extent {
                Some(extent) => {
                    needs(name, &extent, if java.starts_with("List") { "elements each" } else { "elements" })
                }
                None => format!("The length of {{@code {name}}} is unchecked."),
            });
            declared.push(format!("{} {name}", nullable(&java, it.optional)));
            put!(body, "{DEVICE_POINTER} {name}_ = {};", or_null(&it, value));
            passed.push(format!("{name}_"));
        } else {
            declared.push(format!("{} {name}", nullable(it.java, it.optional)));
            passed.push(name.to_owned());
        }
    }
    let (class, result) = (&library.description.java.class, checked.result_type());
    let keyword = if result == "void" { "" } else { "return " };
    let start = if checked.returns_scalar() { "startWithResult" } else { "start" };
    put!(body, "work.{start}();\n{keyword}{class}.{}({});", checked.name, joined(passed, |it| it));

    let name = stem(symbol).strip_prefix(&attached.prefix).context("it lacks the prefix")?;
    let name = name[..1].to_lowercase() + &name[1..];
    let body = format!("try (Work work = attachment.begin(\"{name}\")) {{\n{}}}\n", indented(&body));
    let doc = checked.tags.doc(&checked.about(notes));
    Ok(format!("{doc}\npublic {result} {name}({}) {{\n{}}}\n", declared.join(", "), indented(&body)))
}

fn or_null(it: &Declared<'_>, value: String) -> String {
    if it.optional { format!("{} == null ? null : {value}", it.parameter.name) } else { value }
}

fn sibling<'a>(library: &'a Library, symbol: &str, wanted: &[&str]) -> Option<&'a str> {
    library.functions[symbol].parameters.iter().map(|it| it.name.as_str()).find(|it| wanted.contains(it))
}

fn batch<'a>(library: &'a Library, symbol: &str) -> Result<&'a str> {
    sibling(library, symbol, &["batchCount", "batchSize"]).context("the batch has no size")
}

/// Java for the number of elements that the call reaches, or `None` if the description leaves that unchecked.
fn extent(library: &Library, attached: &Attached, symbol: &str, it: &Declared<'_>) -> Result<Option<String>> {
    let (name, rule) = (it.parameter.name, it.parameter.rule);
    let one = match rule.role {
        Some(Role::Scalar) => rule.length.as_deref().unwrap_or("1"),
        _ => attached
            .extents
            .get_listed(&[&format!("{} {name}", stem(symbol))])
            .context("no key of `extents` names this function. Give the array an extent, or \"unchecked\"")?,
    };
    Ok(match (one.replace('$', name), sibling(library, symbol, &[&format!("stride{name}")])) {
        (one, _) if one == "unchecked" => None,
        (one, Some(stride)) => Some(format!("Shapes.strided({one}, {stride}, {})", batch(library, symbol)?)),
        (one, None) => Some(one),
    })
}

/// The type that the caller passes, and the expression for its address.
fn array(library: &Library, symbol: &str, it: &Declared<'_>, extent: Option<&str>) -> Result<(String, String)> {
    let (name, rule, extent) = (it.parameter.name, it.parameter.rule, extent.unwrap_or("0"));
    let outer = library.pointee(it.parameter.ty).context("not a pointer")?;
    let inner = library.pointee(outer.0);
    let (to, constant) = inner.unwrap_or(outer);

    let (java, element) = match struct_class(library, to) {
        _ if *to == Type::Void => {
            let ty = rule.typed.as_ref().context("an array behind void* must be `typed`")?.replace('$', name);
            ("DeviceArray<?>".to_owned(), format!("Numbers.arrayType({ty})"))
        }
        class => {
            let element = class.map_or_else(|| Scalar::of(library, to).map(|it| it.java()), Ok)?;
            (format!("DeviceArray<{element}[]>"), format!("{element}[].class"))
        }
    };
    let arguments = format!("\"{name}\", {name}, {element}, {extent}, {}", !constant);
    Ok(match inner {
        Some(_) => (format!("List<? extends {java}>"), format!("work.table({arguments}, {})", batch(library, symbol)?)),
        None => (java, format!("work.array({arguments})")),
    })
}
