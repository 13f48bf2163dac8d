//! How a parameter is passed that points into the device's memory, or may.

use anyhow::{Context, Result};

use super::passing::{Passing, array, local};
use super::rules::Parameter;
use crate::description::Role;
use crate::emit::bare;
use crate::emit::java::types::{Scalar, struct_class};
use crate::model::{Library, Type};

pub fn pointer(library: &Library, parameter: &Parameter<'_>, to: &Type) -> Result<Vec<Passing>> {
    let mut ways = vec![on_device(parameter)];
    if parameter.rule.also.iter().any(|also| also == "arrays") {
        let length = parameter.rule.length.as_ref().context("an array needs a length")?;
        ways.push(array(&Scalar::of(library, to)?, bare(length), Role::Out));
    }
    Ok(ways)
}

/// On the host, then on the device, and for a number of any type also as a complex one.
pub fn scalar(library: &Library, parameter: &Parameter<'_>, to: &Type, constant: bool) -> Result<Vec<Passing>> {
    let (rule, complex) = (parameter.rule, struct_class(library, to));
    let length = rule.length.as_deref().unwrap_or("1");
    let is_value = constant && rule.length.is_none();
    let returned =
        |java: &str, value: String| Passing { returns: Some([java.to_owned(), value]), ..local(None, "call.out(16)") };
    let mut ways = match (library.resolve(to), &complex) {
        (Type::Void, _) => {
            let ty = rule.typed.as_ref().context("a scalar behind void* must be `typed`")?;
            let value = |java| local(Some(java), &format!("Numbers.write(call, \"$\", {ty}, $)"));
            match rule.java.first() {
                _ if is_value => vec![value("double"), value("Double2")],
                Some(java) if java == "double" => vec![returned(java, format!("Numbers.read(call, $_, {ty}).x()"))],
                Some(java) => vec![returned(java, format!("Numbers.read(call, $_, {ty})"))],
                None => {
                    let pass = format!("call.buffer(\"$\", $, Numbers.bytes({ty}, {length}), {}, false)", !constant);
                    vec![local(Some("HostBuffer"), &pass)]
                }
            }
        }
        (_, Some(class)) if is_value => vec![local(Some(class), "Numbers.write(call, $)")],
        (_, Some(class)) if parameter.name == "result" => {
            vec![returned(class, format!("Numbers.read{class}(call, $_)"))]
        }
        (_, Some(_)) => {
            let (_, record) = library.record_of(to).context("not a struct")?;
            vec![array(&Scalar::of(library, &record.fields[0].ty)?, "2", Role::InOut)]
        }
        _ => {
            let number = Scalar::of(library, to)?;
            vec![match parameter.name {
                _ if is_value => local(Some(number.primitive), "call.value($)"),
                "result" => returned(number.primitive, format!("call.get{}($_)", number.suffix())),
                _ => array(&number, length, if constant { Role::In } else { Role::InOut }),
            }]
        }
    };
    let mode = rule.mode.as_deref().unwrap_or("handle");
    ways.iter_mut().for_each(|way| way.first = Some(format!("Scalars.onHost(call, {mode});")));
    ways.insert(1, Passing { first: Some(format!("Scalars.onDevice(call, {mode});")), ..on_device(parameter) });
    Ok(ways)
}

fn on_device(parameter: &Parameter<'_>) -> Passing {
    let pointer = Scalar::device_pointer();
    Passing {
        java: Some(pointer.java()),
        unchecked: true,
        argument: Some(pointer.unwrap("$", parameter.rule.optional)),
        ..Passing::default()
    }
}
