//! Reads the items of a `sys` module into the model.

mod types;
mod versions;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use syn::{Attribute, BinOp, Expr, ForeignItem, ImplItem, Item, Lit, UnOp, UseTree};

use self::versions::{Span, Version};
use crate::description::Description;
use crate::model::{Constant, Function, Library, Record, Type};

/// Where a name is declared once for each version, the newest declaration wins.
pub fn library(description: Description, source: &str) -> Result<Library> {
    let baseline = Version::parse(&description.baseline)?;
    let mut items = Vec::new();
    for item in syn::parse_file(source)?.items {
        let span = Span::of(attributes(&item))?;
        if span.last >= baseline {
            items.push((span, item));
        }
    }
    let newest = items.iter().map(|(span, _)| span.last).filter(|last| *last != Version::OPEN).max();
    items.sort_by_key(|(span, _)| span.last);

    let mut reader = Reader {
        library: Library {
            description,
            aliases: BTreeMap::new(),
            records: BTreeMap::new(),
            constants: Vec::new(),
            functions: BTreeMap::new(),
        },
        baseline,
        newest: newest.unwrap_or(Version::OPEN),
    };
    for (span, item) in &items {
        reader.item(item, *span)?;
    }
    Ok(reader.library)
}

struct Reader {
    library: Library,
    baseline: Version,
    newest: Version,
}

impl Reader {
    fn item(&mut self, item: &Item, span: Span) -> Result<()> {
        match item {
            Item::Use(import) => {
                if let UseTree::Path(path) = &import.tree
                    && let UseTree::Rename(rename) = &*path.tree
                {
                    self.alias(&rename.rename, Type::Named(rename.ident.to_string()));
                }
            }
            Item::Type(alias) => self.alias(&alias.ident, types::read(&alias.ty)?),
            Item::Const(constant) => self.constant(&constant.ident, types::read(&constant.ty)?, &constant.expr)?,
            Item::Enum(enumeration) => self.enumeration(enumeration)?,
            Item::Impl(block) => {
                for member in &block.items {
                    if let ImplItem::Const(constant) = member {
                        self.constant(&constant.ident, types::read(&constant.ty)?, &constant.expr)?;
                    }
                }
            }
            Item::Struct(item) => match &item.fields {
                // An enum of flags is declared as a wrapper around its integer.
                syn::Fields::Unnamed(wrapped) => self.alias(&item.ident, types::read(&wrapped.unnamed[0].ty)?),
                fields => self.record(&item.ident, &item.attrs, fields.iter(), false, span)?,
            },
            Item::Union(item) => self.record(&item.ident, &item.attrs, item.fields.named.iter(), true, span)?,
            Item::Fn(function) if is_wrapper(function) => self.function(&function.sig, span)?,
            Item::ForeignMod(block) => {
                for member in &block.items {
                    if let ForeignItem::Fn(function) = member {
                        self.function(&function.sig, Span::of(&function.attrs)?)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn alias(&mut self, name: &syn::Ident, target: Type) {
        self.library.aliases.insert(name.to_string(), target);
    }

    fn enumeration(&mut self, item: &syn::ItemEnum) -> Result<()> {
        let repr = item.attrs.iter().find(|attribute| attribute.path().is_ident("repr"));
        self.alias(&item.ident, types::read(&repr.context("an enum without a repr")?.parse_args()?)?);
        for variant in &item.variants {
            let (_, value) = variant.discriminant.as_ref().context("a variant without a value")?;
            self.constant(&variant.ident, Type::Named(item.ident.to_string()), value)?;
        }
        Ok(())
    }

    fn constant(&mut self, name: &syn::Ident, ty: Type, value: &Expr) -> Result<()> {
        let value = self.evaluate(value).with_context(|| name.to_string())?;
        self.library.constants.retain(|older| *name != older.name);
        self.library.constants.push(Constant { name: name.to_string(), ty, value });
        Ok(())
    }

    fn evaluate(&self, expression: &Expr) -> Result<i128> {
        Ok(match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse()?,
            Expr::Paren(inner) => self.evaluate(&inner.expr)?,
            Expr::Call(wrapper) if wrapper.args.len() == 1 => self.evaluate(&wrapper.args[0])?,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => -self.evaluate(&unary.expr)?,
            Expr::Binary(binary) => {
                let (left, right) = (self.evaluate(&binary.left)?, self.evaluate(&binary.right)?);
                match binary.op {
                    BinOp::Shl(_) => left << right,
                    BinOp::Sub(_) => left - right,
                    BinOp::BitOr(_) => left | right,
                    _ => bail!("an operator that the generator does not know"),
                }
            }
            Expr::Path(path) => {
                let name = &path.path.segments.last().context("an empty path")?.ident;
                let found = self.library.constants.iter().find(|constant| *name == constant.name);
                found.with_context(|| format!("{name} is not declared before its use"))?.value
            }
            _ => bail!("not an integer expression"),
        })
    }

    fn record<'a>(
        &mut self,
        name: &syn::Ident,
        attributes: &[Attribute],
        fields: impl Iterator<Item = &'a syn::Field>,
        union: bool,
        span: Span,
    ) -> Result<()> {
        let fields = fields.map(|field| types::field(field.ident.as_ref(), &field.ty)).collect::<Result<_>>()?;
        let record = Record { union, fields, min_align: min_align(attributes), current: span.last >= self.newest };
        self.library.records.insert(name.to_string(), record);
        Ok(())
    }

    fn function(&mut self, declaration: &syn::Signature, span: Span) -> Result<()> {
        let name = declaration.ident.to_string();
        let signature = types::signature(declaration).with_context(|| name.clone())?;
        // Older declarations come first, and it is the oldest that says when the function came.
        let older = self.library.functions.remove(&name);
        let since = older.map_or_else(|| span.first.max(self.baseline).to_string(), |older| older.since);
        self.library.functions.insert(name, Function { signature, since });
        Ok(())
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
        library(toml::from_str(include_str!("../../api/nvrtc.toml")).unwrap(), source).unwrap()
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
        let found: Vec<_> =
            library.functions.iter().map(|(name, function)| format!("{name} {}", function.since)).collect();
        assert_eq!(found, ["cuNew 12.8", "cuOld 12.0"]);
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
