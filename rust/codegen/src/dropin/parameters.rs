//! The type that a drop-in has for a parameter of C, and how that gets there.

use anyhow::{Context, Result};

use super::description::{DropIn, Passing};
use super::structs;
use crate::description::{Role, Rule};
use crate::emit::bare;
use crate::emit::java::rule_for;
use crate::emit::java::types::{DEVICE_POINTER, is_primitive, nullable, primitive};
use crate::model::{Field, Library, Type, stem};

struct Parameter<'a> {
    library: &'a Library,
    dropin: &'a DropIn,
    rule: &'a Rule,
    /// Java: the elements or bytes that C reaches.
    length: Option<String>,
}

/// The type, and Java for what C gets unless that has no regular form.
pub fn passing(library: &Library, dropin: &DropIn, symbol: &str, field: &Field) -> Result<(String, Option<String>)> {
    let (name, unruled, plain) = (field.c_name(), Rule::default(), Passing::default());
    let keys = [symbol, stem(symbol)].map(|function| format!("{function} {name}"));
    let keys = [keys[0].as_str(), keys[1].as_str()];
    let own = dropin.parameters.get_any(&keys).unwrap_or(&plain);
    let rule = rule_for(library, symbol, field).map_or(&unruled, |(rule, _)| rule);

    // A count that C also writes is in an array of one.
    let siblings = &library.functions[symbol].parameters;
    let is_slot = |length: &str| siblings.iter().any(|it| it.name == length && library.pointee(&it.ty).is_some());
    let length = own.length.clone().or(rule.length.clone());
    let length =
        length.map(|it| if is_slot(&it) { format!("args.first(\"{it}\", {it})") } else { bare(&it).to_owned() });

    let (java, value) = Parameter { library, dropin, rule, length }.regular(&field.ty, own.java.as_deref())?;
    let java = own.java.clone().or(java).context("nothing says what type it has")?;
    let optional = *dropin.optional.get_any(&keys).unwrap_or(&rule.optional) && !is_primitive(&java);
    let value = value.map(|it| if optional { format!("$ == null ? 0 : {it}") } else { it });
    Ok((nullable(&java, optional), own.pass.clone().or(value).map(|it| it.replace('$', name))))
}

impl Parameter<'_> {
    fn regular(&self, ty: &Type, java: Option<&str>) -> Result<(Option<String>, Option<String>)> {
        let (library, both) = (self.library, |java: &str, value: String| Ok((Some(java.to_owned()), Some(value))));
        if let Some(handle) = library.handle_of(ty) {
            let cast = if primitive(library, ty)? == "int" { "(int) " } else { "" };
            let method = if handle == DEVICE_POINTER { "address" } else { "handle" };
            return both(&self.dropin.class_of(handle), format!("{cast}args.{method}(\"$\", $)"));
        }
        if let Some(class) = structs::class_for(library, self.dropin, ty, java) {
            return both(class, format!("args.struct(\"$\", $, {}, {class}::write)", library.layout(ty)?.size));
        }
        match library.pointee(ty) {
            Some((to, constant)) => self.pointer(to, !constant && self.rule.role != Some(Role::In), java),
            None if library.callback_of(ty).is_some() => Ok((None, None)),
            None if library.description.java.boolean.as_deref() == ty.name() && ty.name().is_some() => {
                both("boolean", "$ ? 1 : 0".to_owned())
            }
            None => both(primitive(library, ty)?, "$".to_owned()),
        }
    }

    fn pointer(&self, to: &Type, written: bool, java: Option<&str>) -> Result<(Option<String>, Option<String>)> {
        let (library, length) = (self.library, self.length.as_deref());
        let both = |java: &str, value: String| Ok((Some(java.to_owned()), Some(value)));
        let (size, count) = (library.layout(to).map_or(1, |it| it.size), length.unwrap_or("1"));
        let bytes = if size == 1 { count.to_owned() } else { format!("Extents.times({count}, {size})") };
        let is_text = |ty: &Type| matches!(ty, Type::Number(number) if number.c == "char");
        let inner = library.pointee(to).map(|(inner, _)| inner);

        match self.rule.role {
            _ if java.is_some_and(|java| java.ends_with("[]")) => {}
            Some(Role::Status) => return both("int[]", "args.errcode($)".to_owned()),
            Some(Role::Scalar) => {
                return both("Pointer", format!("Scalars.pass(args, handle, \"$\", $, {bytes}, {written})"));
            }
            Some(Role::Device) if length.is_none() => return both("Pointer", "args.address(\"$\", $)".to_owned()),
            Some(Role::Device) => return both("Pointer", format!("args.pointer(\"$\", $, {bytes}, {written})")),
            _ => {}
        }
        if let Some(handle) = library.handle_of(to) {
            let class = self.dropin.class_of(handle);
            return match (length, written) {
                (None, true) => both(&class, format!("args.made(\"$\", $, {size})")),
                (None, false) => both(&class, "args.call.value(args.handle(\"$\", $))".to_owned()),
                (Some(_), true) => both(&format!("{class}[]"), format!("args.madeAll(\"$\", $, {count}, {size})")),
                (Some(_), false) => both(&format!("{class}[]"), format!("args.handles(\"$\", $, {count})")),
            };
        }
        if let Some(class) = structs::class_for(library, self.dropin, to, java) {
            let (one, many, method) =
                if written { ("filled", "filledAll", "read") } else { ("struct", "structs", "write") };
            return match length {
                None => both(class, format!("args.{one}(\"$\", $, {size}, {class}::{method})")),
                Some(_) => {
                    both(&format!("{class}[]"), format!("args.{many}(\"$\", $, {count}, {size}, {class}::{method})"))
                }
            };
        }
        match (library.resolve(to), length) {
            (_, None) if inner.is_some_and(is_text) => both("String[]", "args.textOut(\"$\", $)".to_owned()),
            (_, Some(_)) if inner.is_some_and(is_text) => both("String[]", format!("args.texts(\"$\", $, {count})")),
            (_, None) if inner.is_some() && java.is_none() => both("Pointer", "args.made(\"$\", $, 8)".to_owned()),
            (text, None) if is_text(text) && !written => both("String", "args.text(\"$\", $)".to_owned()),
            (text, None) if is_text(text) => Ok((None, None)),
            (Type::Number(_), _) if java != Some("Pointer") => {
                both(&format!("{}[]", primitive(library, to)?), format!("args.numbers(\"$\", $, {count}, {written})"))
            }
            (Type::Void, None) if self.rule.role == Some(Role::Value) => {
                both("Pointer", "args.address(\"$\", $)".to_owned())
            }
            (Type::Void, None) => Ok((Some("Pointer".to_owned()), None)),
            (Type::Named(_), _) => Ok((None, None)),
            _ => both("Pointer", format!("args.pointer(\"$\", $, {bytes}, {written})")),
        }
    }
}
