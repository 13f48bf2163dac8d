//! Asks the driver for a kernel's parameters.

use std::ptr;

use ferrule_drivers::opencl::*;

use super::kernel::KernelHandle;
use super::query::{Query, query};
use super::typedefs::Typedefs;
use crate::Result;
use crate::signature::{Kind, Parameter, Type};

/// A parameter whose type may be a typedef still.
pub struct Declared {
    name: Option<String>,
    /// The value's type, or what a pointer points to. Empty if the driver does not tell.
    type_name: String,
    space: cl_kernel_arg_address_qualifier,
    is_const: bool,
    /// An image or a pipe.
    is_object: bool,
}

pub fn declared(cl: &'static Table, kernel: &KernelHandle) -> Result<Vec<Declared>> {
    let raw = kernel.raw();
    let count = query!(cl.clGetKernelInfo(raw)).number(CL_KERNEL_NUM_ARGS)? as cl_uint;
    let read = |index| match told(query!(cl.clGetKernelArgInfo(raw, index))) {
        Err(error) if error.code() == Some(CL_KERNEL_ARG_INFO_NOT_AVAILABLE) => Ok(guessed(cl, kernel, index)),
        outcome => Ok(outcome?),
    };
    (0..count).map(read).collect()
}

fn told(about: impl Query) -> ferrule_drivers::Result<Declared> {
    let type_name = about.text(CL_KERNEL_ARG_TYPE_NAME)?;
    Ok(Declared {
        name: Some(about.text(CL_KERNEL_ARG_NAME)?).filter(|name| !name.is_empty()),
        type_name: type_name.strip_suffix('*').unwrap_or(&type_name).trim_end().to_owned(),
        space: about.number(CL_KERNEL_ARG_ADDRESS_QUALIFIER)? as u32,
        is_const: about.number(CL_KERNEL_ARG_TYPE_QUALIFIER)? & CL_KERNEL_ARG_TYPE_CONST as usize != 0,
        is_object: about.number(CL_KERNEL_ARG_ACCESS_QUALIFIER)? as u32 != CL_KERNEL_ARG_ACCESS_NONE,
    })
}

/// A binary may carry no signature. But only a pointer takes a null value, and only a local one takes any size, and
/// that is enough to keep a `long` from being taken for a buffer.
fn guessed(cl: &Table, kernel: &KernelHandle, index: cl_uint) -> Declared {
    // SAFETY: a null value is not read.
    let takes_null = |size| unsafe { cl.clSetKernelArg(kernel.raw(), index, size, ptr::null()) }.is_ok();
    let space = match (takes_null(size_of::<cl_mem>()), takes_null(1)) {
        (true, true) => CL_KERNEL_ARG_ADDRESS_LOCAL,
        (true, false) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
        (false, _) => CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    Declared { name: None, type_name: String::new(), space, is_const: false, is_object: false }
}

impl Declared {
    /// The type, if its name alone tells it.
    fn evident(&self) -> Option<Type> {
        let name = self.type_name.as_str();
        let is_opaque = ["struct ", "union ", "sampler_t", "queue_t"].iter().any(|start| name.starts_with(start));
        match name {
            "" => Some(Type::Unknown),
            _ if self.is_object || is_opaque || name.contains(['*', '[', '(']) => Some(Type::Other),
            _ => Type::built_in(name, 8),
        }
    }

    /// The name of a type that only the compiler can explain.
    pub fn unresolved(&self) -> Option<&str> {
        self.evident().is_none().then_some(&self.type_name)
    }

    pub fn resolve(&self, typedefs: &Typedefs) -> Parameter {
        let ty = self.evident().or_else(|| typedefs.get(&self.type_name).copied()).unwrap_or(Type::Unknown);
        let name = if self.type_name.is_empty() { "unknown" } else { &self.type_name };
        let pointer =
            |space| format!("{space} {}{name}*", if self.is_const && space != "constant" { "const " } else { "" });
        let (spelling, kind) = match self.space {
            _ if self.is_object => (name.to_owned(), Kind::Value(Type::Other)),
            CL_KERNEL_ARG_ADDRESS_GLOBAL => (pointer("global"), Kind::Pointer { to: ty, read_only: self.is_const }),
            CL_KERNEL_ARG_ADDRESS_CONSTANT => (pointer("constant"), Kind::Pointer { to: ty, read_only: true }),
            CL_KERNEL_ARG_ADDRESS_LOCAL => (pointer("local"), Kind::Local(ty)),
            _ => (name.to_owned(), Kind::Value(ty)),
        };
        Parameter { name: self.name.clone(), spelling, kind }
    }
}
