//! Loaded modules.

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::cuda::*;

use super::compiler::Compiled;
use super::context::Context;
use super::function::CudaFunction;
use super::nvrtc::c_string;
use super::signature::{self, Entry};
use super::{binary, cubin, probe, ptx, text};
use crate::backend::{Function, Handle, Interface, Module, Variable};
use crate::model::{Error, Result};

pub struct CudaModule {
    context: Arc<Context>,
    module: Handle<Self>,
    /// The signatures and the code. For a module that was loaded from a binary, the code is not kept.
    compiled: Compiled,
}

impl CudaModule {
    pub fn of_compiled(context: &Arc<Context>, compiled: Compiled) -> Result<Self> {
        Ok(Self { context: Arc::clone(context), module: load(context, &compiled.image)?, compiled })
    }

    pub fn of_binary(context: &Arc<Context>, image: &[u8]) -> Result<Self> {
        let ptx = binary::check(image)?;
        let module = load(context, image)?;
        let entries = match ptx {
            Some(ptx) => ptx::entries(ptx),
            None if context.gpu.cu.cuModuleEnumerateFunctions.exists() => {
                context.run(|cu| entries_of_module(cu, &module))?
            }
            None => cubin::entries(image).ok_or_else(|| {
                Error::unavailable(
                    "The kernels of this binary cannot be listed: a driver before CUDA 12.4 does not tell them, and its \
                     contents are compressed. Build it with nvcc --no-compress, or install driver 550 or newer."
                        .to_owned(),
                )
            })?,
        };
        let compiled = Compiled { entries, globals: ptx.map(ptx::globals).unwrap_or_default(), ..Compiled::default() };
        Ok(Self { context: Arc::clone(context), module, compiled })
    }
}

fn load(context: &Arc<Context>, image: &[u8]) -> Result<Handle<CudaModule>> {
    // PTX must end in a NUL.
    let image = [image, &[0]].concat();
    let mut log = vec![0u8; 16 << 10];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
    // SAFETY: the image is whole, and the log has the stated size.
    let outcome = context.create(|cu, raw| unsafe {
        cu.cuModuleLoadDataEx(raw, image.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr())
    });
    let raw = outcome.map_err(|error| match text(&log) {
        log if log.is_empty() => error.into(),
        log => Error::Compile { subject: format!("{error} The driver says"), log },
    })?;
    let context = Arc::clone(context);
    // SAFETY: the handle is released once, after the work that uses it.
    Ok(Handle::new(raw, move |raw| context.clean_up(|cu| unsafe { cu.cuModuleUnload(raw) })))
}

/// Asks the driver, which tells names and sizes since CUDA 12.4.
fn entries_of_module(cu: &Table, module: &Handle<CudaModule>) -> ferrule_drivers::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    // SAFETY: the handles are live, `functions` has the stated length, and a name lives as long as its module.
    unsafe {
        let mut count = 0;
        cu.cuModuleGetFunctionCount(&mut count, module.raw())?;
        let mut functions = vec![ptr::null_mut(); count as usize];
        if count > 0 {
            cu.cuModuleEnumerateFunctions(functions.as_mut_ptr(), count, module.raw())?;
        }
        for function in functions {
            let (mut symbol, mut size, mut parameters) = (ptr::null(), 0, Vec::new());
            cu.cuFuncLoad(function)?;
            cu.cuFuncGetName(&mut symbol, function)?;
            loop {
                match cu.cuFuncGetParamInfo(function, parameters.len(), &mut 0, &mut size) {
                    Ok(()) => parameters.push(signature::sized_parameter(size)),
                    Err(error) if error.code() == Some(CUDA_ERROR_INVALID_VALUE as i32) => break,
                    Err(error) => return Err(error),
                }
            }
            entries.push(Entry::new(CStr::from_ptr(symbol).to_string_lossy().into_owned(), parameters));
        }
    }
    signature::tell_overloads_apart(&mut entries);
    Ok(entries)
}

impl Module for CudaModule {
    fn log(&self) -> &str {
        &self.compiled.log
    }

    fn kernel_names(&self) -> Vec<String> {
        self.compiled.entries.iter().map(|entry| entry.name.clone()).collect()
    }

    fn function(&self, index: usize) -> Result<Box<dyn Function>> {
        let (context, entry) = (&self.context, &self.compiled.entries[index]);
        let symbol = c_string(&entry.symbol)?;
        // SAFETY: the module is live, and it writes only the handle.
        let raw =
            context.create(|cu, raw| unsafe { cu.cuModuleGetFunction(raw, self.module.raw(), symbol.as_ptr()) })?;
        Ok(Box::new(CudaFunction::new(context, raw, entry)?))
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let globals = &self.compiled.globals;
        let global = globals.iter().find(|global| global.name == name);
        let (symbol, mut address, mut bytes) = (c_string(global.map_or(name, |global| &global.symbol))?, 0, 0);
        // SAFETY: the module is live, and it writes only the address and the size.
        let find = |cu: &Table| unsafe {
            cu.cuModuleGetGlobal_v2(&mut address, &mut bytes, self.module.raw(), symbol.as_ptr())
        };
        match self.context.run(find) {
            Err(error) if error.code() == Some(CUDA_ERROR_NOT_FOUND as i32) => {
                let names: Vec<_> = globals.iter().map(|global| global.name.as_str()).collect();
                let has = if names.is_empty() { String::new() } else { format!(" It has: {}.", names.join(", ")) };
                return Err(Error::Argument(format!("The program has no variable \"{name}\".{has}")));
            }
            outcome => outcome?,
        }
        let (is_constant, element) = (global.is_some_and(|global| global.is_constant), probe::element_of(name));
        Ok(Variable { address: address as usize, bytes, is_constant, element })
    }

    fn interface(&self) -> Interface {
        self.compiled.interface()
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(self.compiled.save())
    }
}
