//! Prepares a file's bytes for a compiler.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::File;
use crate::model::{Error, Result};

/// Returns the file's own bytes, except that UTF-16 becomes UTF-8, a byte order mark goes, and each line ends in LF.
pub fn prepare(file: &File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&file.bytes[..]);
    reader.read_to_end(&mut bytes).map_err(|error| Error::Argument(format!("{}: {error}", file.name)))?;
    let mut text = Vec::with_capacity(bytes.len() + 1);
    for (line, number) in lines(&bytes).zip(1..) {
        if let Some((problem, advice)) = problem_of(line) {
            return Err(Error::Argument(format!("{} {problem} in line {number}. {advice}", file.name)));
        }
        text.extend_from_slice(line);
        text.push(b'\n');
    }
    Ok(text)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let without_cr = bytes.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    without_cr.flat_map(|line| line.split(|byte| *byte == b'\r'))
}

/// In Shift-JIS, GBK and Big5, the second byte of a character can be that of a backslash. At the end of a `//` comment, a
/// compiler would take it for one, and silently make the next line a part of the comment.
fn problem_of(line: &[u8]) -> Option<(&'static str, &'static str)> {
    let ends_in_backslash = matches!(line, [.., 0x81..=0xff, b'\\']);
    if line.contains(&0) {
        Some(("holds a NUL character", "Is it a binary, or UTF-16 without a byte order mark?"))
    } else if ends_in_backslash && line.windows(2).any(|pair| pair == b"//") && str::from_utf8(line).is_err() {
        let advice =
            "The compiler would skip the next line. Save the file as UTF-8, or end the comment with a full stop.";
        Some(("has a comment whose last byte is that of a backslash", advice))
    } else {
        None
    }
}
