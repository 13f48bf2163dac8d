//! The OpenCL back end, for platforms and devices of version 1.2 and later.

mod backend;
mod buffers;
mod built;
mod context;
mod headers;
mod image;
mod interop;
mod kernel;
mod memory;
mod probe;
mod program;
mod query;
mod shortcuts;
mod signature;

use std::ptr;
use std::sync::Arc;

use ferrule_drivers::opencl::{self, *};

use self::backend::OpenCl;
use self::query::{Query, query};
use crate::backend::{Found, Survey};
use crate::model::{DeviceInfo, DeviceKind, Error, Result};

const OLDEST: (u32, u32) = (1, 2);

pub(crate) fn discover(survey: &mut Survey) -> Result<()> {
    let cl = opencl::load()?;
    // SAFETY: `list` passes a count and memory for that many handles.
    let platforms =
        list(CL_PLATFORM_NOT_FOUND_KHR, |count, to, found| unsafe { cl.clGetPlatformIDs(count, to, found) })?;
    for platform in platforms {
        // One broken driver does not hide the others.
        if let Err(error) = discover_on(cl, platform, survey) {
            survey.misses.push(error.to_string());
        }
    }
    opencl::mend_drivers();
    let unloadable = opencl::unloadable_drivers();
    if survey.devices.is_empty() {
        // Whoever has a driver that does not load needs no advice to install one.
        let advice = if unloadable.is_empty() { format!("\n{}.", opencl::ADVICE) } else { String::new() };
        survey.misses.push(format!("The OpenCL loader is installed, but it has no usable device.{advice}"));
    }
    survey.misses.extend(unloadable);
    Ok(())
}

fn discover_on(cl: &'static Table, platform: cl_platform_id, survey: &mut Survey) -> Result<()> {
    let about = query!(cl.clGetPlatformInfo(platform));
    // The loader exports every function, and jumps to null for one that an old platform lacks.
    let name = about.text(CL_PLATFORM_NAME)?;
    let version = checked_version(&name, &about.text(CL_PLATFORM_VERSION)?)?;
    // SAFETY: `list` passes a count and memory for that many handles.
    let devices = list(CL_DEVICE_NOT_FOUND, |count, to, found| unsafe {
        cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, to, found)
    })?;
    if devices.is_empty() {
        let advice = if name == "rusticl" { " Name Mesa's driver in RUSTICL_ENABLE, such as llvmpipe." } else { "" };
        survey.misses.push(format!("The OpenCL platform {name} has no device.{advice}"));
    }
    for device in devices {
        let target = Target { cl, platform: platform as usize, device: device as usize, version };
        match target.describe(format!("opencl:{}", survey.devices.len())) {
            Ok(info) => survey.devices.push(Found {
                info,
                handle: target.device,
                open: Box::new(move |info, context| Ok(Arc::new(OpenCl::open(target, info, context)?))),
            }),
            Err(error) => survey.misses.push(error.to_string()),
        }
    }
    Ok(())
}

/// Calls a function that lists handles, first for their count. The status `none` means that there are none.
fn list<T>(
    none: i32,
    call: impl Fn(cl_uint, *mut *mut T, *mut cl_uint) -> ferrule_drivers::Result<()>,
) -> Result<Vec<*mut T>> {
    let mut count = 0;
    match call(0, ptr::null_mut(), &mut count) {
        Err(error) if error.code() == Some(none) => count = 0,
        outcome => outcome?,
    }
    let mut handles = vec![ptr::null_mut(); count as usize];
    if count > 0 {
        call(count, handles.as_mut_ptr(), ptr::null_mut())?;
    }
    Ok(handles)
}

/// Reads `OpenCL 3.0 and more`.
fn checked_version(name: &str, text: &str) -> Result<(u32, u32)> {
    let numbers = text.split_whitespace().nth(1).and_then(|version| version.split_once('.'));
    let version = numbers.and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
    version.filter(|version| *version >= OLDEST).ok_or_else(|| {
        Error::unavailable(format!("{name} has {text}, but Ferrule needs OpenCL 1.2. Install a newer driver."))
    })
}

/// A device that need not be open.
#[derive(Clone, Copy)]
struct Target {
    cl: &'static Table,
    platform: usize,
    device: usize,
    /// The OpenCL version of the platform.
    version: (u32, u32),
}

impl Target {
    fn device(self) -> cl_device_id {
        self.device as cl_device_id
    }

    fn about(self) -> impl Query {
        let (cl, device) = (self.cl, self.device());
        query!(cl.clGetDeviceInfo(device))
    }

    fn platform_name(self) -> String {
        let (cl, platform) = (self.cl, self.platform as cl_platform_id);
        query!(cl.clGetPlatformInfo(platform)).text(CL_PLATFORM_NAME).unwrap_or_default()
    }

    fn describe(self, id: String) -> Result<DeviceInfo> {
        let about = self.about();
        let (name, version) = (about.text(CL_DEVICE_NAME)?, about.text(CL_DEVICE_VERSION)?);
        checked_version(&name, &version)?;
        if about.number(CL_DEVICE_AVAILABLE)? == 0 {
            return Err(Error::unavailable(format!("{name} says that it is not available.")));
        }
        let is_little = about.number(CL_DEVICE_ENDIAN_LITTLE)? != 0;
        if is_little != cfg!(target_endian = "little") {
            let order = if is_little { "little" } else { "big" };
            return Err(Error::unavailable(format!(
                "{name} is {order}-endian, unlike the host, and no bytes are swapped."
            )));
        }
        let kind = match about.number(CL_DEVICE_TYPE)? as cl_device_type {
            bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            _ => DeviceKind::Accelerator,
        };
        Ok(DeviceInfo {
            id,
            name,
            vendor: about.text(CL_DEVICE_VENDOR)?,
            driver: version,
            kind,
            compute_units: about.number(CL_DEVICE_MAX_COMPUTE_UNITS)?,
            memory: about.number(CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: about.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_memory: about.number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            max_group_size: about.number(CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            slice_alignment: (about.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 8).max(1),
            // Deprecated since 2.0, so a driver may refuse the question.
            shares_host_memory: about
                .number(CL_DEVICE_HOST_UNIFIED_MEMORY)
                .map_or(kind == DeviceKind::Cpu, |it| it != 0),
            // Apple's GPUs have no doubles, but report a preferred vector width for them. Some drivers refuse the question.
            has_double: about.number(CL_DEVICE_DOUBLE_FP_CONFIG).is_ok_and(|abilities| abilities != 0),
            has_long_atomics: about.text(CL_DEVICE_EXTENSIONS).is_ok_and(|it| it.contains("cl_khr_int64_base_atomics")),
            has_exact_division: about
                .number(CL_DEVICE_SINGLE_FP_CONFIG)
                .is_ok_and(|abilities| abilities as cl_device_fp_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0),
        })
    }
}
