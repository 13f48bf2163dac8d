//! Javadoc: an item's C declaration, what brought it, and the vendor's page.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::Regex;

use crate::emit::joined;
use crate::model::{Library, Signature, Type, stem};

/// The last lines of an item's Javadoc, which all the members that stand for it share.
pub struct Tags(String);

impl Tags {
    /// `name` is what the vendor calls the item, and `key` what the model does.
    pub fn of(library: &Library, name: &str, key: &str) -> Result<Self> {
        let page = library.extension_of(key).unwrap_or(stem(name));
        let link = library.description.links.get(page).with_context(|| format!("{page} has no link"))?;
        let (link, since) = (link.replace("{}", page), library.since(key));
        Ok(Self(format!(" * @see <a href=\"{link}\">{name}</a>\n * @since {since}")))
    }

    /// A whole comment, after an empty line.
    pub fn doc(&self, text: &str) -> String {
        let text: String = text.lines().map(|line| format!("{}\n", format!(" * {line}").trim_end())).collect();
        format!("\n/**\n{text} *\n{}\n */", self.0)
    }
}

/// The sentence that states a checked length. The Java that works it out is shown without the names of its classes.
pub fn needs(name: &str, length: &str, unit: &str) -> String {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Z]\w+\.|\bcall, ").expect("a valid expression"));
    format!("{{@code {name}}} needs {{@code {}}} {unit}.", CLASS.replace_all(length, ""))
}

/// C's declaration of a name, as code in Javadoc.
pub fn declaration(ty: &Type, name: &str) -> String {
    format!("{{@code {}}}", declare(ty, name))
}

pub fn prototype(signature: &Signature, name: &str) -> String {
    format!("{{@code {}}}", function(signature, name))
}

fn function(signature: &Signature, name: &str) -> String {
    let parameters = joined(&signature.parameters, |parameter| declare(&parameter.ty, parameter.c_name()));
    format!("{}({})", declare(&signature.result, name), if parameters.is_empty() { "void" } else { &parameters })
}

fn declare(ty: &Type, name: &str) -> String {
    match ty {
        Type::Void => format!("void {name}"),
        Type::Number(number) => format!("{} {name}", number.c),
        Type::Named(named) => format!("{named} {name}"),
        Type::Pointer { to, constant: false } => declare(to, &format!("*{name}")),
        Type::Pointer { to, .. } if matches!(**to, Type::Pointer { .. }) => declare(to, &format!("const *{name}")),
        Type::Pointer { to, .. } => format!("const {}", declare(to, &format!("*{name}"))),
        Type::Array(element, length) => declare(element, &format!("{name}[{length}]")),
        Type::Callback(signature) => function(signature, &format!("(*{name})")),
    }
}
