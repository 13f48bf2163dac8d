//! A class for each C struct or union, with its nested `Buffer`.

use anyhow::Result;

use super::docs::Tags;
use super::members::{self, Member};
use super::types::{class_name, structs};
use super::{Class, accessors, indented};
use crate::layout::Layout;
use crate::model::{Library, Record, Type};

pub fn class(library: &Library, c_name: &str, record: &Record) -> Result<Class> {
    let (name, members) = (class_name(library, c_name), members::of(library, c_name)?);
    let mut body = layout(&library.record_layout(record)?, &members);
    put!(
        body,
        "
{name}(HostBuffer memory) {{
    super(memory);
}}

/** Views the struct at the position of a direct buffer. */
public {name}(ByteBuffer container) {{
    this(HostAccess.get().wrap(container, SIZEOF, ALIGNOF));
}}"
    );
    body.extend(members.iter().map(|member| accessors::checked(member, &name)));
    factories(&mut body, &name, "one struct", None);
    factories(&mut body, "Buffer", "{@code count} structs", Some("count"));
    body.extend(members.iter().map(accessors::unchecked));
    body += &buffer(&name, &members);

    let (ty, kind) = (Type::Named(c_name.to_owned()), if record.union { "union" } else { "struct" });
    let tags = Tags::of(library, c_name, library.resolve(&ty).name().unwrap_or(c_name))?;
    let doc = tags.doc(&format!("A view of the {kind} {{@code {c_name}}} in native memory."));
    let text =
        format!("{}\npublic final class {name} extends Struct<{name}> {{\n{}}}\n", doc.trim_start(), indented(&body));
    Ok((name, text))
}

/// For the test against the vendors' headers: a line for each class, with C's names for it and for its members.
pub fn c_names(library: &Library) -> Result<String> {
    let mut text = String::new();
    for (c_name, _) in structs(library) {
        let paths: String = members::of(library, c_name)?.iter().map(|it| format!(" {}", it.path.join("."))).collect();
        put!(text, "{} {c_name}{paths}", class_name(library, c_name));
    }
    Ok(text)
}

fn layout(layout: &Layout, members: &[Member<'_>]) -> String {
    let mut text = "/** The size in bytes. */\npublic static final int SIZEOF;\n\n".to_owned();
    put!(text, "/** The alignment in bytes. */\npublic static final int ALIGNOF;");
    let mut values = format!("SIZEOF = {};\nALIGNOF = {};\n", layout.size, layout.align);
    for member in members {
        let doc = member.tags.doc(&format!("The offset of {{@code {}}}.", member.path.join(".")));
        put!(text, "{doc}\npublic static final int {};", member.constant());
        put!(values, "{} = {};", member.constant(), member.offset);
    }
    put!(text, "\n// Layouts change between versions, so they are set where javac cannot inline them.");
    text + &format!("static {{\n{}}}\n", indented(&values))
}

fn factories(text: &mut String, class: &str, what: &str, count: Option<&str>) {
    let size = count.map_or_else(|| "SIZEOF".to_owned(), |count| format!("(long) {count} * SIZEOF"));
    let ways = [
        ("malloc", "", "Allocates {}, which the caller closes.", "HostBuffer.allocate({})"),
        ("calloc", "", "Allocates {}, zeroed, which the caller closes.", "HostBuffer.allocate({})"),
        ("create", "", "Allocates {}, zeroed, which the garbage collector frees.", "HostAccess.get().collected({})"),
        ("create", "long address", "Views {} at an address, which is trusted.", "HostBuffer.at(address, {})"),
        ("malloc", "MemoryStack stack", "Takes {} from a stack.", "stack.malloc(ALIGNOF, {})"),
        ("calloc", "MemoryStack stack", "Takes {}, zeroed, from a stack.", "stack.calloc(ALIGNOF, {})"),
    ];
    // The count stands after an address and before a stack.
    let declare = |other: &str| match count {
        None => other.to_owned(),
        Some(count) if other.is_empty() => format!("int {count}"),
        Some(count) if other.starts_with("long") => format!("{other}, int {count}"),
        Some(count) => format!("int {count}, {other}"),
    };
    for (method, other, doc, memory) in ways {
        put!(text, "\n/** {} */", doc.replace("{}", what));
        put!(text, "public static {class} {method}({}) {{", declare(other));
        put!(text, "    return new {class}({});\n}}", memory.replace("{}", &size));
    }
    let passed = count.map_or_else(String::new, |count| format!(", {count}"));
    put!(text, "\n/** Views {what} at an address, which is trusted, or returns null for 0. */");
    put!(text, "public static @Nullable {class} createSafe({}) {{", declare("long address"));
    put!(text, "    return address == 0 ? null : create(address{passed});\n}}");
}

fn buffer(name: &str, members: &[Member<'_>]) -> String {
    let mut body = format!(
        "Buffer(HostBuffer memory) {{
    super(memory, SIZEOF, {name}::new);
}}

/** Views the whole structs between the position and the limit of a direct buffer. */
public Buffer(ByteBuffer container) {{
    this(HostAccess.get().wrap(container, container.remaining() / SIZEOF * SIZEOF, ALIGNOF));
}}
"
    );
    body.extend(members.iter().map(|member| accessors::checked(member, "Buffer")));
    let doc = format!("\n/** An array of {{@link {name}}}. Its field accessors work on the struct at its position. */");
    format!("{doc}\npublic static final class Buffer extends StructBuffer<{name}, Buffer> {{\n{}}}\n", indented(&body))
}
