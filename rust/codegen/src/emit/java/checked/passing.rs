//! How one parameter gets from Java to C, and back.

use anyhow::{Context, Result, bail};

use super::device;
use super::rules::Parameter;
use crate::description::Role;
use crate::emit::java::UPCALLS;
use crate::emit::java::types::{Scalar, class_name, nullable, struct_class};
use crate::model::{Library, Type};
use crate::parse;

const NUMBERS: [&str; 6] = ["i8", "i16", "i32", "i64", "f32", "f64"];

/// Pieces of Java, in which `$` is the parameter's name.
#[derive(Clone, Default)]
pub struct Passing {
    /// The type that the caller passes.
    pub java: Option<String>,
    pub optional: bool,
    /// Whether it is an address of which nothing says how much memory lies behind it.
    pub unchecked: bool,
    /// Its length, for the parameter that is derived from it.
    pub length: Option<String>,
    /// A statement before all others.
    pub first: Option<String>,
    /// The value of the local variable `$_`.
    pub local: Option<String>,
    /// What C gets, if that is not `$_`.
    pub argument: Option<String>,
    /// A statement for after the call, whatever its status.
    pub always: Option<String>,
    /// A statement for after success.
    pub after: Option<String>,
    /// The type and the value of the method's result.
    pub returns: Option<[String; 2]>,
    /// What goes after the method's name.
    pub suffix: String,
}

/// One way for each overload.
pub fn ways(library: &Library, parameter: &Parameter<'_>) -> Result<Vec<Passing>> {
    let rule = parameter.rule;
    let mut ways = match (&rule.pass, library.pointee(parameter.ty), parameter.role) {
        (Some(pass), ..) => custom(parameter, pass),
        (_, Some((to, _)), _) if parameter.counts => vec![count(&Scalar::of(library, to)?)],
        (_, _, Some(Role::Status)) => vec![local(None, "call.out(4)")],
        (_, Some((to, _)), Some(Role::Device)) => device::pointer(library, parameter, to)?,
        (_, Some((to, constant)), Some(Role::Scalar)) => device::scalar(library, parameter, to, constant)?,
        (_, _, Some(Role::Value)) | (_, None, _) => vec![value(library, parameter)?],
        (_, Some((to, _)), Some(role)) => pointer(library, parameter, to, role).context(parameter.name.to_owned())?,
        (_, _, None) => bail!("the rule for {} has no role", parameter.name),
    };
    for way in &mut ways {
        way.optional |= rule.optional && way.returns.is_none();
        way.after = rule.after.clone().or(way.after.take());
        way.returns = rule.returns.clone().or(way.returns.take());
        way.length = way.length.take().filter(|_| parameter.measures);
    }
    Ok(ways)
}

pub fn local(java: Option<&str>, value: &str) -> Passing {
    Passing { java: java.map(str::to_owned), local: Some(value.to_owned()), ..Passing::default() }
}

fn counted(java: &str, value: &str) -> Passing {
    Passing { length: Some("Lengths.of($)".to_owned()), ..local(Some(java), value) }
}

fn custom(parameter: &Parameter<'_>, pass: &str) -> Vec<Passing> {
    match &parameter.rule.java[..] {
        [] if pass.parse::<u32>().is_ok() => vec![Passing { argument: Some(pass.to_owned()), ..Passing::default() }],
        [] => vec![local(None, pass)],
        types => types.iter().map(|java| counted(java, pass)).collect(),
    }
}

/// `Method` puts in the capacity, where the same pointer passes one.
fn count(scalar: &Scalar) -> Passing {
    Passing { returns: Some([scalar.java(), read(scalar)]), ..local(None, "call.out(8)") }
}

fn read(scalar: &Scalar) -> String {
    format!("call.get{}($_)", scalar.suffix())
}

fn kept<'a>(parameter: &'a Parameter<'_>) -> &'a str {
    parameter.rule.kept.as_deref().unwrap_or("false")
}

fn value(library: &Library, parameter: &Parameter<'_>) -> Result<Passing> {
    if let Some((c_name, _)) = library.callback_of(parameter.ty) {
        let once = parameter.rule.once.as_deref().unwrap_or("false");
        let address = format!("{UPCALLS}.{c_name}()");
        return Ok(Passing {
            java: Some(class_name(library, c_name)),
            first: Some(format!("call.callback({UPCALLS}.of_{c_name}($), {once}, {});", kept(parameter))),
            argument: Some(if parameter.rule.optional { format!("$ == null ? 0 : {address}") } else { address }),
            ..Passing::default()
        });
    }
    if let Some(class) = struct_class(library, parameter.ty) {
        return Ok(local(Some(&class), "call.struct($, false)"));
    }
    let scalar = Scalar::of(library, parameter.ty)?;
    let (java, argument) = match &library.description.java.boolean {
        Some(boolean) if parameter.ty.is_named(boolean) => ("boolean".to_owned(), "$ ? 1 : 0".to_owned()),
        _ => (scalar.java(), scalar.unwrap("$", parameter.rule.optional)),
    };
    let unchecked = library.pointee(parameter.ty).is_some();
    Ok(Passing { java: Some(java), argument: Some(argument), unchecked, ..Passing::default() })
}

