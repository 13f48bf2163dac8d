//! Reads the kernels and variables that PTX declares.

use serde::{Deserialize, Serialize};

use super::signature::{self, Entry, split};
use crate::model::{Number, Parameter, Type};

/// A `__device__` or `__constant__` variable.
#[derive(Deserialize, Serialize)]
pub struct Global {
    pub symbol: String,
    /// The name as the source spells it.
    pub name: String,
    pub is_constant: bool,
}

pub fn entries(ptx: &str) -> Vec<Entry> {
    let code = without_comments(ptx);
    let entry = |rest: &str| {
        let rest = rest.strip_prefix(char::is_whitespace)?.trim_start();
        let (symbol, rest) = rest.split_at(rest.find(|letter| !is_in_symbol(letter))?);
        let (list, rest) = rest.trim_start().strip_prefix('(').map_or(Some(("", rest)), |list| list.split_once(')'))?;
        let mut entry = Entry::new(symbol.to_owned(), split(list).map(parameter).collect());
        let directives = rest.split(['{', ';']).next()?;
        entry.attributes.required_group = sides(directives, ".reqntid");
        entry.attributes.most_threads =
            sides(directives, ".maxntid").map(|it| it.into_iter().fold(1, usize::saturating_mul));
        entry.attributes.least_groups = sides(directives, ".minnctapersm").map(|sides| sides[0]);
        Some(entry)
    };
    let mut entries: Vec<_> = code.split(".entry").skip(1).filter_map(entry).collect();
    // A kernel may be declared before it is defined, and it is the definition that has the directives.
    entries.reverse();
    entries.sort_by(|first, second| first.symbol.cmp(&second.symbol));
    entries.dedup_by(|first, second| first.symbol == second.symbol);
    signature::tell_overloads_apart(&mut entries);
    entries
}

pub fn globals(ptx: &str) -> Vec<Global> {
    let global = |line: &str| {
        let mut words = line.split(['[', '=', ';']).next()?.split_whitespace();
        let space = words.find(|word| !matches!(*word, ".visible" | ".weak" | ".common"))?;
        let symbol =
            words.last().filter(|symbol| matches!(space, ".global" | ".const") && !symbol.starts_with(['$', '.']))?;
        Some(Global { symbol: symbol.to_owned(), name: signature::plain_name(symbol), is_constant: space == ".const" })
    };
    ptx.lines().filter_map(global).collect()
}

fn is_in_symbol(letter: char) -> bool {
    letter.is_alphanumeric() || "_$%".contains(letter)
}

/// Reads `.maxntid 128, 2`.
fn sides(directives: &str, name: &str) -> Option<[usize; 3]> {
    let mut numbers = directives.split_once(name)?.1.split('.').next()?.split(',').map(|it| it.trim().parse().ok());
    Some([numbers.next()??, numbers.next().unwrap_or(Some(1))?, numbers.next().unwrap_or(Some(1))?])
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
fn parameter(declaration: &str) -> Parameter {
    let is_type = |word: &&str| word.starts_with(['b', 'u', 's', 'f']) && ["8", "16", "32", "64"].contains(&&word[1..]);
    let mut words = declaration.split('.').skip(1).filter_map(|word| word.split_whitespace().next());
    let Some(word) = words.find(is_type) else { return Parameter::value("unknown", Type::Other) };
    let size = word[1..].parse().unwrap_or(8) / 8;
    if let Some((_, length)) = declaration.split_once('[') {
        let length = length.trim_end().trim_end_matches(']').parse().unwrap_or(0);
        return signature::sized_parameter(usize::saturating_mul(size, length));
    }
    let (ty, what) = match &word[..1] {
        "f" => (Type::Number(Number::Float(size)), "float"),
        "b" => return signature::sized_parameter(size),
        _ if size == 8 => (Type::Bits { size, integer: true }, "pointer or integer"),
        _ => (Type::Bits { size, integer: true }, "integer"),
    };
    Parameter::value(&format!("{what} of {size} bytes"), ty)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "// .entry commented(.param .u32 a)\n.file 1 \"a//b .entry quoted()\"\n\
        .visible .entry plain(\n.param .u64 .ptr .align 1 a, /* ) */ .param .f32 b,\n.param .align 4 .b8 c[12]\n) {}\n\
        .entry _Z5scalefPKfl(.param .f32 a, .param .u64 b, .param .u64 c) {}\n.entry bare {}";

    fn described(ptx: &str) -> Vec<String> {
        let spellings = |entry: &Entry| entry.parameters.iter().map(|it| it.spelling.clone()).collect::<Vec<_>>();
        entries(ptx).iter().map(|entry| format!("{}: {}", entry.name, spellings(entry).join("; "))).collect()
    }

    #[test]
    fn ptx_reveals_sizes_and_its_symbols_reveal_types() {
        let plain = "plain: pointer or integer of 8 bytes; float of 4 bytes; value of 12 bytes";
        assert_eq!(described(PTX), ["scale: float; const float*; long", "bare: ", plain]);
    }

    #[test]
    fn bounds_and_variables_are_read() {
        let ptx = ".const .align 4 .b8 _ZN1n1wE[16];\n.global .align 1 .b8 $str[2] = {97};\n\
            .visible .global .attribute(.managed) .u32 m = 3;\n.entry k()\n.maxntid 64, 2\n.minnctapersm 3 {}";
        let found: Vec<_> = globals(ptx).into_iter().map(|it| (it.name, it.is_constant)).collect();
        assert_eq!(found, [("n::w".to_owned(), true), ("m".to_owned(), false)]);
        let attributes = &entries(ptx)[0].attributes;
        assert_eq!((attributes.most_threads, attributes.least_groups), (Some(128), Some(3)));
    }

    #[test]
    fn ptx_that_is_cut_short_yields_no_more_kernels() {
        assert!((0..PTX.len()).all(|length| described(&PTX[..length]).len() <= 3));
    }

    #[test]
    fn fuzzed_ptx_yields_only_symbols_that_it_has() {
        let more = ".const .b8 _ZN1n1wE[16];\n.entry k(.param .b64 a[2])\n.maxntid 64, 2\n.reqntid 1, 2, 3 {}";
        crate::model::fuzz::text(&[PTX, more], |ptx| {
            let found = entries(ptx);
            assert!(found.len() <= ptx.matches(".entry").count());
            assert!(found.iter().all(|it| ptx.contains(&it.symbol) && it.parameters.len() <= ptx.len()));
            assert!(globals(ptx).iter().all(|it| ptx.contains(&it.symbol)));
        });
    }
}
