//! Reads the items of a `sys` module into the model.

mod headings;
mod reshape;
mod types;
mod values;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use syn::{Attribute, Expr, ForeignItem, ImplItem, Item, UseTree};

pub use self::types::number;
use self::versions::Span;
pub use self::versions::Version;
use crate::description::Description;
use crate::model::{Constant, Field, Library, Origin, Record, Signature, Type};

/// Where a name is declared once for each version, the newest declaration wins. One in `additions` replaces them all.
pub fn library(description: Description, files: &[String], additions: &str) -> Result<Library> {
    let baseline = Version::parse(&description.baseline)?;
    let added = syn::parse_file(additions).context("the additions")?.items;
    let replaced: BTreeSet<_> = added.iter().filter_map(name_of).collect();
    let left_out = [&description.source.ignored, &description.source.deprecated];
    let is_wanted = |name: String| !replaced.contains(&name) && !left_out.iter().any(|it| it.matches(&name));
    let (mut items, mut stated) = (Vec::new(), BTreeMap::new());
    for file in files {
        items.extend(syn::parse_file(file)?.items.into_iter().filter(|item| name_of(item).is_none_or(is_wanted)));
        stated = headings::origins(file)?.into_iter().chain(stated).collect();
    }
    let with_span = |item: Item| Ok((Span::of(attributes(&item))?, item));
    let mut items = items.into_iter().chain(added).map(with_span).collect::<Result<Vec<_>>>()?;
    items.retain(|(span, _)| span.last >= baseline);
    items.sort_by_key(|(span, _)| span.last);
    let newest = items.iter().map(|(span, _)| span.last).rfind(|last| *last != Version::OPEN);

    let mut reader = Reader {
        library: Library {
            description,
            aliases: BTreeMap::new(),
            records: BTreeMap::new(),
            constants: Vec::new(),
            functions: BTreeMap::new(),
            origins: BTreeMap::new(),
            returning_structs: BTreeSet::new(),
            earlier_records: BTreeMap::new(),
        },
        baseline,
        newest: newest.unwrap_or(Version::OPEN),
        stated,
        replaced,
        changed: BTreeSet::new(),
    };
    for (span, item) in &items {
        reader.item(item, *span)?;
    }
    let mut library = reader.library;
    reshape::struct_results(&mut library);
    reshape::renamed_symbols(&mut library, &reader.changed)?;
    Ok(library)
}

struct Reader {
    library: Library,
    baseline: Version,
    newest: Version,
    /// The origins that comments give.
    stated: BTreeMap<String, Origin>,
    replaced: BTreeSet<String>,
    /// The symbols that have had more than one signature.
    changed: BTreeSet<String>,
}

