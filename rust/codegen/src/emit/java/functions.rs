//! The class of a library's functions, each as in C and in its checked form.

use anyhow::{Context, Result, bail};

use super::{c_type, capitalized, primitive};
use crate::description::{Java, Pointer};
use crate::emit::joined;
use crate::model::{Field, Library, Type};

/// What the checked form does about one C parameter.
enum Role<'a> {
    Scalar(&'static str),
    Handle(&'a str),
    Answer,
    SizeOf(&'a str),
    Result(&'static str),
}

type Parameters<'a> = [(&'a str, Role<'a>)];

pub fn class(library: &Library, java: &Java) -> Result<String> {
    let (class, title) = (&java.class, &library.description.title);
    let mut text = format!(
        "/**
 * The functions of {title} under their C names.
 *
 * <p>A name that starts with {{@code n}} is the C function itself: primitives in, its status out, and no checks. The
 * plain name takes typed handles, derives lengths, and throws {{@link org.ferrule.error.DriverException}}.
 */
public final class {class} {{
    static {{
        Library.load();
    }}

    private {class}() {{}}
"
    );
    for name in &java.functions {
        function(&mut text, library, java, name).with_context(|| name.clone())?;
    }
    Ok(text + "}\n")
}

fn function(text: &mut String, library: &Library, java: &Java, name: &str) -> Result<()> {
    let function = library.function(name)?;
    let (fields, result) = (&function.signature.parameters, &function.signature.result);
    let declaration = joined(fields, |field| format!("{} {}", c_type(&field.ty), field.c_name()));
    let mut doc = format!("\n    /**\n     * {{@code {} {name}({declaration})}}.\n     *\n", c_type(result));
    if let Some(link) = &java.link {
        put!(doc, "     * @see <a href=\"{}\">{name}</a>", link.replace("{}", name));
    }
    doc += &format!("     * @since {} {}\n     */", library.description.title, function.since);

    let mut raw = Vec::new();
    let mut roles = Vec::new();
    for field in fields {
        raw.push(format!("{} {}", primitive(library, &field.ty)?, field.name));
        roles.push((field.name.as_str(), role(library, java, fields, field)?));
    }
    put!(text, "{doc}\n    public static native {} n{name}({});", primitive(library, result)?, raw.join(", "));
    put!(text, "{doc}");
    checked(text, library, name, &roles);
    if roles.iter().any(|(_, role)| matches!(role, Role::Answer)) {
        typed_answers(text, name, &roles);
    }
    Ok(())
}

fn role<'a>(library: &'a Library, java: &'a Java, all: &'a [Field], field: &Field) -> Result<Role<'a>> {
    let pointers = &library.description.pointers;
    let measured =
        |other: &&Field| matches!(pointers.get(&other.name), Some(Pointer::Answer { size }) if *size == field.name);
    if let Some(buffer) = all.iter().find(measured) {
        return Ok(Role::SizeOf(&buffer.name));
    }
    if let Some((_, handle)) = java.handles.iter().find(|(c_name, _)| field.ty.is_named(c_name)) {
        return Ok(Role::Handle(handle));
    }
    Ok(match (library.resolve(&field.ty), pointers.get(&field.name)) {
        (Type::Number(_), _) => Role::Scalar(primitive(library, &field.ty)?),
        (Type::Pointer { .. }, Some(Pointer::Answer { .. })) => Role::Answer,
        (Type::Pointer { to, .. }, Some(Pointer::Result)) => Role::Result(primitive(library, to)?),
        _ => bail!("api/{}.toml does not classify the parameter {}", library.description.module, field.name),
    })
}

/// The parameters that the caller passes as values.
fn values<'a>(roles: &'a Parameters<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    roles.iter().filter_map(|(name, role)| match role {
        Role::Scalar(ty) | Role::Handle(ty) => Some((*ty, *name)),
        _ => None,
    })
}

fn checked(text: &mut String, library: &Library, name: &str, roles: &Parameters<'_>) {
    let mut declared: Vec<_> = values(roles).map(|(ty, name)| format!("{ty} {name}")).collect();
    let mut resources = vec!["MemoryStack stack = MemoryStack.stackPush()".to_owned()];
    let (mut before, mut after, mut result) = (String::new(), String::new(), "void");
    for (name, role) in roles {
        match role {
            Role::Handle(_) => put!(before, "            Objects.requireNonNull({name}, \"{name}\");"),
            Role::Answer => {
                declared.push(format!("@Nullable HostBuffer {name}"));
                resources.push(format!("HostAccess.Use {name}_ = HostAccess.get().useForWriting({name})"));
            }
            Role::Result(ty) => {
                result = ty;
                put!(before, "            HostBuffer {name} = stack.calloc(Long.BYTES);");
                put!(after, "            return {name}.get{}(0);", capitalized(ty));
            }
            Role::Scalar(_) | Role::SizeOf(_) => {}
        }
    }
    let arguments = joined(roles, |(name, role)| match role {
        Role::Scalar(_) => (*name).to_owned(),
        Role::Handle(_) | Role::Result(_) => format!("{name}.address()"),
        Role::Answer => format!("{name}_.address()"),
        Role::SizeOf(buffer) => format!("{buffer}_.size()"),
    });
    put!(
        text,
        r#"    public static {result} {name}({declared}) {{
        try ({resources}) {{
{before}            Library.check("{module}", "{name}", n{name}({arguments}));
{after}        }}
    }}"#,
        declared = declared.join(", "),
        resources = resources.join(";\n                "),
        module = library.description.module,
    );
}

fn typed_answers(text: &mut String, name: &str, roles: &Parameters<'_>) {
    let declared = joined(values(roles), |(ty, name)| format!("{ty} {name}"));
    let passed = joined(values(roles), |(_, name)| name.to_owned());
    for (ty, what) in [("int", "4 bytes"), ("long", "8 bytes"), ("String", "text")] {
        let suffix = capitalized(ty);
        put!(
            text,
            r#"
    /** Calls {{@code {name}}} for an answer of {what}. */
    public static {ty} {name}{suffix}({declared}) {{
        return InfoQuery.as{suffix}("{name}", answer -> {name}({passed}, answer));
    }}"#
        );
    }
}
