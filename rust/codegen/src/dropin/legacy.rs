//! The class of cuBLAS's legacy API. Its functions have no handle, take options as letters and scalars as values, and
//! return their result where today's functions return a status.

use anyhow::{Context, Result, bail};

use super::description::{DropIn, Legacy};
use super::parameters;
use crate::description::Role;
use crate::emit::java::{Class, indented, rule_for};
use crate::model::{Library, Type, stem};

pub fn class(library: &Library, dropin: &DropIn, legacy: &Legacy) -> Result<Class> {
    let class = &legacy.class;
    let mut members = format!("private {class}() {{}}\n\n{}", legacy.members);
    for symbol in library.functions.keys().filter(|it| !it.ends_with("_64") && legacy.functions.matches(stem(it))) {
        members += &method(library, dropin, legacy, symbol).with_context(|| symbol.clone())?;
    }
    let doc = "/** The legacy API of cuBLAS. Its routines return no status: ask {@link #cublasGetError}, or turn exceptions on. */";
    Ok((class.clone(), format!("{doc}\npublic class {class} {{\n{}}}\n", indented(&members))))
}

fn method(library: &Library, dropin: &DropIn, legacy: &Legacy, symbol: &str) -> Result<String> {
    let function = stem(symbol);
    let (mut declared, mut passed, mut result) = (Vec::new(), Vec::new(), None);
    for field in &library.functions[symbol].parameters {
        let name = field.c_name();
        let is_scalar = rule_for(library, symbol, field).is_ok_and(|(rule, _)| rule.role == Some(Role::Scalar));
        let scalar = library.pointee(&field.ty).filter(|_| is_scalar);
        if let Some(value) = legacy.implied.get(&format!("{function} {name}")) {
            passed.push(value.clone());
        } else if let Some((to, _)) = scalar.filter(|_| name == "result") {
            result = Some(number(library, to)?);
            passed.push("Pointer.to(result)".to_owned());
        } else if let Some((to, _)) = scalar {
            declared.push(format!("{} {name}", number(library, to)?.0));
            passed.push(format!("Legacy.scalar({name})"));
        } else if let Some(option) = field.ty.name().and_then(option) {
            declared.push(format!("char {name}"));
            passed.push(format!("Legacy.{option}({name})"));
        } else {
            declared.push(format!("{} {name}", parameters::passing(library, dropin, symbol, field)?.0));
            passed.push(name.to_owned());
        }
    }
    let call = format!("Legacy.run(handle -> {}.{function}({}));\n", dropin.class, passed.join(", "));
    let (returned, body) = match result {
        None => ("void", call),
        Some((java, part)) if java == part => (java, format!("{part}[] result = {{0}};\n{call}return result[0];\n")),
        Some((java, part)) => {
            (java, format!("{part}[] result = {{0, 0}};\n{call}return {java}.cuCmplx(result[0], result[1]);\n"))
        }
    };
    let head = format!("public static {returned} {function}({})", declared.join(", "));
    Ok(format!("\n/** Calls <code>{function}</code>. */\n{head} {{\n{}}}\n", indented(&body)))
}

/// Returns the method of `Legacy` that turns a letter into a value of this C type.
fn option(ty: &str) -> Option<&'static str> {
    match ty {
        "cublasOperation_t" => Some("operation"),
        "cublasFillMode_t" => Some("fillMode"),
        "cublasDiagType_t" => Some("diagonal"),
        "cublasSideMode_t" => Some("side"),
        _ => None,
    }
}

/// Returns Java's type for a scalar, and the primitive type of its parts.
fn number(library: &Library, ty: &Type) -> Result<(&'static str, &'static str)> {
    Ok(match library.resolve(ty) {
        Type::Number(number) if !number.float => ("int", "int"),
        Type::Number(number) if number.size == 4 => ("float", "float"),
        Type::Number(_) => ("double", "double"),
        Type::Named(name) if name == "float2" => ("cuComplex", "float"),
        Type::Named(name) if name == "double2" => ("cuDoubleComplex", "double"),
        other => bail!("the legacy API has no scalar of the type {other:?}"),
    })
}
