//! Finds what a text may include, whatever conditions or comments it stands in. The compiler decides what it does include.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum Mention {
    /// A file's name in `#include` or `__has_include`. The range has the quotes or brackets too.
    Name(String, Range<usize>),
    /// What follows `#include` or `__has_include(` in place of a name.
    Macro(String),
    /// An object-like macro and its replacement.
    Definition(String, String),
    PragmaOnce,
}

/// Each line of `text` ends in LF.
pub fn mentions(text: &[u8]) -> Vec<Mention> {
    let (mut found, mut end) = (Vec::new(), 0);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        end += line.len();
        // A part that reaches to the line's end tells its own place by its length.
        let operand = |rest: &[u8]| match quoted(rest) {
            Some(name) => Mention::Name(lossy(name), end - rest.len()..end - rest.len() + name.len() + 2),
            None => Mention::Macro(lossy(word(rest).0)),
        };
        let directive = line.trim_ascii_start().strip_prefix(b"#").map(word);
        match directive {
            Some((b"include", rest)) => found.push(operand(rest)),
            // Only the compiler knows which folder comes next.
            Some((b"include_next", _)) => found.push(Mention::Macro(String::new())),
            Some((b"pragma", rest)) if word(rest).0 == b"once" => found.push(Mention::PragmaOnce),
            Some((b"define", rest)) => found.push(definition(rest)),
            _ => {}
        }
        let mut rest = line;
        while let Some(after) = after(rest, b"__has_include") {
            // A fallback such as `#define __has_include(x) 0` asks for nothing.
            let is_defined = matches!(directive, Some((b"define", name)) if name.starts_with(b"__has_include"));
            let argument = after.trim_ascii_start().strip_prefix(b"(").filter(|_| !is_defined);
            found.extend(argument.map(|argument| operand(argument.trim_ascii_start())));
            rest = after;
        }
    }
    found
}

/// The name within the quotes or angle brackets that a text starts with.
pub fn quoted(text: &[u8]) -> Option<&[u8]> {
    let (open, rest) = text.split_first()?;
    let close = match open {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    Some(&rest[..rest.iter().position(|byte| *byte == close)?])
}

/// The identifier that a text starts with after any spaces, and what follows it after any spaces.
pub fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    (&text[..length], text[length..].trim_ascii_start())
}

fn definition(text: &[u8]) -> Mention {
    let (name, value) = word(text);
    Mention::Definition(lossy(name), lossy(value.trim_ascii_end()))
}

fn after<'a>(text: &'a [u8], wanted: &[u8]) -> Option<&'a [u8]> {
    memchr::memmem::find(text, wanted).map(|at| &text[at + wanted.len()..])
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = " # include \"a b.h\" // c\n#include<d>\n#include E\n#define E \"e.h\"\n\
        #if __has_include (\"f\") || defined(__has_include)\n#define __has_include(x) 0\n#pragma once\n";

    #[test]
    fn names_macros_and_definitions_are_found() {
        let name = |name: &str| {
            let start = SAMPLE.find(&format!("\"{name}\"")).or(SAMPLE.find(&format!("<{name}>"))).unwrap();
            Mention::Name(name.into(), start..start + name.len() + 2)
        };
        let definition = |name: &str, value: &str| Mention::Definition(name.into(), value.into());
        let expected = [
            name("a b.h"),
            name("d"),
            Mention::Macro("E".into()),
            definition("E", "\"e.h\""),
            name("f"),
            definition("__has_include", "(x) 0"),
            Mention::PragmaOnce,
        ];
        assert_eq!(mentions(SAMPLE.as_bytes()), expected);
    }

    #[test]
    fn each_range_in_a_fuzzed_text_has_its_name() {
        crate::model::fuzz::text(&[SAMPLE], |text| {
            for mention in mentions(text.as_bytes()) {
                if let Mention::Name(name, range) = mention {
                    assert_eq!(text[range.start + 1..range.end - 1], name);
                }
            }
        });
    }
}
