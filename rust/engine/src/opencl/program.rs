//! Builds programs from source and from binaries.

use std::ffi::CString;
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::context::Context;
use super::kernel::{Kernel, KernelHandle};
use super::query::{Query, query};
use super::signature::{self, Declared};
use super::typedefs::{self, Typedefs};
use crate::backend::{Function, Handle, Module};
use crate::source::{Unit, relocate};
use crate::{Error, Result};

const SPIRV: &[u8] = &[0x03, 0x02, 0x23, 0x07];

/// A kernel's symbol and parameters.
type Declaration = (String, Vec<Declared>);

/// A program that has built.
pub struct Built {
    pub context: Arc<Context>,
    handle: Handle<Self>,
    log: String,
    /// Whether it built only without the option that asks for its parameters.
    is_untold: bool,
}

impl Built {
    pub fn of_source(context: &Arc<Context>, name: &str, text: &str, options: &[String]) -> Result<Self> {
        // SAFETY: there is one string, of the stated length, which the driver copies.
        let raw =
            unsafe { context.cl.clCreateProgramWithSource(context.raw(), 1, &text.as_ptr().cast(), &text.len()) }?;
        Self::build(context, raw, &format!("{name} does not compile"), options, text)
    }

    fn of_binary(context: &Arc<Context>, binary: &[u8]) -> Result<Self> {
        let (cl, target) = (context.cl, context.target);
        let raw = if !binary.starts_with(SPIRV) {
            let (device, none) = (target.device(), ptr::null_mut());
            // SAFETY: there is one binary, of the stated length, which the driver copies.
            unsafe { cl.clCreateProgramWithBinary(context.raw(), 1, &device, &binary.len(), &binary.as_ptr(), none) }
                .map_err(|error| error.because("It is neither SPIR-V nor a binary of this OpenCL driver."))?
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
        Self::build(context, raw, "The binary does not build", &[], "")
    }

    fn build(context: &Arc<Context>, raw: cl_program, subject: &str, options: &[String], text: &str) -> Result<Self> {
        let (cl, device) = (context.cl, context.target.device());
        // SAFETY: the handle is released once. The driver keeps the code for work that is pending.
        let handle = Handle::new(raw, move |raw| unsafe { cl.clReleaseProgram(raw) });
        let attempt = |own: &[&str]| {
            let all: Vec<_> = own.iter().copied().chain(options.iter().map(String::as_str)).collect();
            let all = CString::new(all.join(" ")).map_err(|error| Error::Argument(error.to_string()))?;
            // SAFETY: without a callback, the build ends within the call.
            let outcome = unsafe { cl.clBuildProgram(raw, 1, &device, all.as_ptr(), None, ptr::null_mut()) };
            let log = query!(cl.clGetProgramBuildInfo(raw, device)).text(CL_PROGRAM_BUILD_LOG).unwrap_or_default();
            Ok::<_, Error>((outcome, relocate(&log, "<kernel>:", text)))
        };
        let (mut outcome, mut log) = attempt(&["-cl-kernel-arg-info"])?;
        // With that option, NVIDIA's driver 580 writes broken PTX for a kernel that has no parameters.
        let is_untold = outcome.is_err() && log.contains("ptxas") && log.contains("Parsing error");
        if is_untold {
            (outcome, log) = attempt(&[])?;
        }
        let Err(error) = outcome else { return Ok(Self { context: Arc::clone(context), handle, log, is_untold }) };
        Err(match error.code() {
            Some(CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BINARY) => Error::Compile { subject: subject.to_owned(), log },
            Some(CL_INVALID_BUILD_OPTIONS) => {
                Error::Compile { subject: format!("{subject} with {}", options.join(" ")), log }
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

    fn declarations(&self) -> Result<Vec<Declaration>> {
        let (cl, raw) = (self.context.cl, self.handle.raw());
        let symbols = query!(cl.clGetProgramInfo(raw)).text(CL_PROGRAM_KERNEL_NAMES)?;
        let declare = |symbol: &str| Ok((symbol.to_owned(), signature::declared(cl, &self.kernel(symbol)?)?));
        symbols.split(';').filter(|symbol| !symbol.is_empty()).map(declare).collect()
    }
}

pub struct Program {
    built: Built,
    kernels: Vec<Declaration>,
    typedefs: Typedefs,
}

impl Program {
    pub fn compile(context: &Arc<Context>, unit: &Unit) -> Result<Self> {
        if let Some(instance) = unit.instances.first() {
            return Err(Error::Argument(format!(
                "{instance} cannot be instantiated, since OpenCL C has no templates."
            )));
        }
        let built = Built::of_source(context, &unit.name, &unit.text, &unit.options)?;
        let mut kernels = built.declarations()?;
        let padded = built.is_untold.then(|| pad(unit, &kernels));
        if let Some(padded) = &padded {
            retell(context, padded, &mut kernels)?;
        }
        let unresolved = kernels.iter().flat_map(|(_, parameters)| parameters).filter_map(Declared::unresolved);
        let typedefs = typedefs::resolve(context, padded.as_ref().unwrap_or(unit), unresolved.collect())?;
        Ok(Self { built, kernels, typedefs })
    }

    pub fn load(context: &Arc<Context>, binary: &[u8]) -> Result<Self> {
        let built = Built::of_binary(context, binary)?;
        Ok(Self { kernels: built.declarations()?, built, typedefs: Typedefs::new() })
    }
}

/// Gives a parameter to each kernel that has none, in a unit that is compiled only to be asked about.
fn pad(unit: &Unit, kernels: &[Declaration]) -> Unit {
    let bare = kernels.iter().filter(|(_, parameters)| parameters.is_empty());
    let macros: String =
        bare.map(|(name, _)| format!("#define {name}(ferrule_void) {name}(int ferrule_unused)\n")).collect();
    Unit { text: macros + &unit.text, name: unit.name.clone(), options: unit.options.clone(), instances: Vec::new() }
}

fn retell(context: &Arc<Context>, padded: &Unit, kernels: &mut [Declaration]) -> Result<()> {
    match Built::of_source(context, &padded.name, &padded.text, &padded.options) {
        Ok(probe) if !probe.is_untold => {
            for (symbol, parameters) in kernels.iter_mut().filter(|(_, parameters)| !parameters.is_empty()) {
                *parameters = signature::declared(context.cl, &probe.kernel(symbol)?)?;
            }
        }
        _ => {
            log::warn!("The types in {} go unchecked on this driver, unless every kernel has a parameter.", padded.name)
        }
    }
    Ok(())
}

impl Module for Program {
    fn log(&self) -> &str {
        &self.built.log
    }

    fn kernel_names(&self) -> Vec<String> {
        // PoCL renames whatever is called like a built-in function, kernels too.
        self.kernels.iter().map(|(symbol, _)| symbol.strip_prefix("_cl_").unwrap_or(symbol).to_owned()).collect()
    }

    fn function(&self, index: usize) -> Result<Box<dyn Function>> {
        let (symbol, declared) = &self.kernels[index];
        let parameters = declared.iter().map(|parameter| parameter.resolve(&self.typedefs)).collect();
        Ok(Box::new(Kernel::new(&self.built.context, self.built.kernel(symbol)?, parameters)?))
    }
}

/// This runs on the first OpenCL device, which `./dev test` installs.
#[cfg(test)]
mod tests {
    use crate::{Array, Device, Direction, Extent, Grid, NativeBytes};

    use super::*;

    fn binary_of(text: &str) -> Vec<u8> {
        let (cl, mut platform, mut device) =
            (ferrule_drivers::opencl::load().unwrap(), ptr::null_mut(), ptr::null_mut());
        // SAFETY: each call writes one handle.
        unsafe {
            cl.clGetPlatformIDs(1, &mut platform, ptr::null_mut()).unwrap();
            cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, ptr::null_mut()).unwrap();
        }
        let target = super::super::Target { cl, platform: platform as usize, device: device as usize, version: (1, 2) };
        let built = Built::of_source(&Arc::new(Context::new(target).unwrap()), "k.cl", text, &[]).unwrap();
        let raw = built.handle.raw();
        let about = query!(cl.clGetProgramInfo(raw));
        let mut binary = vec![0u8; about.number(CL_PROGRAM_BINARY_SIZES).unwrap()];
        let mut list = binary.as_mut_ptr();
        about(CL_PROGRAM_BINARIES, size_of_val(&list), (&raw mut list).cast(), ptr::null_mut()).unwrap();
        binary
    }

    #[test]
    fn a_drivers_own_binary_loads_and_runs() {
        let device = Device::open("opencl:0").unwrap();
        let program =
            crate::Program::load(&device, &binary_of("kernel void store(global int* out) { *out = 42; }")).unwrap();
        let (kernel, out) = (program.kernel("store").unwrap(), Array::allocate(&device, 4, true).unwrap().unwrap());
        let grid = Grid { extent: Extent::Exactly, dimensions: 1, sides: [1; 3], group: None };
        // SAFETY: any four words are an argument. These are a long, and then an array of ints.
        let [long, array] = [[5, 4096, 0, 0], [12, out.key, 0, 4]]
            .map(|it| unsafe { std::mem::transmute::<[u64; 4], crate::Argument>(it) });
        assert!(matches!(kernel.launch(None, &grid, &[long], ""), Err(Error::Argument(_))));
        kernel.launch(None, &grid, &[array], "").unwrap();
        let mut result = 0i32;
        // SAFETY: `result` outlives the copy.
        let host = unsafe { NativeBytes::new((&raw mut result).cast(), 4, false) };
        out.region(0, 4).unwrap().transfer(Direction::Download, &host, true).unwrap();
        assert_eq!(result, 42);
    }
}
