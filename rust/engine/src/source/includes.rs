//! Replaces `#include` lines by the files that they name.
//!
//! NVRTC has no include path and OpenCL's drivers each parse theirs differently, and neither can read a jar. The
//! preprocessor's conditions still work, since each file's text stands where its `#include` stood.

use std::fmt::Write;

use super::{File, Includes, check_size};
use crate::model::{Error, Result};

const DEEPEST: usize = 64;

pub fn expand(file: &File, includes: &mut dyn Includes, text: &mut String) -> Result<()> {
    Expander { includes, text, open: Vec::new(), seen: Vec::new() }.file(file)
}

struct Expander<'a> {
    includes: &'a mut dyn Includes,
    text: &'a mut String,
    /// The files being expanded, outermost first.
    open: Vec<String>,
    seen: Vec<String>,
}

impl Expander<'_> {
    fn file(&mut self, file: &File) -> Result<()> {
        check_size(&file.name, self.text.len() + file.text.len())?;
        if self.open.len() == DEEPEST {
            return Err(Error::Argument(format!("{} is included more than {DEEPEST} files deep.", file.name)));
        }
        self.open.push(file.name.clone());
        self.resume(file, 1);
        let (mut in_comment, mut guards) = (false, 0);
        for (line, number) in file.text.lines().zip(1..) {
            if line.contains('\0') {
                return Err(Error::Argument(format!(
                    "{} holds a NUL character in line {number}. Is it a binary, or UTF-16 without a byte order mark?",
                    file.name
                )));
            }
            let directive = line.trim_start().strip_prefix('#').filter(|_| !in_comment).map(str::trim_start);
            in_comment = ends_in_comment(line, in_comment);
            if self.replace(file, directive.unwrap_or_default(), &mut guards)? {
                self.resume(file, number + usize::from(!in_comment));
                // The replaced line may have opened a comment.
                self.text.push_str(if in_comment { "/*\n" } else { "" });
            } else {
                self.text.extend([line, "\n"]);
            }
        }
        self.text.push_str(&"#endif\n".repeat(guards));
        self.open.pop();
        Ok(())
    }

    /// Writes what stands for a directive, and says whether anything does.
    fn replace(&mut self, file: &File, directive: &str, guards: &mut usize) -> Result<bool> {
        if directive.split_whitespace().take(2).eq(["pragma", "once"]) {
            let index = self.seen.iter().position(|name| *name == file.name).unwrap_or_else(|| {
                self.seen.push(file.name.clone());
                self.seen.len() - 1
            });
            let _ = writeln!(self.text, "#ifndef FERRULE_ONCE_{index}\n#define FERRULE_ONCE_{index}");
            *guards += 1;
            return Ok(true);
        }
        let Some(name) = included_name(directive) else { return Ok(false) };
        let Some(included) = self.includes.find(&file.name, name)? else { return Ok(false) };
        // A file that includes itself has a guard, or it would not compile anywhere.
        if !self.open.contains(&included.name) {
            self.file(&included)?;
        }
        Ok(true)
    }

    fn resume(&mut self, file: &File, line: usize) {
        let name = file.name.replace('\\', "/").replace(['"', '\n', '\r'], "_");
        let _ = writeln!(self.text, "#line {line} \"{name}\"");
    }
}

pub fn included_name(directive: &str) -> Option<&str> {
    let quoted = directive.strip_prefix("include")?.trim_start().strip_prefix(['"', '<'])?;
    Some(quoted.split_once(['"', '>'])?.0)
}

/// Whether a block comment is open at the end of a line.
fn ends_in_comment(line: &str, mut in_comment: bool) -> bool {
    let (mut rest, mut quote) = (line.as_bytes(), None);
    while let [first, after @ ..] = rest {
        let mut skip = false;
        match (*first, after.first(), quote) {
            (b'*', Some(b'/'), _) if in_comment => (in_comment, skip) = (false, true),
            _ if in_comment => {}
            (b'\\', Some(_), Some(_)) => skip = true,
            (letter, _, Some(open)) if letter == open => quote = None,
            (letter @ (b'"' | b'\''), _, None) => quote = Some(letter),
            (b'/', Some(b'*'), None) => (in_comment, skip) = (true, true),
            (b'/', Some(b'/'), None) => break,
            _ => {}
        }
        rest = &after[usize::from(skip)..];
    }
    in_comment
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Headers<'a>(&'a [(&'a str, &'a str)]);

    impl Includes for Headers<'_> {
        fn find(&mut self, _: &str, name: &str) -> Result<Option<File>> {
            let found = self.0.iter().find(|(known, _)| *known == name);
            Ok(found.map(|(name, text)| File { name: (*name).into(), text: (*text).into() }))
        }
    }

    fn expanded(main: &str, headers: &[(&str, &str)]) -> Result<String> {
        let mut text = String::new();
        expand(&File { name: "main.cl".into(), text: main.into() }, &mut Headers(headers), &mut text).map(|()| text)
    }

    #[test]
    fn each_line_keeps_its_file_and_number() {
        let text = expanded("a\r\n # include \"h\"\r\nb", &[("h", "c")]).unwrap();
        assert_eq!(text, "#line 1 \"main.cl\"\na\n#line 1 \"h\"\nc\n#line 3 \"main.cl\"\nb\n");
    }

    #[test]
    fn unknown_and_commented_includes_are_left_alone() {
        let main = "#include <cuda_fp16.h>\nchar* s = \"/*\"; /* \" //\n#include \"h\"\n*/\n";
        assert_eq!(expanded(main, &[("h", "c")]).unwrap(), format!("#line 1 \"main.cl\"\n{main}"));
    }

    #[test]
    fn files_that_include_each_other_end() {
        let text = expanded("#include \"a\"", &[("a", "#include \"b\"\nA"), ("b", "#include \"a\"\nB")]).unwrap();
        assert_eq!(text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(), ["B", "A"]);
    }

    #[test]
    fn a_nul_is_refused_with_its_line() {
        assert!(expanded("a\nb\0", &[]).unwrap_err().to_string().contains("main.cl holds a NUL character in line 2"));
    }

    #[test]
    fn fuzzed_includes_end_and_lose_no_line_of_code() {
        let sample = "#include \"a\" /* x\n*/ one\n# include <b>\n\"/*\" two\0#pragma once\n#include \"b\"\nA\0#include \"a\"\nB";
        crate::model::fuzz::text(&[sample], |all| {
            let mut files = all.splitn(3, '\0');
            let [main, a, b] = [(); 3].map(|()| files.next().unwrap_or_default());
            match expanded(main, &[("a", a), ("b", b)]) {
                Ok(text) => {
                    let mut lines = text.split('\n');
                    assert!(main.lines().filter(|it| !it.contains('#')).all(|wanted| lines.any(|line| line == wanted)));
                }
                Err(error) => assert!(b.contains('\0'), "{error}"),
            }
        });
    }
}
