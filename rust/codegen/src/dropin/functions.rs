//! The class of the functions.

use anyhow::{Context, Result, ensure};

use super::description::DropIn;
use super::{constants, parameters};
use crate::description::Pattern;
use crate::emit::java::{Class, indented};
use crate::emit::joined;
use crate::model::{Library, Type, stem};

#[derive(Clone)]
struct Method {
    result: String,
    name: String,
    /// The type and the name of each.
    parameters: Vec<(String, String)>,
    /// Java for the result, or for the status.
    value: String,
}

pub fn class(library: &Library, dropin: &DropIn) -> Result<Class> {
    let class = &dropin.class;
    let mut members = format!("{}\nprivate {class}() {{}}\n{}", dropin.members, constants::loose(library, dropin)?);
    let (mut methods, mut problems) = (Vec::new(), String::new());
    let mut wanted: Vec<Pattern> = Vec::new();
    for word in &dropin.functions.0 {
        wanted.push(word.clone().try_into()?);
    }
    for symbol in library.functions.keys() {
        let name = if symbol.ends_with("_64") { symbol } else { stem(symbol) };
        let is_wanted = wanted.iter().any(|it| it.matches(name)) && !dropin.absent.matches(name);
        if is_wanted && !methods.iter().any(|it: &Method| it.name == name) {
            match regular(library, dropin, symbol, name) {
                Ok(method) => methods.push(method),
                Err(problem) => problems += &format!("\n{name}: {problem:#}"),
            }
        }
    }
    ensure!(problems.is_empty(), "these functions cannot be passed on:{problems}");
    for (key, value) in &dropin.written {
        if key.contains('(') {
            methods.push(declared(key, value).with_context(|| key.clone())?);
        } else {
            ensure!(methods.iter().any(|it| it.name == *key), "{key} is written, but is not among the functions");
        }
    }
    let twins = methods.iter().filter(|it| dropin.twins.matches(&it.name));
    methods.extend(twins.map(|it| Method { name: format!("{}_new", it.name), ..it.clone() }).collect::<Vec<_>>());
    methods.sort_by(|left, right| left.name.cmp(&right.name));
    members.extend(methods.iter().map(|method| method.text(dropin)));
    let doc = format!(
        "/** The functions of {}. Each returns its status, unless exceptions are on. */",
        library.description.title
    );
    Ok((class.clone(), format!("{doc}\npublic class {class} {{\n{}}}\n", indented(&members))))
}

fn regular(library: &Library, dropin: &DropIn, symbol: &str, name: &str) -> Result<Method> {
    let (signature, written) = (&library.functions[symbol], dropin.written.get(name));
    let (mut declared, mut passed) = (Vec::new(), Vec::new());
    for field in &signature.parameters {
        let (java, value) = parameters::passing(library, dropin, symbol, field).context(field.name.clone())?;
        declared.push((java, field.c_name().to_owned()));
        passed.push(value.or(written.cloned()).with_context(|| format!("nothing says how {} is passed", field.name))?);
    }
    // JOCL's class has the same name as Ferrule's.
    let java = &library.description.java;
    let target =
        if java.class == dropin.class { format!("{}.{}", java.package, java.class) } else { java.class.clone() };
    let call =
        written.cloned().unwrap_or_else(|| format!("{target}.n{symbol}(\n        {})", passed.join(",\n        ")));
    let (result, value) = match (&signature.result, library.handle_of(&signature.result)) {
        (status, _) if library.is_status(status) => ("int".to_owned(), call),
        (_, Some(handle)) => (format!("@Nullable {handle}"), format!("args.created(new {handle}(), {call})")),
        (Type::Void, _) => ("void".to_owned(), call),
        (Type::Pointer { .. }, _) => ("String".to_owned(), format!("Frame.textAt({call})")),
        _ => ("long".to_owned(), call),
    };
    Ok(Method { result, name: name.to_owned(), parameters: declared, value })
}

fn declared(declaration: &str, value: &str) -> Result<Method> {
    let split = |text: &str| text.rsplit_once(' ').map(|(java, name)| (java.to_owned(), name.to_owned()));
    let (head, list) = declaration.trim_end_matches(')').split_once('(').context("no parameters")?;
    let (result, name) = split(head).context("no result")?;
    Ok(Method { result, name, parameters: list.split(", ").filter_map(split).collect(), value: value.to_owned() })
}

impl Method {
    fn text(&self, dropin: &DropIn) -> String {
        let Self { result, name, parameters, value } = self;
        let passed: String = parameters.iter().map(|(_, name)| format!(", {name}")).collect();
        let value = value.replace(".@", &format!(".{name}(args{passed})"));
        let mut body = dropin.before.get(stem(name)).map(|before| format!("{before}\n")).unwrap_or_default();
        match result.as_str() {
            "int" => put!(body, "return args.status({value});"),
            "void" => put!(body, "{value};"),
            _ => put!(body, "return {value};"),
        }
        let resource =
            if body.contains("args") { format!("(Args args = new Args(API, \"{name}\")) ") } else { String::new() };
        let body = format!(
            "try {resource}{{\n{}}} catch (UnavailableException e) {{\n    throw API.missing(e);\n}}\n",
            indented(&body)
        );
        let declared = joined(parameters, |(java, name)| format!("{java} {name}"));
        format!(
            "\n/** Calls <code>{name}</code>. */\npublic static {result} {name}({declared}) {{\n{}}}\n",
            indented(&body)
        )
    }
}
