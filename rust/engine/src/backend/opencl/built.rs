//! Has the driver build a program, from source or from a binary.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::context::Context;
use super::headers::HeaderFolder;
use super::kernel::KernelHandle;
use super::query::{Query, query};
use crate::backend::Handle;
use crate::model::{Error, Result};
use crate::source::{MISSING_HEADER, Unit, quote, relocate};

const SPIRV: &[u8] = &[0x03, 0x02, 0x23, 0x07];
const FOREIGN_BINARY: &str = "It is neither SPIR-V nor a binary of this OpenCL driver.";

/// A program that has built.
pub struct Built {
    pub context: Arc<Context>,
    handle: Handle<Self>,
    pub log: String,
    /// Whether the program built only without `-cl-kernel-arg-info`, so that the driver cannot describe its parameters.
    pub is_untold: bool,
}

impl Built {
    pub fn of_source(context: &Arc<Context>, unit: &Unit) -> Result<Self> {
        log::debug!("OpenCL compiles {}.", unit.name);
        let headers = HeaderFolder::of(unit)?;
        let folder = headers.as_ref().map_or("", |headers| &headers.path);
        let text = unit.main_text(folder);
        // SAFETY: there is one string, of the stated length, which the driver copies.
        let raw =
            unsafe { context.cl.clCreateProgramWithSource(context.raw(), 1, &text.as_ptr().cast(), &text.len()) }?;
        let explain = |mut log: String| {
            log = relocate(&log, "<kernel>:", &String::from_utf8_lossy(&text));
            for (name, header) in unit.headers() {
                log = relocate(&log, &format!("{folder}{name}:"), &String::from_utf8_lossy(&header));
            }
            quote(&log, &unit.all_text())
        };
        let (subject, own) =
            (format!("{} does not compile", unit.name), headers.as_ref().and_then(|it| it.option(unit)));
        Self::build(context, raw, &subject, [own.as_slice(), &unit.options], explain)
    }

    pub fn of_binary(context: &Arc<Context>, binary: &[u8]) -> Result<Self> {
        let (cl, target) = (context.cl, context.target);
        let raw = if !binary.starts_with(SPIRV) {
            if target.platform_name() == "rusticl" && !is_mesas(binary) {
                return Err(Error::Argument(FOREIGN_BINARY.to_owned()));
            }
            let (device, none) = (target.device(), ptr::null_mut());
            // SAFETY: there is one binary, of the stated length, which the driver copies.
            unsafe { cl.clCreateProgramWithBinary(context.raw(), 1, &device, &binary.len(), &binary.as_ptr(), none) }
                .map_err(|error| error.because(FOREIGN_BINARY))?
        } else if target.version >= (2, 1)
            && target.about().text(CL_DEVICE_IL_VERSION).is_ok_and(|it| it.contains("SPIR-V"))
        {
            // SAFETY: the platform has the function, and the driver copies the bytes.
            unsafe { cl.clCreateProgramWithIL(context.raw(), binary.as_ptr().cast(), binary.len()) }?
        } else {
            return Err(Error::unavailable(
                "This OpenCL driver does not load SPIR-V. Compile the source instead.".to_owned(),
            ));
        };
        Self::build(context, raw, "The binary does not build", [&[], &[]], |log| log)
    }

