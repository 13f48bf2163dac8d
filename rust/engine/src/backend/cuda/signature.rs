//! Reads names and types from C++ symbols.

use std::collections::HashMap;
use std::ffi::c_long;

use cpp_demangle::{DemangleOptions, Symbol};
use serde::{Deserialize, Serialize};

use crate::model::{Attributes, Fact, Kind, Number, Parameter, Space, Type};

const HANDLE: Kind = Kind::Value(Type::Number(Number::Unsigned(8)));

/// One kernel of a module.
#[derive(Deserialize, Serialize)]
pub struct Entry {
    pub symbol: String,
    /// The name as the source spells it.
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The launch bounds and the like, as the PTX declares them.
    pub attributes: Attributes,
}

impl Entry {
    /// Takes the parameters from a C++ symbol where it spells them, and else keeps what the binary reveals.
    pub fn new(symbol: String, revealed: Vec<Parameter>) -> Self {
        let mut entry =
            Self { name: plain_name(&symbol), symbol, parameters: revealed, attributes: Attributes::default() };
        if let Some(list) = entry.parameter_list() {
            entry.refine(&list);
        }
        entry
    }

    /// A C++ expression that has this kernel's type.
    pub fn expression(&self) -> String {
        self.parameter_list().map_or_else(|| format!("::{}", self.symbol), |list| format!("(void (*)({list})) 0"))
    }

    /// Takes the parameters from the symbol of the probe's instance: `signature<void (*)(float*, int)>`.
    pub fn learn(&mut self, probe: &str) {
        if let Some(list) = last_parentheses(&plain_name(probe)) {
            self.refine(list);
        }
    }

    pub fn may_take_handles(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.kind == HANDLE)
    }

    /// Takes such a symbol from a compile in which textures and surfaces have types of their own. Without one, any of
    /// those integers may be either.
    pub fn learn_handles(&mut self, probe: Option<&str>) {
        let answer = probe.map(plain_name);
        let types: Vec<_> = answer.as_deref().and_then(last_parentheses).into_iter().flat_map(split).collect();
        for (index, parameter) in self.parameters.iter_mut().enumerate().filter(|(_, it)| it.kind == HANDLE) {
            *parameter = match types.get(index).copied() {
                Some("ferrule_handle<0>") => Parameter::value("cudaTextureObject_t", Type::Texture),
                Some("ferrule_handle<1>") => Parameter::value("cudaSurfaceObject_t", Type::Surface),
                Some(_) => continue,
                None => Parameter::value(&parameter.spelling, Type::Bits { size: 8, integer: true }),
            };
        }
    }

    fn parameter_list(&self) -> Option<String> {
        Some(last_parentheses(&demangle(&self.symbol, DemangleOptions::new())?)?.to_owned())
    }

    /// Takes the parameters from a list of C++ types, unless their count differs from the binary's. The driver reads as
    /// many arguments as the binary declares.
    fn refine(&mut self, list: &str) {
        let parameters: Vec<_> = split(list).map(parameter).collect();
        if parameters.len() == self.parameters.len() {
            self.parameters = parameters;
        }
    }
}

/// Overloads share a plain name, so each gets its parameter types added to its name.
pub fn tell_overloads_apart(entries: &mut [Entry]) {
    let mut uses = HashMap::<String, usize>::new();
    entries.iter().for_each(|entry| *uses.entry(entry.name.clone()).or_default() += 1);
    for entry in entries.iter_mut().filter(|entry| uses[&entry.name] > 1) {
        let types: Vec<_> = entry.parameters.iter().map(|parameter| parameter.spelling.as_str()).collect();
        entry.name = format!("{}({})", entry.name, types.join(", "));
    }
}

/// A parameter of which only the size is known.
pub fn sized_parameter(size: usize) -> Parameter {
    Parameter::value(&format!("value of {size} bytes"), Type::Bits { size, integer: false })
}

/// What the source calls a kernel or a variable.
pub fn plain_name(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_params().no_return_type()).unwrap_or_else(|| symbol.to_owned())
}

