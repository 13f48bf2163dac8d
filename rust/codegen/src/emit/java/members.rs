//! The members of a struct class: nested unions flattened, and the accessors of each.

use anyhow::{Context, Result};

use super::{c_type, capitalized, primitive};
use crate::description::Java;
use crate::model::{Library, Record, Type};

/// Names that `Struct`, `StructBuffer` or `Object` have already.
const TAKEN: [&str; 12] = [
    "address",
    "capacity",
    "close",
    "get",
    "limit",
    "memory",
    "offset",
    "position",
    "remaining",
    "set",
    "sizeof",
    "wait",
];

pub struct Member {
    /// The path to it, joined with underscores.
    path: String,
    pub offset: usize,
    c_type: String,
    kind: Kind,
}

enum Kind {
    Primitive(&'static str),
    /// A struct that has a class of its own.
    Struct(String),
    /// A struct or union without a name, whose members follow.
    Group,
}

pub fn flatten(library: &Library, java: &Java, record: &Record, prefix: &str, base: usize) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for (field, offset) in record.fields.iter().zip(library.record_layout(record)?.offsets) {
        let (path, offset) = (format!("{prefix}{}", field.c_name()), base + offset);
        let member = |kind| Member { path: path.clone(), offset, c_type: c_type(&field.ty), kind };
        match library.record_of(&field.ty) {
            None => members.push(member(Kind::Primitive(primitive(library, &field.ty)?))),
            Some((name, nested)) if name.contains("__bindgen") => {
                members.push(member(Kind::Group));
                members.extend(flatten(library, java, nested, &format!("{path}_"), offset)?);
            }
            Some((name, _)) => {
                let is_it = |class: &&String| library.resolve(&Type::Named((*class).clone())).is_named(name);
                let class = java.structs.iter().find(is_it).with_context(|| format!("{name} has no class"))?;
                members.push(member(Kind::Struct(class.clone())));
            }
        }
    }
    Ok(members)
}

impl Member {
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The name of the constant that holds its offset.
    pub fn constant(&self) -> String {
        self.path.to_uppercase()
    }

    fn method(&self) -> String {
        if TAKEN.contains(&self.path.as_str()) { format!("{}_", self.path) } else { self.path.clone() }
    }

    /// The checked accessors, for a class in which `offset()` is where the struct starts.
    pub fn accessors(&self, class: &str) -> String {
        let (method, at) = (self.method(), format!("offset() + {}", self.constant()));
        let what = format!("{{@code {} {}}}", self.c_type, self.path);
        match &self.kind {
            Kind::Group => String::new(),
            Kind::Primitive(ty) => format!(
                "
    /** Returns {what}. */
    public {ty} {method}() {{
        return memory().get{suffix}({at});
    }}

    /** Sets {what}. */
    public {class} {method}({ty} value) {{
        memory().put{suffix}({at}, value);
        return this;
    }}
",
                suffix = capitalized(ty)
            ),
            Kind::Struct(ty) => format!(
                "
    /** Returns a view of {what}. */
    public {ty} {method}() {{
        return new {ty}(memory().slice({at}, {at} + {ty}.SIZEOF));
    }}

    /** Copies a struct into {what}. */
    public {class} {method}({ty} value) {{
        {method}().set(value);
        return this;
    }}

    /** Passes a view of {what} to a consumer. */
    public {class} {method}(Consumer<{ty}> consumer) {{
        consumer.accept({method}());
        return this;
    }}
"
            ),
        }
    }

    /// The static accessors, which trust the address that they are given.
    pub fn unchecked_accessors(&self) -> String {
        let (method, at) = (self.method(), format!("struct + {}", self.constant()));
        let (ty, get, set) = match &self.kind {
            Kind::Group => return String::new(),
            Kind::Primitive(ty) => {
                let suffix = capitalized(ty);
                (*ty, format!("NativeHost.get{suffix}({at})"), format!("NativeHost.put{suffix}({at}, value)"))
            }
            Kind::Struct(ty) => (ty.as_str(), format!("{ty}.create({at})"), format!("n{method}(struct).set(value)")),
        };
        format!(
            "
    /** Returns {{@code {path}}} of the struct at an address, unchecked. */
    public static {ty} n{method}(long struct) {{
        return {get};
    }}

    /** Sets {{@code {path}}} of the struct at an address, unchecked. */
    public static void n{method}(long struct, {ty} value) {{
        {set};
    }}
",
            path = self.path
        )
    }
}
