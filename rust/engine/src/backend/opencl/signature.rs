//! Asks the driver for a kernel's parameters and attributes.

use std::ptr;

use ferrule_drivers::opencl::*;
use serde::{Deserialize, Serialize};

use super::kernel::KernelHandle;
use super::probe::Typedefs;
use super::query::{Query, query};
use crate::model::{Attributes, Error, ImageAccess, ImageShape, Kind, Parameter, Result, Space, Type};
use crate::source::Unit;

/// A parameter as the driver reports it. Its type may be a typedef that has not been resolved yet.
#[derive(Deserialize, Serialize)]
pub struct Declared {
    name: Option<String>,
    /// The value's type, or what a pointer points to. Empty if the driver does not tell.
    type_name: String,
    space: cl_kernel_arg_address_qualifier,
    qualifiers: cl_kernel_arg_type_qualifier,
    /// Only an image or a pipe has an access qualifier.
    access: Option<ImageAccess>,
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
        // PoCL's macros rename whatever has the name of a built-in function, such as `length`.
        name: Some(about.text(CL_KERNEL_ARG_NAME)?.trim_start_matches("_cl_").to_owned()).filter(|it| !it.is_empty()),
        type_name: type_name.strip_suffix('*').unwrap_or(&type_name).trim_end().to_owned(),
        space: about.number(CL_KERNEL_ARG_ADDRESS_QUALIFIER)? as u32,
        qualifiers: about.number(CL_KERNEL_ARG_TYPE_QUALIFIER)? as _,
        access: match about.number(CL_KERNEL_ARG_ACCESS_QUALIFIER)? as u32 {
            CL_KERNEL_ARG_ACCESS_READ_ONLY => Some(ImageAccess::ReadOnly),
            CL_KERNEL_ARG_ACCESS_WRITE_ONLY => Some(ImageAccess::WriteOnly),
            CL_KERNEL_ARG_ACCESS_READ_WRITE => Some(ImageAccess::ReadWrite),
            _ => None,
        },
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
    Declared { name: None, type_name: String::new(), space, qualifiers: 0, access: None }
}

impl Declared {
    /// The type, if its name alone tells it.
    fn evident(&self) -> Option<Type> {
        let name = self.type_name.as_str();
        let is_opaque = ["struct ", "union ", "sampler_t", "queue_t"].iter().any(|start| name.starts_with(start));
        let atomic = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("_Atomic(")?.strip_suffix(')'));
        match name {
            "" => Some(Type::Unknown),
            _ if atomic.is_some_and(|name| Type::built_in(name, 8).is_some()) => Type::built_in(atomic?, 8),
            _ if self.access.is_some() || is_opaque || name.contains(['*', '[', '(']) => Some(Type::Other),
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
        let has = |qualifier| self.qualifiers & qualifier != 0;
        let value = Parameter { name: self.name.clone(), ..Parameter::value(name, ty) };
        if let Some(access) = self.access {
            let dimensions =
                [("image1d_t", 1), ("image2d_t", 2), ("image3d_t", 3), ("image2d_array_t", ImageShape::ARRAY)]
                    .iter()
                    .find(|it| name.ends_with(it.0))
                    .map_or(0, |it| it.1);
            let spelling = format!("{} {name}", ["read_only", "write_only", "read_write"][access as usize]);
            return Parameter { spelling, space: Space::Global, kind: Kind::Image { dimensions, access }, ..value };
        }
        let (is_const, is_volatile) = (has(CL_KERNEL_ARG_TYPE_CONST), has(CL_KERNEL_ARG_TYPE_VOLATILE));
        let (space, word, kind) = match self.space {
            CL_KERNEL_ARG_ADDRESS_GLOBAL => (Space::Global, "global", Kind::Pointer { to: ty, read_only: is_const }),
            CL_KERNEL_ARG_ADDRESS_CONSTANT => (Space::Constant, "constant", Kind::Pointer { to: ty, read_only: true }),
            CL_KERNEL_ARG_ADDRESS_LOCAL => (Space::Local, "local", Kind::Local(ty)),
            _ if name == "sampler_t" => return Parameter { kind: Kind::Sampler, ..value },
            _ => return value,
        };
        let spelled = |is: bool, word| if is { word } else { "" };
        let qualifiers = [spelled(is_const && space != Space::Constant, "const "), spelled(is_volatile, "volatile ")];
        let (spelling, is_restrict) =
            (format!("{word} {}{name}*", qualifiers.concat()), has(CL_KERNEL_ARG_TYPE_RESTRICT));
        Parameter {
            spelling,
            space,
            is_const: is_const || space == Space::Constant,
            is_volatile,
            is_restrict,
            kind,
            ..value
        }
    }
}

/// Reads `work_group_size_hint(4, 2, 1) vec_type_hint(float4)`, in which drivers put spaces where they please.
pub fn hints(cl: &'static Table, kernel: &KernelHandle) -> Attributes {
    let raw = kernel.raw();
    let text: String = query!(cl.clGetKernelInfo(raw)).text(CL_KERNEL_ATTRIBUTES).unwrap_or_default();
    let text: String = text.split_whitespace().collect();
    let value = |name| Some(text.split_once(name)?.1.split_once(')')?.0);
    let sides = |list: &str| list.split(',').map(|side| side.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok();
    Attributes {
        group_hint: value("work_group_size_hint(").and_then(sides),
        vector_hint: value("vec_type_hint(").map(|name| name.replace("unsigned", "u")),
        ..Attributes::default()
    }
}

/// `endian(host)` and `endian(device)` are the same on every device that is listed. Compilers ignore the attribute, so
/// one that names the other order would give wrong numbers in silence.
pub fn check_byte_order(unit: &Unit) -> Result<()> {
    let (own, other) = if cfg!(target_endian = "little") { ("little", "big") } else { ("big", "little") };
    let asks = |line: &&str| {
        let code = line.split("//").next().unwrap_or_default();
        let attribute = code.split_once("__attribute__").map_or("", |(_, attribute)| attribute);
        attribute.split_whitespace().collect::<String>().contains(&format!("endian({other})"))
    };
    unit.all_text().lines().find(asks).map_or(Ok(()), |line| {
        Err(Error::Argument(format!(
            "{} asks for {other}-endian data, but the host and the device are {own}-endian, and no bytes are swapped:\n{line}",
            unit.name
        )))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_type_name_keeps_a_global_parameter_a_pointer() {
        crate::model::fuzz::text(&["float", "unsigned int", "uchar16", "struct Body", "half3", "int[4]"], |name| {
            let space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
            let declared = Declared { name: None, type_name: name.to_owned(), space, qualifiers: 0, access: None };
            let Kind::Pointer { to, .. } = declared.resolve(&Typedefs::new()).kind else { panic!("no pointer") };
            assert!(!matches!(to, Type::Vector(_, lanes) if !(1..=16).contains(&lanes)));
        });
    }
}