fn pointer(library: &Library, parameter: &Parameter<'_>, to: &Type, role: Role) -> Result<Vec<Passing>> {
    let rule = parameter.rule;
    let held = rule.holds.as_ref().map(|name| parse::number(name).context("`holds` is no number")).transpose()?;
    let to = &held.map_or_else(|| to.clone(), Type::Number);
    let is_text = |ty: &Type| matches!(ty, Type::Number(number) if number.c == "char");
    let is_string = library.pointee(to).is_some_and(|(to, _)| is_text(to));
    Ok(vec![match (struct_class(library, to), &rule.length) {
        (Some(class), Some(length)) => {
            counted(&format!("{class}.Buffer"), &format!("call.structs(\"$\", $, {length}, {})", kept(parameter)))
        }
        (Some(class), None) if role == Role::Result => Passing {
            first: Some(format!("{class} $ = {class}.create();")),
            returns: Some([class, "$".to_owned()]),
            ..local(None, "call.struct($, false)")
        },
        (Some(class), None) => local(Some(&class), &format!("call.struct($, {})", kept(parameter))),
        (_, Some(length)) if *to == Type::Void => return memory(library, parameter, length, role),
        (_, None) if *to == Type::Void => bail!("memory needs a length"),
        (_, None) if is_text(to) && role == Role::In => local(Some("String"), "call.text(\"$\", $)"),
        (_, None) if is_text(to) => bail!("text that is written needs a length"),
        (_, Some(length)) if is_string => counted("String[]", &format!("call.texts(\"$\", $, {length})")),
        (_, None) if is_string => single(role, "String", "Scratch.textAt(call.getLong($_))")?,
        (_, Some(length)) => array(&Scalar::of(library, to)?, length, role),
        (_, None) if rule.terminated => local(Some("long[]"), "call.terminated($)"),
        (_, None) => {
            let scalar = if rule.on_device { Scalar::device_pointer() } else { Scalar::of(library, to)? };
            let optional = scalar.nullable && (rule.optional || role == Role::Slot);
            match role {
                Role::In => local(Some(&scalar.java()), &format!("call.value({})", scalar.unwrap("$", false))),
                Role::InOut => array(&scalar, "1", role),
                Role::Result => {
                    single(role, &nullable(&scalar.java(), optional), &scalar.wrap(&read(&scalar), optional))?
                }
                _ => single(role, &scalar.java(), &scalar.wrap(&read(&scalar), optional))?,
            }
        }
    }])
}

/// One value that C writes.
fn single(role: Role, java: &str, value: &str) -> Result<Passing> {
    Ok(match role {
        Role::Result => Passing { returns: Some([java, value].map(str::to_owned)), ..local(None, "call.out(8)") },
        Role::Slot => Passing {
            optional: true,
            always: Some(format!("if ($ != null) {{\n    $[0] = {value};\n}}")),
            ..local(Some(&format!("{java}[]")), "call.slot(\"$\", $)")
        },
        _ => bail!("one such value cannot be {role:?}"),
    })
}

pub fn array(element: &Scalar, length: &str, role: Role) -> Passing {
    let (size, java) = (element.size, format!("{}[]", element.java()));
    let (pass, back) = match &element.handle {
        None => (format!("call.array(\"$\", $, {length})"), "call.getArray($_, $);".to_owned()),
        Some(class) if role == Role::In => {
            (format!("call.handles(\"$\", $, {length}, {size}, {class}::address)"), String::new())
        }
        Some(_) => {
            let handle = element.wrap(&format!("call.get{}(at)", element.suffix()), true);
            (
                format!("call.room(\"$\", $, {length}, {size})"),
                format!("call.getHandles($_, $, {size}, at -> {handle});"),
            )
        }
    };
    match role {
        Role::In => counted(&java, &pass),
        Role::InOut => Passing { always: Some(back), ..counted(&java, &pass) },
        _ => Passing { after: Some(back), ..counted(&java, &pass) },
    }
}

/// The bytes behind a `void*`.
fn memory(library: &Library, parameter: &Parameter<'_>, length: &str, role: Role) -> Result<Vec<Passing>> {
    let (written, kept) = (role != Role::In, kept(parameter));
    let sized =
        |java: &str, pass: &str, size: &str| Passing { length: Some(size.to_owned()), ..local(Some(java), pass) };
    let buffer = format!("call.buffer(\"$\", $, {length}, {written}, {kept})");
    let mut ways = vec![sized("HostBuffer", &buffer, "Lengths.inBytes($)")];
    let numbers =
        NUMBERS.iter().filter_map(|name| parse::number(name)).map(|it| Scalar::of(library, &Type::Number(it)));
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    let data = |way: Passing| Passing { first: parameter.rule.if_data.clone(), ..way };
    for also in &parameter.rule.also {
        match also.as_str() {
            "arrays" => ways.extend(numbers.iter().map(|number| {
                // An array that is written is copied in as well, unless all of it is overwritten.
                let copied = !(role == Role::Out && parameter.measures && parameter.rule.found.is_none());
                let pass = format!("call.bytes(\"$\", $, {length}, {copied}, {kept})");
                let after = written.then(|| "call.getArray($_, $);".to_owned());
                data(Passing { after, ..sized(&format!("{}[]", number.primitive), &pass, "Lengths.inBytes($)") })
            })),
            "numbers" => {
                ways.extend(numbers.iter().map(|it| data(sized(it.primitive, "call.value($)", &it.size.to_string()))))
            }
            handle => {
                let handle = Scalar::of(library, &Type::Named(handle.to_owned()))?;
                let pass = format!("call.value({})", handle.unwrap("$", true));
                ways.push(Passing { optional: true, ..sized(&handle.java(), &pass, &handle.size.to_string()) });
            }
        }
    }
    let absent =
        |suffix: &String| Passing { argument: Some("0".to_owned()), suffix: suffix.clone(), ..Passing::default() };
    ways.extend(parameter.rule.absent.iter().map(absent));
    Ok(ways)
}