    /// It takes Ferrule's options and the user's. `explain` improves a log that is not empty.
    fn build(
        context: &Arc<Context>,
        raw: cl_program,
        subject: &str,
        [own_options, options]: [&[String]; 2],
        explain: impl Fn(String) -> String,
    ) -> Result<Self> {
        let (cl, device) = (context.cl, context.target.device());
        // SAFETY: the handle is released once. The driver keeps the code for work that is pending.
        let handle = Handle::new(raw, move |raw| unsafe { cl.clReleaseProgram(raw) });
        let attempt = |own: &[&str]| {
            let all: Vec<_> =
                own.iter().copied().chain(own_options.iter().chain(options).map(String::as_str)).collect();
            let all = CString::new(all.join(" ")).map_err(|error| Error::Argument(error.to_string()))?;
            // SAFETY: without a callback, the build ends within the call.
            let outcome = unsafe { cl.clBuildProgram(raw, 1, &device, all.as_ptr(), None, ptr::null_mut()) };
            let log = query!(cl.clGetProgramBuildInfo(raw, device)).text(CL_PROGRAM_BUILD_LOG).unwrap_or_default();
            Ok::<_, Error>((outcome, if log.is_empty() { log } else { explain(log) }))
        };
        let (mut outcome, mut log) = attempt(&["-cl-kernel-arg-info"])?;
        // With that option, NVIDIA's driver 580 writes broken PTX for a kernel that has no parameters.
        let is_untold = outcome.is_err() && log.contains("ptxas") && log.contains("Parsing error");
        if is_untold {
            (outcome, log) = attempt(&[])?;
        }
        let Err(error) = outcome else { return Ok(Self { context: Arc::clone(context), handle, log, is_untold }) };
        if log.contains("file not found") {
            log = format!("{log}\n{MISSING_HEADER}");
        }
        Err(match error.code() {
            // Not every driver says so when an option is the cause.
            Some(CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BINARY | CL_INVALID_BUILD_OPTIONS) => {
                let with = if options.is_empty() { "" } else { " with " };
                Error::Compile { subject: format!("{subject}{with}{}", options.join(" ")), log }
            }
            _ => error.because(log).into(),
        })
    }

    pub fn kernel(&self, symbol: &str) -> Result<KernelHandle> {
        let cl = self.context.cl;
        let symbol = CString::new(symbol).map_err(|error| Error::Argument(error.to_string()))?;
        // SAFETY: the program has built.
        let raw = unsafe { cl.clCreateKernel(self.handle.raw(), symbol.as_ptr()) }?;
        // SAFETY: the handle is released once. The driver keeps it for work that is pending.
        Ok(Handle::new(raw, move |raw| unsafe { cl.clReleaseKernel(raw) }))
    }

    pub fn symbols(&self) -> Result<Vec<String>> {
        let (cl, raw) = (self.context.cl, self.handle.raw());
        let about = query!(cl.clGetProgramInfo(raw));
        match about.number(CL_PROGRAM_NUM_KERNELS) {
            // NVIDIA's driver 580 crashes when it is asked for the names of no kernels.
            Ok(0) => Ok(Vec::new()),
            // The build has succeeded, but for Intel's runtime a program without kernels is no executable.
            Err(error) if error.code() == Some(CL_INVALID_PROGRAM_EXECUTABLE) => Ok(Vec::new()),
            Err(error) => Err(error.into()),
            Ok(_) => Ok(about
                .text(CL_PROGRAM_KERNEL_NAMES)?
                .split(';')
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect()),
        }
    }

    /// The driver's own binary of the program, which `of_binary` can load.
    pub fn binary(&self) -> Result<Vec<u8>> {
        let (cl, raw) = (self.context.cl, self.handle.raw());
        let about = query!(cl.clGetProgramInfo(raw));
        let mut binary = vec![0u8; about.number(CL_PROGRAM_BINARY_SIZES)?];
        // The context has one device, so the list has one address.
        let mut list = binary.as_mut_ptr();
        about(CL_PROGRAM_BINARIES, size_of_val(&list), (&raw mut list).cast(), ptr::null_mut())?;
        Ok(binary)
    }
}

/// Mesa 22.3 aborts the process unless a binary is three words and SPIR-V. The words are the version 1, the size of the
/// SPIR-V and a type. Newer versions start a binary with their name, and check the rest themselves.
fn is_mesas(binary: &[u8]) -> bool {
    let is_old_form = |(header, code): (&[u8], &[u8])| {
        header[..8] == [1, code.len() as u32].map(u32::to_le_bytes).concat() && code.starts_with(SPIRV)
    };
    binary.starts_with(b"rusticl\0") || binary.split_at_checked(12).is_some_and(is_old_form)
}