impl Reader {
    fn item(&mut self, item: &Item, span: Span) -> Result<()> {
        match item {
            Item::Use(import) => {
                if let UseTree::Path(path) = &import.tree
                    && let UseTree::Rename(rename) = &*path.tree
                {
                    self.alias(&rename.rename, Type::Named(rename.ident.to_string()), span);
                }
            }
            Item::Type(alias) => self.alias(&alias.ident, types::read(&alias.ty)?, span),
            Item::Const(constant) => {
                self.constant(&constant.ident, types::read(&constant.ty)?, &constant.expr, span)?
            }
            Item::Enum(enumeration) => self.enumeration(enumeration, span)?,
            Item::Impl(block) => {
                for member in &block.items {
                    if let ImplItem::Const(constant) = member {
                        self.constant(&constant.ident, types::read(&constant.ty)?, &constant.expr, span)?;
                    }
                }
            }
            Item::Struct(item) => match &item.fields {
                // An enum of flags is declared as a wrapper around its integer.
                syn::Fields::Unnamed(wrapped) => self.alias(&item.ident, types::read(&wrapped.unnamed[0].ty)?, span),
                fields => self.record(&item.ident, &item.attrs, fields.iter(), false, span)?,
            },
            Item::Union(item) => self.record(&item.ident, &item.attrs, item.fields.named.iter(), true, span)?,
            Item::Fn(function) if is_wrapper(function) => {
                self.function(function.sig.ident.to_string(), types::signature(&function.sig)?, span);
            }
            Item::ForeignMod(block) => {
                for member in &block.items {
                    if let ForeignItem::Fn(function) = member
                        && !self.replaced.contains(&function.sig.ident.to_string())
                    {
                        let (name, span) = (function.sig.ident.to_string(), Span::of(&function.attrs)?);
                        self.function(name, types::signature(&function.sig)?, span);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Of several declarations, it is the oldest that says when an item came.
    fn note_origin(&mut self, name: &str, span: Span) {
        let corrected = self.library.description.platforms.as_ref().and_then(|it| it.extensions.get(name));
        let origin = corrected.cloned().map(Origin::Extension).or_else(|| self.stated.get(name).cloned());
        let origin = origin.unwrap_or(Origin::Version(span.first.max(self.baseline)));
        let known = self.library.origins.entry(name.to_owned()).or_insert_with(|| origin.clone());
        *known = origin.min(known.clone());
    }

    fn alias(&mut self, name: &syn::Ident, target: Type, span: Span) {
        let name = name.to_string();
        // Khronos has types named for each extension function, and for some nothing else.
        let function = name.strip_suffix("_t").or_else(|| name.strip_suffix("_fn"));
        match (function.filter(|function| function.starts_with("cl") && function.contains(char::is_uppercase)), target)
        {
            (Some(function), Type::Callback(signature)) => self.function(function.to_owned(), *signature, span),
            (Some(_), Type::Named(_)) => {}
            (_, target) => {
                self.note_origin(&name, span);
                self.library.aliases.insert(name, target);
            }
        }
    }

    fn enumeration(&mut self, item: &syn::ItemEnum, span: Span) -> Result<()> {
        let repr = item.attrs.iter().find(|attribute| attribute.path().is_ident("repr"));
        self.alias(&item.ident, types::read(&repr.context("an enum without a repr")?.parse_args()?)?, span);
        for variant in &item.variants {
            let (_, value) = variant.discriminant.as_ref().context("a variant without a value")?;
            self.constant(&variant.ident, Type::Named(item.ident.to_string()), value, span)?;
        }
        Ok(())
    }

    fn constant(&mut self, name: &syn::Ident, ty: Type, value: &Expr, span: Span) -> Result<()> {
        let name = name.to_string();
        let value = values::evaluate(value, &self.library.constants).with_context(|| name.clone())?;
        let ty = self.library.description.groups.get(&name).map_or(ty, |group| types::named(group));
        self.note_origin(&name, span);
        self.library.constants.retain(|older| name != older.name);
        self.library.constants.push(Constant { name, ty, value });
        Ok(())
    }

    fn record<'a>(
        &mut self,
        name: &syn::Ident,
        attributes: &[Attribute],
        fields: impl Iterator<Item = &'a syn::Field>,
        union: bool,
        span: Span,
    ) -> Result<()> {
        let name = name.to_string();
        let fields: Vec<Field> =
            fields.map(|it| types::field(it.ident.as_ref(), &it.ty)).collect::<Result<_>>().context(name.clone())?;
        self.note_origin(&name, span);
        if span.last != Version::OPEN {
            fields.iter().for_each(|field| self.note_origin(&format!("{name}.{}", field.name), span));
        }
        let record = Record { union, fields, min_align: min_align(attributes), current: span.last >= self.newest };
        if let Some(before) = &self.library.description.before
            && before.structs.contains(&name)
            && span.last < Version::parse(&before.version)?
        {
            self.library.earlier_records.insert(name, record);
        } else {
            self.library.records.insert(name, record);
        }
        Ok(())
    }

    fn function(&mut self, name: String, signature: Signature, span: Span) {
        self.note_origin(&name, span);
        let types = |it: &Signature| it.parameters.iter().map(|parameter| parameter.ty.clone()).collect::<Vec<_>>();
        let newer = types(&signature);
        if self.library.functions.insert(name.clone(), signature).is_some_and(|older| types(&older) != newer) {
            self.changed.insert(name);
        }
    }
}

fn name_of(item: &Item) -> Option<String> {
    match item {
        Item::Type(item) => Some(item.ident.to_string()),
        Item::Const(item) => Some(item.ident.to_string()),
        Item::Enum(item) => Some(item.ident.to_string()),
        Item::Struct(item) => Some(item.ident.to_string()),
        Item::Union(item) => Some(item.ident.to_string()),
        Item::Fn(item) => Some(item.sig.ident.to_string()),
        _ => None,
    }
}

/// cudarc wraps each C function in a Rust one of the same name. Its own helpers are not in camel case.
fn is_wrapper(function: &syn::ItemFn) -> bool {
    function.sig.unsafety.is_some() && function.sig.ident.to_string().contains(char::is_uppercase)
}

fn min_align(attributes: &[Attribute]) -> usize {
    let stated = |attribute: &Attribute| {
        let list: syn::MetaList = attribute.parse_args().ok().filter(|_| attribute.path().is_ident("repr"))?;
        list.parse_args::<syn::LitInt>().ok()?.base10_parse().ok()
    };
    attributes.iter().find_map(stated).unwrap_or(1)
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Use(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Union(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Layout;

    fn read(source: &str) -> Library {
        library(toml::from_str(include_str!("../../api/nvrtc.toml")).unwrap(), &[source.to_owned()], "").unwrap()
    }

    #[test]
    fn the_newest_layout_wins_wherever_it_stands() {
        let library = read(
            r#"#[cfg(any(feature = "cuda-13000"))] #[repr(C)] pub struct S { pub a: u8, pub b: *mut u8, pub c: u16 }
               #[cfg(any(feature = "cuda-12000"))] #[repr(C)] pub struct S { pub a: u8 }"#,
        );
        let layout = library.layout(&Type::Named("S".into())).unwrap();
        assert_eq!(layout, Layout { size: 24, align: 8, offsets: vec![0, 8, 16] });
    }

    #[test]
    fn functions_know_their_first_version_and_those_gone_before_the_baseline_are_left_out() {
        let library = read(
            r#"#[cfg(any(feature = "cuda-11040"))] pub unsafe fn cuGone() {}
               #[cfg(any(feature = "cuda-11080", feature = "cuda-12000"))] pub unsafe fn cuOld() {}
               #[cfg(any(feature = "cuda-12080", feature = "cuda-13000"))] pub unsafe fn cuNew() {}"#,
        );
        let found: Vec<_> = library.functions.keys().map(|name| format!("{name}: {}", library.since(name))).collect();
        assert_eq!(found, ["cuNew: NVRTC 12.8", "cuOld: NVRTC 12.0 or earlier"]);
    }

    #[test]
    fn an_enum_keeps_the_constants_of_every_version() {
        let library = read(
            r#"pub use self::E_enum as E;
               #[cfg(any(feature = "cuda-12000"))] #[repr(u32)] pub enum E_enum { GONE = 1, MAX = 2 }
               #[cfg(any(feature = "cuda-13000"))] #[repr(u32)] pub enum E_enum { NEW = 2, MAX = 3 }"#,
        );
        let found: Vec<_> = library.constants_of("E").iter().map(|it| (it.name.as_str(), it.value)).collect();
        assert_eq!(found, [("GONE", 1), ("NEW", 2), ("MAX", 3)]);
    }
}
