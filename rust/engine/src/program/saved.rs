//! The bytes of `Program.binary` and `Source.precompile`.
//!
//! | Bytes | Are |
//! |---|---|
//! | 8 | `MAGIC` |
//! | 4 | The format's version, little-endian |
//! | 32 | The SHA-256 of the rest |
//! | The rest | `Saved`, encoded with postcard |
//!
//! Users store these bytes, so every later Ferrule must read them. Postcard writes no names: a change to any type within
//! `Saved` or within a back end's `Module::save` takes a new version, and a reader for the old one. The tests load files of
//! each version.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::types::Types;
use super::{compile_unit, with_deep_stack};
use crate::backend::{Compiler, Precompiler};
use crate::model::{Error, Result};
use crate::source::{Includes, Source};

/// No driver's binary starts like this. As in PNG, the first and the last bytes do not survive being treated as text.
const MAGIC: &[u8; 8] = b"\x89Ferrl\r\n";
const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct Saved {
    /// The source's name, for messages.
    pub name: String,
    pub codes: Vec<Code>,
    /// What Java needs in order to launch kernels that were written in Java. It is empty for others.
    pub java: Vec<String>,
}

/// The program for one kind of device.
#[derive(Deserialize, Serialize)]
pub struct Code {
    /// As `Compiler::target` gives it.
    pub target: String,
    /// As `Module::save` gives it.
    pub module: Vec<u8>,
    pub types: Types,
}

/// Compiles CUDA source for some architectures, such as `sm_90`. It needs NVRTC, but no GPU.
pub fn precompile(
    source: &Source,
    includes: &mut dyn Includes,
    architectures: &[String],
    java: Vec<String>,
) -> Result<Vec<u8>> {
    let compilers: Vec<_> = architectures.iter().map(|name| Precompiler::new(name)).collect::<Result<_>>()?;
    let mut codes = Vec::new();
    for (compiler, target) in compilers.iter().zip(architectures) {
        let (code, _) = compile_unit(source.clone(), includes, Precompiler::dialect()?, |unit| {
            with_deep_stack(|| {
                let (module, interface) = compiler.compile(unit)?;
                Ok(Code { target: target.clone(), module, types: Types::collect(compiler, unit, interface)? })
            })
        })?;
        codes.push(code);
    }
    Ok(Saved { name: source.file.name.clone(), codes, java }.encode())
}

impl Saved {
    pub fn encode(&self) -> Vec<u8> {
        let contents = postcard::to_stdvec(self).expect("writing to a vector does not fail");
        [&MAGIC[..], &VERSION.to_le_bytes(), &Sha256::digest(&contents), &contents].concat()
    }

    /// Returns `None` for bytes of another kind, such as PTX.
    pub fn decode(binary: &[u8]) -> Result<Option<Self>> {
        if !is_ours(binary) {
            return Ok(None);
        }
        let damaged = || {
            Error::Argument(format!(
                "The binary is damaged: its {} bytes do not match their checksum. It may have been cut short, or a \
                 build may have filtered it as text.",
                binary.len()
            ))
        };
        let (version, rest) = binary.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err(Error::Argument(format!(
                "The binary is of format {version}, but this Ferrule reads only up to {VERSION}. Use a later Ferrule, \
                 or compile it again with this one."
            )));
        }
        let (checksum, contents) = rest.split_first_chunk::<32>().ok_or_else(damaged)?;
        if version == 0 || Sha256::digest(contents)[..] != checksum[..] {
            return Err(damaged());
        }
        postcard::from_bytes(contents).map(Some).map_err(|_| damaged())
    }

    /// Takes out the code that suits a device best.
    pub fn take_code_for(&mut self, compiler: &dyn Compiler, device: &str) -> Result<Code> {
        let ranked = self.codes.iter().enumerate().map(|(index, code)| Ok((compiler.rank(&code.target)?, index)));
        if let Some((Some(_), index)) = ranked.collect::<Result<Vec<_>>>()?.into_iter().max() {
            return Ok(self.codes.swap_remove(index));
        }
        let targets: Vec<_> = self.codes.iter().map(|code| code.target.as_str()).collect();
        Err(Error::Argument(format!(
            "The binary of {} was made for {}, but {device} is {}. Compile it for that too.",
            self.name,
            targets.join(" and "),
            compiler.target()?
        )))
    }
}

/// Whether the bytes have our name near their start, where treating them as text can have moved it.
fn is_ours(binary: &[u8]) -> bool {
    let name = &MAGIC[1..6];
    (1..=3).any(|start| binary.get(start..).is_some_and(|rest| rest.starts_with(name))) && binary[0] != b'/'
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Vec<u8> {
        let code = Code { target: "sm_90".to_owned(), module: vec![1; 9], types: Types::default() };
        Saved { name: "k.cu".to_owned(), codes: vec![code], java: vec!["word".to_owned()] }.encode()
    }

    #[test]
    fn no_changed_byte_and_no_cut_goes_unnoticed() {
        let whole = sample();
        assert_eq!(Saved::decode(&whole).unwrap().unwrap().java, ["word"]);
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            assert!(!matches!(Saved::decode(&changed), Ok(Some(_))), "{at}");
            assert!(!matches!(Saved::decode(&whole[..at]), Ok(Some(_))), "{at}");
        }
    }

    #[test]
    fn a_binary_that_was_treated_as_text_is_called_damaged() {
        let text = String::from_utf8_lossy(&sample()).into_owned();
        assert!(Saved::decode(text.as_bytes()).err().unwrap().to_string().contains("filtered it as text"));
    }

    #[test]
    fn fuzzed_contents_with_a_right_checksum_never_panic() {
        crate::model::fuzz::bytes(&[sample()[44..].to_vec()], |contents| {
            let binary = [&MAGIC[..], &VERSION.to_le_bytes(), &Sha256::digest(contents), contents].concat();
            if let Ok(saved) = Saved::decode(&binary) {
                assert!(saved.unwrap().encode().len() <= binary.len());
            }
        });
    }
}
