//! The members of a struct class, with those of nested structs and unions that have no name of their own.

use anyhow::{Context, Result};

use super::docs::Tags;
use super::types::{Scalar, class_name, struct_class};
use crate::description::{Role, Rule};
use crate::model::{Library, Record, Type};

/// Names that Java, `Object`, `Struct` or `StructBuffer` have already.
const TAKEN: &str = "address calloc capacity close create get iterator limit malloc memory offset position \
                     remaining set sizeof wait";

pub struct Member<'a> {
    /// The names of the members around it, and its own.
    pub path: Vec<&'a str>,
    pub offset: usize,
    pub ty: &'a Type,
    pub kind: Kind<'a>,
    pub tags: Tags,
}

pub enum Kind<'a> {
    /// With the names and widths of its bit fields.
    Scalar(Scalar, Vec<(&'a str, u32)>),
    Array {
        element: Scalar,
        length: usize,
        text: bool,
    },
    /// A struct that has a class of its own.
    Struct(String),
    /// A struct or union without one, whose members follow.
    Group,
    /// With the class of the struct that it points to, and the size of one element.
    Pointer {
        rule: &'a Rule,
        class: Option<String>,
        size: usize,
    },
    /// With the name of its type in C and in Java.
    Callback(&'a Rule, &'a str, String),
}

/// Takes the struct's typedef.
pub fn of<'a>(library: &'a Library, c_name: &str) -> Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    let (tag, record) = library.record_of(&Type::Named(c_name.to_owned())).context("not a struct")?;
    Walk { library, c_name, members: &mut members }.record(tag, record, &[], 0)?;
    Ok(members)
}

struct Walk<'a, 'b> {
    library: &'a Library,
    c_name: &'b str,
    members: &'b mut Vec<Member<'a>>,
}

impl<'a> Walk<'a, '_> {
    fn record(&mut self, tag: &str, record: &'a Record, around: &[&'a str], base: usize) -> Result<()> {
        let library = self.library;
        for (field, offset) in record.fields.iter().zip(library.record_layout(record)?.offsets) {
            let (name, offset, mut path) = (field.c_name(), base + offset, around.to_vec());
            // Later versions give reserved room a use and a name, which must break no program. In an opaque handle,
            // though, it is all that there is.
            if is_padding(name) && !field.is_anonymous() && !(around.is_empty() && record.fields.len() == 1) {
                continue;
            }
            let group = library.record_of(&field.ty).filter(|_| struct_class(library, &field.ty).is_none());
            if !field.is_anonymous() {
                path.push(name);
                let own = format!("{tag}.{}", field.name);
                let tags = Tags::of(library, self.c_name, if library.origins.contains_key(&own) { &own } else { tag })?;
                let kind =
                    if group.is_some() { Kind::Group } else { self.kind(name, &field.ty).context(name.to_owned())? };
                self.members.push(Member { path: path.clone(), offset, ty: &field.ty, kind, tags });
            }
            if let Some((tag, nested)) = group {
                self.record(tag, nested, &path, offset)?;
            }
        }
        Ok(())
    }

    fn kind(&self, name: &str, ty: &'a Type) -> Result<Kind<'a>> {
        let (library, description) = (self.library, &self.library.description);
        let rule = || description.members.get(&format!("{} {name}", self.c_name));
        let required = || rule().context("nothing classifies this pointer");
        Ok(if let Some(class) = struct_class(library, ty) {
            Kind::Struct(class)
        } else if let Some((c_name, _)) = library.callback_of(ty) {
            Kind::Callback(required()?, c_name, class_name(library, c_name))
        } else if library.pointee(ty).is_some() && required()?.role == Some(Role::Device) {
            Kind::Scalar(Scalar::device_pointer(), Vec::new())
        } else if let Some((to, _)) = library.pointee(ty) {
            let size = library.layout(to).map_or(1, |layout| layout.size);
            Kind::Pointer { rule: required()?, class: struct_class(library, to), size }
        } else if let Type::Array(element, length) = ty {
            let text = rule().is_some_and(|rule| rule.text);
            Kind::Array { element: Scalar::of(library, element)?, length: library.length(length)?, text }
        } else {
            let bits = ty.name().and_then(|name| description.bits.get(name)).into_iter().flatten();
            Kind::Scalar(Scalar::of(library, ty)?, bits.map(|(name, width)| (name.as_str(), *width)).collect())
        })
    }
}

fn is_padding(name: &str) -> bool {
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    name.starts_with('_') || ["reserved", "pad", "padding", "unused"].contains(&name)
}

impl Member<'_> {
    /// The name of the constant that holds its offset.
    pub fn constant(&self) -> String {
        self.path.join("_").to_uppercase()
    }

    pub fn method(&self) -> String {
        let name = self.path.join("_");
        if TAKEN.split(' ').any(|taken| taken == name) { name + "_" } else { name }
    }
}
