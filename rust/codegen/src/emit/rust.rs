//! Rust's spelling of the model's types.

use super::joined;
use crate::model::{Field, Type};

pub fn spell(ty: &Type) -> String {
    match ty {
        Type::Void => "c_void".to_owned(),
        Type::Number(number) => number.rust.to_owned(),
        Type::Named(name) => name.clone(),
        Type::Pointer { to, constant } => format!("*{} {}", if *constant { "const" } else { "mut" }, spell(to)),
        Type::Array(element, length) => format!("[{}; {length}]", spell(element)),
        Type::Callback(signature) => {
            let (parameters, result) = (parameters(&signature.parameters), result(&signature.result));
            format!("Option<unsafe extern \"system\" fn({parameters}) -> {result}>")
        }
    }
}

pub fn result(ty: &Type) -> String {
    if *ty == Type::Void { "()".to_owned() } else { spell(ty) }
}

pub fn parameters(fields: &[Field]) -> String {
    joined(fields, |field| format!("{}: {}", field.name, spell(&field.ty)))
}
