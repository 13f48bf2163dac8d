//! Overloads that only call a checked method.

use std::collections::BTreeSet;

use super::method::{Declared, Method};
use crate::description::Role;
use crate::emit::joined;

/// Leaves out the omissible parameters. If one is a list that the function fills, that is counted, made and returned.
pub fn without_omissible(method: &Method<'_>, taken: &mut BTreeSet<String>) -> String {
    let stays = |it: &Declared<'_>| !it.parameter.rule.omissible;
    // Where an older version has the same short form, that one serves more drivers.
    if !taken.insert(method.erasure(stays)) {
        return String::new();
    }
    let list = method.declared().find(|it| !stays(it) && it.parameter.role == Some(Role::Out));
    let call = |with: &str| {
        let argument = |it: Declared<'_>| match it.parameter.name {
            name if stays(&it) || name == with => name.to_owned(),
            _ => format!("({}) null", it.java),
        };
        format!("{}({})", method.name, joined(method.declared(), argument))
    };
    let (name, declared) = (&method.name, method.declaration(stays));
    let Some(Declared { parameter, java, .. }) = list else {
        let omitted =
            joined(method.declared().filter(|it| !stays(it)), |it| format!("{{@code {}}}", it.parameter.name));
        let (doc, result) =
            (method.tags.doc(&format!("Calls {{@code {name}}} with null for {omitted}.")), method.result_type());
        let keyword = if result == "void" { "" } else { "return " };
        return format!("{doc}\npublic static {result} {name}({declared}) {{\n    {keyword}{};\n}}\n", call(""));
    };
    let list = parameter.name;
    let new = match java.strip_suffix(".Buffer") {
        Some(class) => format!("{class}.create(found)"),
        None => format!("new {}", java.replace("[]", "[found]")),
    };
    format!(
        "{}
public static {java} {name}({declared}) {{
    int found = Math.toIntExact({});
    {java} {list} = {new};
    if (found > 0) {{
        {};
    }}
    return {list};
}}
",
        method
            .tags
            .doc(&format!("Calls {{@code {name}}} for the number of {{@code {list}}}, and again for all of them.")),
        call(""),
        call(list),
    )
}

/// The forms of an info query that return its answer.
pub fn typed_answers(method: &Method<'_>) -> String {
    const FORMS: [(&str, &str, &str); 6] = [
        ("Int", "int", "4 bytes"),
        ("Long", "long", "8 bytes, such as a size or a handle"),
        ("String", "String", "text"),
        ("Ints", "int[]", "any number of 4 bytes"),
        ("Longs", "long[]", "any number of 8 bytes"),
        ("Bytes", "byte[]", "any size"),
    ];
    let Some(answer) = method.declared().find(|it| it.parameter.rule.answer) else { return String::new() };
    let (name, answer, declared) =
        (&method.name, answer.parameter.name, method.declaration(|it| !it.parameter.rule.answer));
    let passed = joined(method.declared(), |it| it.parameter.name.to_owned());
    let mut text = String::new();
    for (suffix, java, what) in FORMS {
        put!(text, "{}", method.tags.doc(&format!("Calls {{@code {name}}} for an answer of {what}.")));
        put!(text, "public static {java} {name}{suffix}({declared}) {{");
        put!(text, "    return InfoQuery.as{suffix}(\"{name}\", {answer} -> {name}({passed}));\n}}");
    }
    text
}
