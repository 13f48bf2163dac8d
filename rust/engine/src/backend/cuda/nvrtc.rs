//! One run of NVRTC.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use ferrule_drivers::nvrtc::{self, *};

use super::{text, toolkit};
use crate::model::{Error, Result, log_failure};
use crate::source::{MISSING_HEADER, Unit, missing_name, numbered_name};

/// A program that has compiled.
pub struct Run {
    nvrtc: &'static Table,
    program: nvrtcProgram,
}

type Getter<T> = unsafe fn(&Table, nvrtcProgram, *mut T) -> ferrule_drivers::Result<()>;

impl Run {
    /// `expressions` name templates to instantiate.
    pub fn compile(unit: &Unit, options: &[String], expressions: &[String]) -> Result<Self> {
        let (nvrtc, name, mut program) = (nvrtc::load()?, &unit.name, ptr::null_mut());
        log::debug!("NVRTC compiles {name}.");
        let alias = |(name, index): (&String, &usize)| {
            (name.clone(), format!("#include \"{}\"\n", numbered_name(*index)).into_bytes().into())
        };
        let (mut names, mut texts) = (Vec::new(), Vec::new());
        for (name, text) in unit.headers().into_iter().chain(unit.aliases.iter().map(alias)) {
            names.push(c_string(name)?);
            texts.push(c_string(text)?);
        }
        let (c_name, source) = (c_string(name)?, c_string(unit.main_text(""))?);
        // SAFETY: both lists have this length. It copies the strings, and writes only the handle.
        unsafe {
            let (count, texts, names) = (names.len() as i32, pointers(&texts), pointers(&names));
            nvrtc.nvrtcCreateProgram(
                &mut program,
                source.as_ptr(),
                c_name.as_ptr(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            )
        }?;
        let run = Self { nvrtc, program };
        for expression in expressions {
            // SAFETY: it copies the string.
            unsafe { nvrtc.nvrtcAddNameExpression(program, c_string(expression)?.as_ptr()) }?;
        }
        let options = options.iter().map(c_string).collect::<Result<Vec<_>>>()?;
        let pointers = pointers(&options);
        // SAFETY: the strings outlive the call.
        let Err(error) = (unsafe { nvrtc.nvrtcCompileProgram(program, pointers.len() as i32, pointers.as_ptr()) })
        else {
            return Ok(run);
        };
        let log = run.log()?;
        Err(match error.code().map(|code| code as nvrtcResult) {
            Some(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) => {
                Error::unavailable(format!("NVRTC needs its builtins library beside it, of the same version:\n{log}"))
            }
            _ if log.is_empty() => error.into(),
            _ => {
                let advice =
                    missing_name(&log).map(|header| format!("\n{MISSING_HEADER} {}", toolkit::advice_for(header)));
                Error::Compile { subject: format!("{name} does not compile"), log: log + &advice.unwrap_or_default() }
            }
        })
    }

    pub fn log(&self) -> Result<String> {
        Ok(text(&self.get(Table::nvrtcGetProgramLogSize, Table::nvrtcGetProgramLog)?))
    }

    pub fn ptx(&self) -> Result<String> {
        Ok(text(&self.get(Table::nvrtcGetPTXSize, Table::nvrtcGetPTX)?))
    }

    /// The machine code. It is empty if the target was a virtual architecture.
    pub fn cubin(&self) -> Result<Vec<u8>> {
        self.get(Table::nvrtcGetCUBINSize, Table::nvrtcGetCUBIN)
    }

    /// The symbol of one of the `expressions`.
    pub fn symbol(&self, expression: &str) -> Result<String> {
        let mut symbol = ptr::null();
        // SAFETY: on success `symbol` is a string that lives as long as the program.
        unsafe {
            self.nvrtc.nvrtcGetLoweredName(self.program, c_string(expression)?.as_ptr(), &mut symbol)?;
            Ok(CStr::from_ptr(symbol).to_string_lossy().into_owned())
        }
    }

    fn get(&self, size_of: Getter<usize>, get: Getter<c_char>) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: it writes only the size.
        unsafe { size_of(self.nvrtc, self.program, &mut size) }?;
        let mut bytes = vec![0u8; size];
        if size > 0 {
            // SAFETY: it writes as many bytes as its twin has just reported.
            unsafe { get(self.nvrtc, self.program, bytes.as_mut_ptr().cast()) }?;
        }
        Ok(bytes)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // SAFETY: the program is destroyed once.
        log_failure(unsafe { self.nvrtc.nvrtcDestroyProgram(&mut self.program) });
    }
}

/// The major and minor version.
pub fn version() -> Result<(i32, i32)> {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes only the two numbers.
    unsafe { nvrtc::load()?.nvrtcVersion(&mut major, &mut minor) }?;
    Ok((major, minor))
}

/// The compute capabilities that it has code for, such as 90.
pub fn architectures() -> Result<Vec<i32>> {
    let (nvrtc, mut count) = (nvrtc::load()?, 0);
    // SAFETY: it writes only the count.
    unsafe { nvrtc.nvrtcGetNumSupportedArchs(&mut count) }?;
    let mut architectures = vec![0; count as usize];
    // SAFETY: it writes that many numbers.
    unsafe { nvrtc.nvrtcGetSupportedArchs(architectures.as_mut_ptr()) }?;
    Ok(architectures)
}

pub fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    let refused = |_| Error::Argument(format!("{:?} holds a NUL character.", String::from_utf8_lossy(text.as_ref())));
    CString::new(text.as_ref()).map_err(refused)
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).collect()
}
