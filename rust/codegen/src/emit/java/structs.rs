//! A class for each C struct, with its nested `Buffer`.

use anyhow::{Context, Result};

use super::members::{self, Member};
use crate::description::Java;
use crate::layout::Layout;
use crate::model::{Library, Type};

pub fn class(library: &Library, java: &Java, name: &str) -> Result<String> {
    let (_, record) = library.record_of(&Type::Named(name.to_owned())).context("not a struct")?;
    let members = members::flatten(library, java, record, "", 0)?;
    let mut text = format!(
        "/** A view of a {{@code {name}}} in native memory. */\npublic final class {name} extends Struct<{name}> {{\n"
    );
    layout(&mut text, &library.record_layout(record)?, &members);
    put!(
        text,
        "
    {name}(HostBuffer memory) {{
        super(memory);
    }}

    /** Views the struct at the position of a direct buffer. */
    public {name}(ByteBuffer container) {{
        this(HostAccess.get().wrap(container, SIZEOF, ALIGNOF));
    }}"
    );
    text.extend(members.iter().map(|member| member.accessors(name)));
    factories(&mut text, name, "one struct", None);
    factories(&mut text, "Buffer", "{@code count} structs", Some("count"));
    text.extend(members.iter().map(Member::unchecked_accessors));
    buffer(&mut text, name, &members);
    Ok(text + "}\n")
}

fn layout(text: &mut String, layout: &Layout, members: &[Member]) {
    let mut values = vec![
        ("SIZEOF".to_owned(), layout.size, "The struct's size in bytes.".to_owned()),
        ("ALIGNOF".to_owned(), layout.align, "The struct's alignment in bytes.".to_owned()),
    ];
    values
        .extend(members.iter().map(|it| (it.constant(), it.offset, format!("The offset of {{@code {}}}.", it.path()))));
    for (constant, _, doc) in &values {
        put!(text, "    /** {doc} */\n    public static final int {constant};\n");
    }
    put!(
        text,
        "    // Layouts change between versions, so they are set where javac cannot inline them.\n    static {{"
    );
    for (constant, value, _) in &values {
        put!(text, "        {constant} = {value};");
    }
    put!(text, "    }}");
}

fn factories(text: &mut String, class: &str, what: &str, count: Option<&str>) {
    let size = count.map_or_else(|| "SIZEOF".to_owned(), |count| format!("(long) {count} * SIZEOF"));
    let ways = [
        ("malloc", "", "Allocates {}, which the caller closes.", "HostBuffer.allocate({})"),
        ("calloc", "", "Allocates {}, zeroed, which the caller closes.", "HostBuffer.allocate({})"),
        ("create", "", "Allocates {}, zeroed, which the garbage collector frees.", "HostAccess.get().collected({})"),
        ("create", "long address", "Views {} at an address, which is trusted.", "HostAccess.get().wrap(address, {})"),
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
        put!(text, "\n    /** {} */", doc.replace("{}", what));
        put!(text, "    public static {class} {method}({}) {{", declare(other));
        put!(text, "        return new {class}({});\n    }}", memory.replace("{}", &size));
    }
    let passed = count.map_or_else(String::new, |count| format!(", {count}"));
    put!(text, "\n    /** Views {what} at an address, which is trusted, or returns null for 0. */");
    put!(text, "    public static @Nullable {class} createSafe({}) {{", declare("long address"));
    put!(text, "        return address == 0 ? null : create(address{passed});\n    }}");
}

fn buffer(text: &mut String, name: &str, members: &[Member]) {
    put!(
        text,
        "
    /** An array of {{@link {name}}}. Its field accessors work on the struct at its position. */
    public static final class Buffer extends StructBuffer<{name}, Buffer> {{
        Buffer(HostBuffer memory) {{
            super(memory, SIZEOF, {name}::new);
        }}

        /** Views the whole structs between the position and the limit of a direct buffer. */
        public Buffer(ByteBuffer container) {{
            this(HostAccess.get().wrap(container, container.remaining() / SIZEOF * SIZEOF, ALIGNOF));
        }}"
    );
    for line in members.iter().map(|member| member.accessors("Buffer")).collect::<String>().lines() {
        put!(text, "{}{line}", if line.is_empty() { "" } else { "    " });
    }
    put!(text, "    }}");
}
