//! Reads kernels' names and parameters from PTX and from C++ symbols.

use std::ffi::c_long;

use cpp_demangle::{DemangleOptions, Symbol};

use crate::signature::{Kind, Number, Parameter, Type};

/// One kernel of a module.
pub struct Entry {
    pub symbol: String,
    /// What the user calls it.
    pub name: String,
    pub parameters: Vec<Parameter>,
}

impl Entry {
    /// Takes the parameters from a C++ symbol where it spells them, and else keeps what the binary reveals.
    pub fn new(symbol: String, revealed: Vec<Parameter>) -> Self {
        let plain = demangle(&symbol, DemangleOptions::new().no_params().no_return_type());
        let mut entry = Self { name: plain.unwrap_or_else(|| symbol.clone()), symbol, parameters: revealed };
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
        let answer = demangle(probe, DemangleOptions::new().no_params().no_return_type());
        if let Some(list) = answer.as_deref().and_then(last_parentheses) {
            self.refine(list);
        }
    }

    fn parameter_list(&self) -> Option<String> {
        Some(last_parentheses(&demangle(&self.symbol, DemangleOptions::new())?)?.to_owned())
    }

    /// The binary has the last word on the count, since the driver reads that many arguments.
    fn refine(&mut self, list: &str) {
        let parameters: Vec<_> = split(list).map(parameter).collect();
        if parameters.len() == self.parameters.len() {
            self.parameters = parameters;
        }
    }
}

/// Overloads have one plain name, so each is called by it with its parameter types.
pub fn tell_overloads_apart(entries: &mut [Entry]) {
    let names: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
    for entry in entries.iter_mut().filter(|entry| names.iter().filter(|name| **name == entry.name).count() > 1) {
        let types: Vec<_> = entry.parameters.iter().map(|parameter| parameter.spelling.as_str()).collect();
        entry.name = format!("{}({})", entry.name, types.join(", "));
    }
}

pub fn entries_of_ptx(ptx: &str) -> Vec<Entry> {
    let code = without_comments(ptx);
    let entry = |rest: &str| {
        let rest = rest.strip_prefix(char::is_whitespace)?.trim_start();
        let (symbol, rest) =
            rest.split_at(rest.find(|letter: char| !letter.is_alphanumeric() && !"_$%".contains(letter))?);
        let list = rest.trim_start().strip_prefix('(').map_or(Some(""), |list| Some(list.split_once(')')?.0))?;
        Some(Entry::new(symbol.to_owned(), split(list).map(ptx_parameter).collect()))
    };
    let mut entries: Vec<_> = code.split(".entry").skip(1).filter_map(entry).collect();
    // A kernel may be declared before it is defined.
    entries.sort_by(|first, second| first.symbol.cmp(&second.symbol));
    entries.dedup_by(|first, second| first.symbol == second.symbol);
    tell_overloads_apart(&mut entries);
    entries
}

/// A parameter of which only the size is known.
pub fn sized_parameter(size: usize) -> Parameter {
    Parameter {
        name: None,
        spelling: format!("value of {size} bytes"),
        kind: Kind::Value(Type::Bits { size, integer: false }),
    }
}

fn without_comments(ptx: &str) -> String {
    let (mut code, mut rest) = (String::new(), ptx);
    while let Some(start) = rest.find(['/', '"']) {
        code.push_str(&rest[..start]);
        let (open, close) = [("//", "\n"), ("/*", "*/"), ("\"", "\"")]
            .into_iter()
            .find(|(open, _)| rest[start..].starts_with(open))
            .unwrap_or(("/", ""));
        rest = rest[start + open.len()..].split_once(close).map_or("", |(_, after)| after);
        code.push(' ');
    }
    code + rest
}

/// Reads `.param .u64 .ptr .align 1 name` or `.param .align 4 .b8 name[12]`.
fn ptx_parameter(declaration: &str) -> Parameter {
    let is_type = |word: &&str| word.starts_with(['b', 'u', 's', 'f']) && ["8", "16", "32", "64"].contains(&&word[1..]);
    let mut words = declaration.split('.').skip(1).filter_map(|word| word.split_whitespace().next());
    let Some(word) = words.find(is_type).filter(|_| !declaration.contains('[')) else {
        return Parameter { name: None, spelling: "struct".to_owned(), kind: Kind::Value(Type::Other) };
    };
    let size = word[1..].parse().unwrap_or(8) / 8;
    let (ty, what) = match &word[..1] {
        "f" => (Type::Number(Number::Float(size)), "float"),
        "b" => return sized_parameter(size),
        _ if size == 8 => (Type::Bits { size, integer: true }, "pointer or integer"),
        _ => (Type::Bits { size, integer: true }, "integer"),
    };
    Parameter { name: None, spelling: format!("{what} of {size} bytes"), kind: Kind::Value(ty) }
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
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |letter| {
        depth += i32::from("(<[".contains(letter)) - i32::from(")>]".contains(letter));
        letter == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
}

/// Reads a type as the demangler prints it: `float const*`.
fn parameter(demangled: &str) -> Parameter {
    let built_in = |name| Type::built_in(name, size_of::<c_long>()).unwrap_or(Type::Other);
    let Some(mut name) = demangled.strip_suffix('*') else {
        return Parameter { name: None, spelling: demangled.to_owned(), kind: Kind::Value(built_in(demangled)) };
    };
    let mut qualifiers = String::new();
    while let Some((rest, qualifier @ ("const" | "volatile"))) = name.rsplit_once(' ') {
        (name, qualifiers) = (rest, format!("{qualifier} {qualifiers}"));
    }
    let kind = Kind::Pointer { to: built_in(name), read_only: qualifiers.contains("const") };
    let spelling = if name.ends_with('*') { demangled.to_owned() } else { format!("{qualifiers}{name}*") };
    Parameter { name: None, spelling, kind }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "// .entry commented(.param .u32 a)\n.file 1 \"a//b .entry quoted()\"\n\
        .visible .entry plain(\n.param .u64 .ptr .align 1 a, /* ) */ .param .f32 b,\n.param .align 4 .b8 c[12]\n) {}\n\
        .entry _Z5scalefPKfl(.param .f32 a, .param .u64 b, .param .u64 c) {}\n.entry bare {}";

    fn described(ptx: &str) -> Vec<String> {
        let spellings = |entry: &Entry| entry.parameters.iter().map(|it| it.spelling.clone()).collect::<Vec<_>>();
        entries_of_ptx(ptx).iter().map(|entry| format!("{}: {}", entry.name, spellings(entry).join("; "))).collect()
    }

    #[test]
    fn ptx_reveals_sizes_and_its_symbols_reveal_types() {
        let plain = "plain: pointer or integer of 8 bytes; float of 4 bytes; struct";
        assert_eq!(described(PTX), ["scale: float; const float*; long", "bare: ", plain]);
    }

    #[test]
    fn ptx_that_is_cut_short_yields_no_more_kernels() {
        assert!((0..PTX.len()).all(|length| described(&PTX[..length]).len() <= 3));
    }
}
