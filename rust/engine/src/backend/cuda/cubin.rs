//! Reads the kernels of a cubin or a fatbin. Drivers before CUDA 12.4 cannot list the kernels of a module.

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolFlags};

use super::binary::{ELF, number};
use super::ptx;
use super::signature::{self, Entry};

/// In a symbol's `st_other`, it marks a kernel.
const ENTRY_POINT: u8 = 0x10;
/// The format of an attribute whose size follows. All others have four bytes.
const SIZED: u8 = 4;
/// The attributes that describe a parameter, in kernels with up to 4 KiB of parameters and with more.
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;

/// Returns `None` for a fatbin in which everything is compressed, or for a binary that is damaged.
pub fn entries(binary: &[u8]) -> Option<Vec<Entry>> {
    if binary.starts_with(ELF) {
        return of_cubin(binary);
    }
    // Each member is the same program for another architecture.
    let mut rest = binary.get(number(binary, 6, 2)?..)?;
    loop {
        let (header, size, compressed_size) = (number(rest, 4, 4)?, number(rest, 8, 8)?, number(rest, 16, 4)?);
        let (member, after) = rest.get(header.max(1)..)?.split_at_checked(size)?;
        match str::from_utf8(member) {
            _ if compressed_size != 0 => {}
            _ if member.starts_with(ELF) => return of_cubin(member),
            Ok(text) if text.contains(".version") => return Some(ptx::entries(text)),
            _ => {}
        }
        rest = after;
    }
}

fn of_cubin(cubin: &[u8]) -> Option<Vec<Entry>> {
    let file = ElfFile64::<LittleEndian>::parse(cubin).ok()?;
    let mut entries = Vec::new();
    for symbol in file.symbols() {
        if matches!(symbol.flags(), SymbolFlags::Elf { st_other, .. } if st_other & ENTRY_POINT != 0) {
            let name = symbol.name().ok()?;
            let sizes = parameter_sizes(file.section_by_name(&format!(".nv.info.{name}"))?.data().ok()?)?;
            entries.push(Entry::new(name.to_owned(), sizes.into_iter().map(signature::sized_parameter).collect()));
        }
    }
    signature::tell_overloads_apart(&mut entries);
    Some(entries)
}

fn parameter_sizes(mut attributes: &[u8]) -> Option<Vec<usize>> {
    let mut parameters = Vec::new();
    while let [format, kind, _, _, rest @ ..] = attributes {
        let (value, after) = rest.split_at_checked(if *format == SIZED { number(attributes, 2, 2)? } else { 0 })?;
        match *kind {
            PARAMETER => parameters.push((number(value, 4, 2)?, number(value, 8, 4)? >> 18)),
            LARGE_PARAMETER => parameters.push((number(value, 4, 2)?, number(value, 8, 2)?)),
            _ => {}
        }
        attributes = after;
    }
    parameters.sort_unstable();
    parameters.into_iter().enumerate().map(|(index, (ordinal, size))| (index == ordinal).then_some(size)).collect()
}

/// These run the real NVRTC, which `./dev test` installs.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::super::nvrtc::Run;
    use super::*;

    const SOURCE: &str = r#"struct Odd { char bytes[13]; }; struct Large { int values[5000]; };
        __device__ __noinline__ int helper(int a) { return a * a; }
        extern "C" __global__ void none() {}
        extern "C" __global__ void mixed(char a, int* b, short c, Odd d, double e) { *b = helper(a + c + e); }
        extern "C" __global__ void large(int* a, Large b, float c) { *a = b.values[*a] + c; }
        namespace image { __global__ void blur(const float* a, int b) {} }"#;
    const EXPECTED: [&str; 4] = [
        "image::blur(const float*, int)",
        "large(value of 8 bytes, value of 20000 bytes, value of 4 bytes)",
        "mixed(value of 1 bytes, value of 8 bytes, value of 2 bytes, value of 13 bytes, value of 8 bytes)",
        "none()",
    ];

    fn cubin(architecture: u32) -> Vec<u8> {
        Run::compile(&crate::source::Unit::of_text("k.cu", SOURCE), &[format!("-arch=sm_{architecture}")], &[])
            .unwrap()
            .cubin()
            .unwrap()
    }

    fn signatures(binary: &[u8]) -> Option<Vec<String>> {
        let spell = |entry: Entry| {
            let parameters: Vec<_> = entry.parameters.into_iter().map(|parameter| parameter.spelling).collect();
            format!("{}({})", entry.name, parameters.join(", "))
        };
        let mut signatures: Vec<_> = entries(binary)?.into_iter().map(spell).collect();
        signatures.sort();
        Some(signatures)
    }

    fn fatbin(members: &[(&[u8], u32)]) -> Vec<u8> {
        let member = |(bytes, compressed): &(&[u8], u32)| {
            let size = (bytes.len() as u64).to_le_bytes();
            [&[2, 0, 1, 1, 64, 0, 0, 0], &size[..], &compressed.to_le_bytes(), &[0; 44], bytes].concat()
        };
        let body: Vec<u8> = members.iter().flat_map(member).collect();
        [&[0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0], &(body.len() as u64).to_le_bytes()[..], &body].concat()
    }

    #[test]
    fn a_cubin_tells_its_kernels_and_the_sizes_of_their_parameters() {
        for architecture in [75, 90] {
            assert_eq!(signatures(&cubin(architecture)).unwrap(), EXPECTED);
        }
    }

    #[test]
    fn a_fatbin_is_read_from_its_first_member_that_is_not_compressed() {
        let compressed = (&b"\x7fELF and noise"[..], 14);
        assert_eq!(signatures(&fatbin(&[compressed, (&cubin(80), 0)])).unwrap(), EXPECTED);
        assert_eq!(signatures(&fatbin(&[compressed])), None);
    }

    #[test]
    fn a_fuzzed_binary_has_no_more_kernels_than_symbols() {
        let cubin = cubin(75);
        crate::model::fuzz::bytes(&[fatbin(&[(&cubin, 0)]), cubin], |binary| {
            assert!(entries(binary).is_none_or(|entries| entries.len() <= binary.len() / 24));
        });
    }
}
