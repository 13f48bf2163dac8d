//! A class with public fields for each struct, which writes itself to native memory and reads itself back.

use anyhow::{Context, Result};

use super::description::{DropIn, Field, Struct};
use crate::description::Role;
use crate::emit::java::members::{self, Kind, Member};
use crate::emit::java::types::{DEVICE_POINTER, Scalar, is_primitive, nullable};
use crate::emit::java::{Class, indented};
use crate::emit::joined;
use crate::model::{Library, Type};

/// Java, in which `$` is the field and `#` its address.
struct Access {
    java: String,
    initial: Option<String>,
    write: String,
    read: String,
}

/// The class that stands for a struct. Where several do, it is the one that is wanted.
pub fn class_for<'a>(library: &Library, dropin: &'a DropIn, ty: &Type, wanted: Option<&str>) -> Option<&'a str> {
    let tag = |ty: &Type| library.record_of(ty).map(|(tag, _)| tag);
    let own = |name: &String, about: &Struct| tag(&Type::Named(about.c.as_ref().unwrap_or(name).clone()));
    let mut classes = dropin.structs.iter().filter(|(name, about)| tag(ty).is_some() && own(name, about) == tag(ty));
    classes.find(|(name, _)| wanted.is_none_or(|wanted| wanted == *name)).map(|(name, _)| name.as_str())
}

pub fn class(library: &Library, dropin: &DropIn, class: &str, about: &Struct) -> Result<Class> {
    let (mut fields, mut writes, mut reads, mut declared) = (String::new(), String::new(), String::new(), Vec::new());
    let plain = Field::default();
    for (name, offset, member) in chosen(library, about.c.as_deref().unwrap_or(class), about)? {
        let own = dropin.fields.get(&format!("{class} {name}")).unwrap_or(&plain);
        let mut access = access(library, dropin, class, &member, own).context(name.clone())?;
        if let Some(pass) = &own.pass {
            (access.write, access.read) = (format!("args.call.putLong(#, {pass});"), String::new());
        }
        let (java, initial) = (own.java.clone().unwrap_or(access.java), own.initial.clone().or(access.initial));
        let is_null = initial.as_deref() == Some("null");
        let initial = initial.filter(|_| !is_null).map(|it| format!(" = {it}")).unwrap_or_default();
        put!(fields, "/** The member {{@code {}}}. */", member.path.join("."));
        put!(fields, "public {} {name}{initial};\n", nullable(&java, is_null));

        let fill = |java: &str| {
            java.replace("\"$\"", &format!("{name:?}")).replace('$', &name).replace('#', &format!("at + {offset}"))
        };
        let unless_null = (!is_primitive(&java)).then(|| "$ != null".to_owned());
        writes += &fill(&guarded(&own.when.iter().cloned().chain(unless_null).collect::<Vec<_>>(), &access.write));
        // A condition on the field itself only keeps an unset member of a union from being written.
        reads +=
            &fill(&guarded(&own.when.iter().filter(|it| !it.contains('$')).cloned().collect::<Vec<_>>(), &access.read));
        declared.push((java, name));
    }

    let mut text = format!("{fields}/** Makes one whose numbers are as in a new struct. */\npublic {class}() {{}}\n");
    if about.constructor {
        let assignments: String = declared.iter().map(|(_, name)| format!("    this.{name} = {name};\n")).collect();
        let list = joined(&declared, |(java, name)| format!("{java} {name}"));
        put!(text, "\n/** Takes all fields. */\npublic {class}({list}) {{\n{assignments}}}");
    }
    if !about.members.is_empty() {
        text += &format!("\n{}", about.members);
    }
    put!(
        text,
        "\n@Override\npublic String toString() {{\n    return \"{class}[\" + Names.ofFields(this, \",\") + \"]\";\n}}"
    );
    put!(text, "\n/** Returns the fields, each on a line of its own. */\npublic String toFormattedString() {{");
    put!(text, "    return \"{class}:\\n    \" + Names.ofFields(this, \"\\n    \");\n}}");
    put!(text, "\nvoid write(Frame args, long at) {{\n{}}}", indented(&writes));
    put!(text, "\nvoid read(Frame args, long at) {{\n{}}}", indented(&reads));
    Ok((
        class.to_owned(),
        format!(
            "/** The fields of a C struct, which a call copies. */\npublic class {class} {{\n{}}}\n",
            indented(&text)
        ),
    ))
}

