//! Checks that a binary is whole. The driver takes no length, and would read past the end of one that is cut short.

use crate::model::{Error, Result};

pub const ELF: &[u8] = b"\x7fELF";
const FATBIN: &[u8] = &[0x50, 0xed, 0x55, 0xba];
/// `SHT_NOBITS`, and from here on the processor's own types: such sections may have a size but no bytes.
const NO_BITS: usize = 8;
const PROCESSOR_TYPES: usize = 0x7000_0000;

/// Refuses a binary that is cut short or of no known kind. If it is PTX, this returns its text.
pub fn check(binary: &[u8]) -> Result<Option<&str>> {
    if check_whole(binary)? {
        return Ok(None);
    }
    let text = str::from_utf8(binary).ok().filter(|text| text.contains(".version"));
    text.map(Some).ok_or_else(|| Error::Argument("The binary is not PTX, a cubin or a fatbin.".to_owned()))
}

/// Refuses a cubin or a fatbin that is cut short, and returns whether the binary is either of them.
pub fn check_whole(binary: &[u8]) -> Result<bool> {
    let (kind, end) = if binary.starts_with(ELF) {
        ("cubin", elf_end(binary))
    } else if binary.starts_with(FATBIN) {
        ("fatbin", fatbin_end(binary))
    } else {
        return Ok(false);
    };
    match end {
        Some(end) if end <= binary.len() => Ok(true),
        _ => Err(Error::Argument(format!("The {kind} is cut short: it points beyond its {} bytes.", binary.len()))),
    }
}

/// A little-endian number of `size` bytes.
pub fn number(binary: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(binary.get(at..)?.get(..size)?.iter().rev().fold(0, |value, byte| value << 8 | usize::from(*byte)))
}

fn fatbin_end(binary: &[u8]) -> Option<usize> {
    number(binary, 6, 2)?.checked_add(number(binary, 8, 8)?)
}

fn elf_end(binary: &[u8]) -> Option<usize> {
    let table = |at, sizes| Some((number(binary, at, 8)?, number(binary, sizes, 2)?, number(binary, sizes + 2, 2)?));
    let end_of = |(start, size, count): (usize, usize, usize)| start.checked_add(size * count);
    let (segments, sections) = (table(0x20, 0x36)?, table(0x28, 0x3a)?);
    let mut end = end_of(segments)?.max(end_of(sections)?);
    for index in 0..sections.2 {
        let header = binary.get(sections.0 + index * sections.1..)?;
        let kind = number(header, 4, 4)?;
        if kind != NO_BITS && kind < PROCESSOR_TYPES {
            end = end.max(number(header, 0x18, 8)?.checked_add(number(header, 0x20, 8)?)?);
        }
    }
    Some(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fatbin_must_have_the_length_that_it_states() {
        let mut fatbin = [FATBIN, &[1, 0, 16, 0], &100u64.to_le_bytes(), &[0; 100]].concat();
        assert_eq!(check(&fatbin).unwrap(), None);
        fatbin.pop();
        assert!(check(&fatbin).unwrap_err().to_string().contains("cut short"));
    }

    #[test]
    fn other_bytes_are_refused() {
        assert!(check(b"__global__ void k() {}").is_err());
    }

    #[test]
    fn a_fuzzed_binary_that_is_whole_stays_so_with_more_bytes() {
        let mut cubin = [ELF, &[0; 188]].concat();
        (cubin[0x28], cubin[0x3a], cubin[0x3c], cubin[0x58], cubin[0x60]) = (64, 64, 2, 100, 92);
        let fatbin = [FATBIN, &[1, 0, 16, 0], &8u64.to_le_bytes(), &[0; 8]].concat();
        assert!(check_whole(&cubin).unwrap() && check_whole(&fatbin).unwrap());
        crate::model::fuzz::bytes(&[cubin, fatbin], |binary| {
            if let Ok(None) = check(binary) {
                assert!(check_whole(&[binary, &[0xff; 64]].concat()).unwrap());
            }
        });
    }
}
