//! A functional interface for each callback, and the class that turns C's arguments into its own.

use anyhow::{Context, Result};

use super::checked::rule_for;
use super::docs::{Tags, prototype};
use super::types::{Scalar, class_name, nullable, primitive, struct_class};
use super::{Class, indented};
use crate::description::{Role, Rule};
use crate::model::{Field, Library, Signature, Type};

pub const UPCALLS: &str = "Upcalls";

pub fn classes(library: &Library) -> Result<Vec<Class>> {
    let (mut classes, mut upcalls) = (Vec::new(), format!("private {UPCALLS}() {{}}\n"));
    for (c_name, signature) in library.callbacks() {
        classes.push(callback(library, c_name, signature, &mut upcalls).with_context(|| c_name.to_owned())?);
    }
    let doc = "/** For each callback, the address of its C function, and what that calls in Java. */";
    if !classes.is_empty() {
        classes.push((UPCALLS.to_owned(), format!("{doc}\nfinal class {UPCALLS} {{\n{}}}\n", indented(&upcalls))));
    }
    Ok(classes)
}

fn callback(library: &Library, c_name: &str, signature: &Signature, upcalls: &mut String) -> Result<Class> {
    let name = class_name(library, c_name);
    let (mut declared, mut passed, mut body) = (Vec::new(), Vec::new(), String::new());
    for (index, field) in signature.parameters.iter().enumerate() {
        let (rule, raw, id) = (rule_for(library, c_name, field)?.0, primitive(library, &field.ty)?, field.c_name());
        let needed =
            |other: &Field| rule_for(library, c_name, other).is_ok_and(|(it, _)| it.length.as_deref() == Some(id));
        let (argument, is_length) = (argument(library, field, rule)?, signature.parameters.iter().any(needed));
        if argument.is_some() {
            put!(
                body,
                "{raw} {id} = {}frame.get({index});",
                if raw == "long" { String::new() } else { format!("({raw}) ") }
            );
        }
        if let Some((java, value)) = argument.filter(|_| !is_length) {
            declared.push(format!("{} {id}", nullable(&java, rule.optional)));
            passed.push(value);
        }
    }
    let (result, invoke) = (primitive(library, &signature.result)?, format!("receiver.invoke({});", passed.join(", ")));
    body += &if result == "void" { invoke + "\nreturn 0;" } else { format!("return {invoke}") };
    put!(
        upcalls,
        "\nstatic native long {c_name}();\n\nstatic @Nullable Upcall of_{c_name}(@Nullable {name} receiver) {{"
    );
    put!(upcalls, "    return receiver == null ? null : frame -> {{\n{}    }};\n}}", indented(&indented(&body)));

    let about = format!(
        "{}.\n\n<p>The driver calls it, perhaps on a thread of its own. What it throws is logged. Structs and buffers \
         that it is\ngiven are closed when it returns.",
        prototype(signature, "(*)")
    );
    let doc = Tags::of(library, c_name, c_name)?.doc(&about);
    let method = format!("/** Called by the driver. */\n{result} invoke({});", declared.join(", "));
    let text =
        format!("{}\n@FunctionalInterface\npublic interface {name} {{\n{}}}\n", doc.trim_start(), indented(&method));
    Ok((name, text))
}

/// The type and the value that Java gets, unless the parameter is Ferrule's own.
fn argument(library: &Library, field: &Field, rule: &Rule) -> Result<Option<(String, String)>> {
    let id = field.c_name();
    if let Some(pass) = &rule.pass {
        return Ok(rule.java.first().map(|java| (java.clone(), pass.replace('$', id))));
    }
    let Some((to, _)) = library.pointee(&field.ty).filter(|_| rule.role != Some(Role::Value)) else {
        let scalar = Scalar::of(library, &field.ty)?;
        return Ok(Some((scalar.java(), scalar.wrap(id, rule.optional))));
    };
    let (java, value) = match (struct_class(library, to), library.resolve(to), &rule.length) {
        (Some(class), _, None) => (class.clone(), format!("new {class}(frame.view({id}, {class}.SIZEOF))")),
        (_, Type::Number(number), None) if number.size == 1 => ("String".to_owned(), format!("Scratch.textAt({id})")),
        (_, Type::Void, Some(length)) => ("HostBuffer".to_owned(), format!("frame.view({id}, {length})")),
        (_, Type::Pointer { .. }, Some(length)) => ("long[]".to_owned(), format!("frame.longs({id}, {length})")),
        _ => anyhow::bail!("a callback cannot take {id} in this way"),
    };
    Ok(Some((java, if rule.optional { format!("{id} == 0 ? null : {value}") } else { value })))
}