fn guarded(conditions: &[String], statement: &str) -> String {
    match statement {
        "" => String::new(),
        _ if conditions.is_empty() => format!("{statement}\n"),
        _ => format!("if ({}) {{\n{}}}\n", conditions.join(" && "), indented(statement)),
    }
}

/// The name, the offset and the member of each field.
fn chosen<'a>(library: &'a Library, c_name: &str, about: &Struct) -> Result<Vec<(String, usize, Member<'a>)>> {
    let (c_name, within) = c_name.split_once('.').map_or((c_name, None), |(outer, inner)| (outer, Some(inner)));
    let mut all = members::of(library, c_name)?;
    let base = all.iter().find(|it| Some(it.path[0]) == within).map_or(0, |it| it.offset);
    let depth = 1 + usize::from(within.is_some());
    all.retain(|it| within.is_none_or(|group| it.path[0] == group && it.path.len() > 1));
    let Some(names) = &about.fields else {
        let own = all.into_iter().filter(|it| it.path.len() == depth);
        return Ok(own.map(|it| (it.path[depth - 1].to_owned(), it.offset - base, it)).collect());
    };
    let take = |name: &String| {
        let ends = |it: &Member<'_>| (0..it.path.len()).any(|start| it.path[start..].join("_") == *name);
        let member = all.remove(all.iter().position(ends).with_context(|| format!("no member ends in {name}"))?);
        Ok((name.clone(), member.offset - base, member))
    };
    names.0.iter().map(take).collect()
}

fn access(library: &Library, dropin: &DropIn, class: &str, member: &Member<'_>, own: &Field) -> Result<Access> {
    let object = |java: String, write: String, read: String| Access {
        initial: Some(format!("new {java}()")),
        java,
        write,
        read,
    };
    let address = |java: String, value: &str| {
        let read = format!("$ = args.at(new {java}(), args.call.getLong(#));");
        object(java, format!("args.call.putLong(#, {value});"), read)
    };
    let nested = |java: String| {
        object(java.clone(), "$.write(args, #);".to_owned(), format!("$ = new {java}();\n$.read(args, #);"))
    };
    Ok(match (&member.kind, library.handle_of(member.ty)) {
        (_, Some(DEVICE_POINTER)) => address(DEVICE_POINTER.to_owned(), "args.address(\"$\", $)"),
        (_, Some(handle)) => address(dropin.class_of(handle), "args.handle(\"$\", $)"),
        (Kind::Pointer { rule, .. }, _) if rule.kept.is_some() => {
            let length = own.length.clone().unwrap_or_else(|| rule.length.as_deref().unwrap_or("0").replace('$', ""));
            address("Pointer".to_owned(), &format!("args.pointer(\"$\", $, {length}, {})", rule.role != Some(Role::In)))
        }
        (Kind::Pointer { .. } | Kind::Scalar(Scalar { handle: Some(_), .. }, _) | Kind::Callback(..), _) => {
            address("Pointer".to_owned(), "args.address(\"$\", $)")
        }
        (Kind::Scalar(scalar, _), _) => Access {
            java: scalar.java(),
            initial: None,
            write: format!("args.call.put{}(#, $);", scalar.suffix()),
            read: format!("$ = args.call.get{}(#);", scalar.suffix()),
        },
        (Kind::Array { element, length, .. }, _) => Access {
            java: format!("{}[]", element.primitive),
            initial: Some(format!("new {}[{length}]", element.primitive)),
            write: format!("args.call.putArray(#, Arrays.copyOf($, {length}));"),
            read: format!("$ = args.call.filled(#, new {}[{length}]);", element.primitive),
        },
        (Kind::Struct(_), _) => {
            nested(class_for(library, dropin, member.ty, None).context("its struct has no class")?.to_owned())
        }
        (Kind::Group, _) => nested(format!("{class}_{}", member.path.join("_"))),
    })
}
