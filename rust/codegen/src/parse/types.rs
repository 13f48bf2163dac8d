//! Reads Rust's spelling of C types.

use anyhow::{Context, Result, bail, ensure};
use syn::{Expr, FnArg, GenericArgument, Lit, Pat, PathArguments, ReturnType};

use crate::model::{Field, Number, Signature, Type};

/// Rust's name, C's name, the size, and other Rust names for the same type.
const NUMBERS: [(&str, &str, usize, &[&str]); 15] = [
    ("c_char", "char", 1, &[]),
    ("i8", "signed char", 1, &["c_schar"]),
    ("u8", "unsigned char", 1, &["c_uchar"]),
    ("i16", "short", 2, &["c_short"]),
    ("u16", "unsigned short", 2, &["c_ushort"]),
    ("i32", "int", 4, &["c_int"]),
    ("u32", "unsigned int", 4, &["c_uint"]),
    ("c_long", "long", 8, &[]),
    ("c_ulong", "unsigned long", 8, &[]),
    ("i64", "long long", 8, &["c_longlong"]),
    ("u64", "unsigned long long", 8, &["c_ulonglong"]),
    ("isize", "intptr_t", 8, &["intptr_t"]),
    ("usize", "size_t", 8, &["size_t"]),
    ("f32", "float", 4, &["c_float"]),
    ("f64", "double", 8, &["c_double"]),
];

pub fn read(ty: &syn::Type) -> Result<Type> {
    match ty {
        syn::Type::Path(path) => segment(path.path.segments.last().context("an empty path")?),
        syn::Type::Ptr(pointer) => {
            Ok(Type::Pointer { to: Box::new(read(&pointer.elem)?), constant: pointer.const_token.is_some() })
        }
        syn::Type::Array(array) => {
            let length = match &array.len {
                Expr::Lit(syn::ExprLit { lit: Lit::Int(length), .. }) => length.base10_digits().to_owned(),
                Expr::Path(constant) => constant.path.require_ident()?.to_string(),
                _ => bail!("an array whose length is neither a number nor a constant"),
            };
            Ok(Type::Array(Box::new(read(&array.elem)?), length))
        }
        syn::Type::BareFn(function) => {
            let parameter = |input: &syn::BareFnArg| field(input.name.as_ref().map(|(name, _)| name), &input.ty);
            let parameters = function.inputs.iter().map(parameter).collect::<Result<_>>()?;
            Ok(Type::Callback(Box::new(Signature { parameters, result: result(&function.output)? })))
        }
        _ => bail!("a type that C does not have"),
    }
}

pub fn field(name: Option<&syn::Ident>, ty: &syn::Type) -> Result<Field> {
    let name = name.map_or_else(|| "_".to_owned(), ToString::to_string);
    let name = name.strip_prefix("r#").map_or_else(|| name.clone(), |keyword| format!("{keyword}_"));
    Ok(Field { ty: read(ty).with_context(|| name.clone())?, name })
}

pub fn signature(declaration: &syn::Signature) -> Result<Signature> {
    let parameter = |input: &FnArg| match input {
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(name) => field(Some(&name.ident), &typed.ty),
            _ => bail!("a parameter without a name"),
        },
        FnArg::Receiver(_) => bail!("a method"),
    };
    let parameters = declaration.inputs.iter().map(parameter).collect::<Result<_>>()?;
    Ok(Signature { parameters, result: result(&declaration.output)? })
}

fn result(output: &ReturnType) -> Result<Type> {
    match output {
        ReturnType::Default => Ok(Type::Void),
        ReturnType::Type(_, ty) => read(ty),
    }
}

fn segment(segment: &syn::PathSegment) -> Result<Type> {
    // A function pointer that may be null is an `Option` of one.
    if let PathArguments::AngleBracketed(generic) = &segment.arguments
        && let Some(GenericArgument::Type(inner)) = generic.args.first()
    {
        ensure!(segment.ident == "Option", "{} is no C type: declare the struct in the additions", segment.ident);
        return read(inner);
    }
    Ok(named(&segment.ident.to_string()))
}

pub fn named(name: &str) -> Type {
    match number(name) {
        Some(number) => Type::Number(number),
        None if name == "c_void" => Type::Void,
        None => Type::Named(name.to_owned()),
    }
}

/// Takes one of Rust's names.
pub fn number(name: &str) -> Option<Number> {
    let &(rust, c, size, _) = NUMBERS.iter().find(|(rust, _, _, others)| *rust == name || others.contains(&name))?;
    Some(Number { rust, c, size, float: rust.starts_with('f') })
}
