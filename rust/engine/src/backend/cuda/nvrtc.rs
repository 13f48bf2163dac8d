//! One run of NVRTC.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use ferrule_drivers::nvrtc::{self, *};

use super::text;
use crate::model::{Error, Result, log_failure};
use crate::source::MISSING_HEADER;

/// A program that has compiled.
pub struct Run {
    nvrtc: &'static Table,
    program: nvrtcProgram,
}

type Getter<T> = unsafe fn(&Table, nvrtcProgram, *mut T) -> ferrule_drivers::Result<()>;

impl Run {
    /// `expressions` name templates to instantiate.
    pub fn compile(name: &str, source: &str, options: &[String], expressions: &[String]) -> Result<Self> {
        let (nvrtc, mut program) = (nvrtc::load()?, ptr::null_mut());
        log::debug!("NVRTC compiles {name}.");
        let (c_name, c_source) = (c_string(name)?, c_string(source)?);
        // SAFETY: it copies the strings, and writes only the handle.
        unsafe {
            nvrtc.nvrtcCreateProgram(&mut program, c_source.as_ptr(), c_name.as_ptr(), 0, ptr::null(), ptr::null())
        }?;
        let run = Self { nvrtc, program };
        for expression in expressions {
            // SAFETY: it copies the string.
            unsafe { nvrtc.nvrtcAddNameExpression(program, c_string(expression)?.as_ptr()) }?;
        }
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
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
            _ if log.contains("open source file") => {
                let advice =
                    "CUDA's own are found in NVRTC's toolkit, in the pip package nvidia-cuda-runtime, or in CUDA_HOME.";
                Error::Compile {
                    subject: format!("{name} does not compile"),
                    log: format!("{log}\n{MISSING_HEADER} {advice}"),
                }
            }
            _ => Error::Compile { subject: format!("{name} does not compile"), log },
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

pub fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Argument(format!("{text:?} holds a NUL character.")))
}