/// Reads the symbol of the probe's `fact<offset, size, alignment, type>`.
pub fn fact(symbol: &str) -> Option<Fact> {
    let name = plain_name(symbol);
    let mut arguments = split(name.split_once('<')?.1.strip_suffix('>')?);
    let mut number = || arguments.next()?.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().ok();
    let (offset, size, align) = (number()?, number()?, number()?);
    let spelling = arguments.next()?.to_owned();
    Some(Fact { offset, size, align, ty: built_in(&spelling), spelling })
}

fn built_in(name: &str) -> Type {
    let is_address = name.ends_with('*') || as_rows(name).is_some();
    Type::built_in(name, size_of::<c_long>()).unwrap_or(if is_address { Type::Address } else { Type::Other })
}

/// Splits a pointer to an array, such as `float const (*) [4]`, into the element and the lengths.
fn as_rows(demangled: &str) -> Option<(&str, &str)> {
    demangled.split_once(" (*) ").filter(|(_, lengths)| lengths.starts_with('[') && lengths.ends_with(']'))
}

fn demangle(symbol: &str, options: DemangleOptions) -> Option<String> {
    Symbol::new(Some(symbol).filter(|symbol| symbol.starts_with("_Z"))?).ok()?.demangle_with_options(&options).ok()
}

/// What stands in the last outermost pair of parentheses.
fn last_parentheses(text: &str) -> Option<&str> {
    let end = text.rfind(')')?;
    let mut depth = 0;
    let start = text[..=end].rfind(|letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    })?;
    Some(&text[start + 1..end])
}

/// Splits at the commas that stand outside all brackets.
pub fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter| {
        depth += i32::from("(<[".contains(letter)) - i32::from(")>]".contains(letter));
        letter == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
}

/// Reads a type as the demangler prints it: `float const*`.
pub fn parameter(demangled: &str) -> Parameter {
    let pointee = as_rows(demangled).or_else(|| Some((demangled.strip_suffix('*')?, "")));
    let Some((mut name, lengths)) = pointee else { return Parameter::value(demangled, built_in(demangled)) };
    let mut qualifiers = String::new();
    while let Some((rest, qualifier @ ("const" | "volatile" | "restrict"))) = name.rsplit_once(' ') {
        (name, qualifiers) = (rest, format!("{qualifier} {qualifiers}"));
    }
    let (is_const, name) = (qualifiers.contains("const"), &format!("{name}{lengths}"));
    Parameter {
        spelling: if name.ends_with(['*', ']']) { demangled.to_owned() } else { format!("{qualifiers}{name}*") },
        space: Space::Global,
        is_const,
        is_volatile: qualifiers.contains("volatile"),
        kind: Kind::Pointer { to: built_in(name), read_only: is_const },
        ..Parameter::value(name, Type::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_symbols_never_change_the_count_of_parameters() {
        let symbols = ["_Z5scalefPKfl", "_ZN5image4blurIfLi4EEEvPVKT_PFviiE6float4", "_Z4factILy8ELy4ELy4E6float3Evv"];
        crate::model::fuzz::text(&symbols, |symbol| {
            let mut entry = Entry::new(symbol.to_owned(), vec![sized_parameter(8); 3]);
            entry.learn(symbol);
            entry.learn_handles(Some(symbol));
            assert_eq!(entry.parameters.len(), 3);
            assert!(fact(symbol).is_none_or(|fact| !fact.spelling.is_empty()));
        });
    }

    #[test]
    fn fuzzed_types_are_pointers_only_with_a_star() {
        crate::model::fuzz::text(
            &["void (float const volatile*, unsigned int, a<b, c>**, uchar4*, void (*)(int))"],
            |text| {
                for ty in last_parentheses(text).into_iter().flat_map(split) {
                    assert_eq!(matches!(parameter(ty).kind, Kind::Pointer { .. }), ty.ends_with('*'));
                }
            },
        );
    }
}
