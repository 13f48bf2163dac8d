//! Launches.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::buffers::Place;
use super::built::Built;
use super::context::Context;
use super::query::{Query, query};
use crate::backend::{Function, Handle, Stream, Value};
use crate::model::{Attributes, Geometry, Limits, Parameter, Result};
use crate::system::Lanes;

pub type KernelHandle = Handle<Kernel>;

pub struct Kernel {
    /// A `cl_kernel` stores its arguments, so threads cannot launch it at once. Each queue gets its own on first use.
    instances: Lanes<Option<Instance>>,
    built: Arc<Built>,
    symbol: String,
    /// The handle of the first instance.
    raw: usize,
    parameters: Vec<Parameter>,
    attributes: Attributes,
    limits: Limits,
}

struct Instance {
    handle: KernelHandle,
    /// What each parameter was last set to. Setting one costs more than comparing it.
    settings: Vec<Setting>,
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// The parameter has not been set, or has a value that must be set again for each launch.
    Unknown,
    Scalar {
        bits: u64,
        size: usize,
    },
    Buffer {
        serial: u64,
    },
    Local {
        bytes: usize,
    },
}

impl Kernel {
    pub fn new(built: &Arc<Built>, symbol: &str, parameters: Vec<Parameter>, hints: Attributes) -> Result<Self> {
        let (context, first) = (&built.context, Instance::new(built, symbol, parameters.len())?);
        let (cl, raw, device) = (context.cl, first.handle.raw(), context.target.device());
        let (about, about_device) = (query!(cl.clGetKernelWorkGroupInfo(raw, device)), context.target.about());
        let declared_local = about.number(CL_KERNEL_LOCAL_MEM_SIZE)?;
        let limits = Limits {
            group_size: about.number(CL_KERNEL_WORK_GROUP_SIZE)?,
            group_sides: about_device.sides(CL_DEVICE_MAX_WORK_ITEM_SIZES)?,
            required_group: Some(about.sides(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?).filter(|sides| !sides.contains(&0)),
            // OpenCL states no limit, but drivers count groups in 32 bits.
            groups: [i32::MAX as usize; 3],
            cluster: [1; 3],
            local_memory: about_device.number(CL_DEVICE_LOCAL_MEM_SIZE)?.saturating_sub(declared_local),
            constant_memory: about_device.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            local_is_dynamic: false,
        };
        let attributes = Attributes { required_group: limits.required_group, local_memory: declared_local, ..hints };
        let (built, symbol, instances) = (Arc::clone(built), symbol.to_owned(), Lanes::default());
        *instances.of(0).lock() = Some(first);
        Ok(Self { instances, built, symbol, raw: raw as usize, parameters, attributes, limits })
    }
}

impl Instance {
    fn new(built: &Built, symbol: &str, parameters: usize) -> Result<Self> {
        Ok(Self { handle: built.kernel(symbol)?, settings: vec![Setting::Unknown; parameters] })
    }

    /// Sets one argument. For a slice it returns the place, which must live until the launch is enqueued.
    #[inline(never)]
    fn set(&self, context: &Context, index: usize, value: Value) -> Result<Option<Place>> {
        let set = |size, value: *const u64| {
            // SAFETY: the value has at least `size` bytes, and is of the kind that the parameter takes.
            unsafe { context.cl.clSetKernelArg(self.handle.raw(), index as cl_uint, size, value.cast()) }
        };
        let mut place = None;
        match value {
            Value::Scalar { bits, size } => set(size, &bits.to_le()),
            Value::Bytes { address, size } => set(size, address as *const u64),
            Value::Handle(handle) => set(size_of::<cl_mem>(), &handle),
            Value::Inner => unreachable!("OpenCL has no pointers within arguments"),
            Value::Local(bytes) => set(bytes.max(1), null()),
            Value::Array(span) if span.is_whole() => set(size_of::<cl_mem>(), &(span.buffer.raw as u64)),
            Value::Array(span) => set(size_of::<cl_mem>(), &(place.insert(context.exact_place_of(span)?).mem as u64)),
        }?;
        Ok(place)
    }
}

impl Function for Kernel {
    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn driver_handle(&self) -> usize {
        self.raw
    }

    fn launch(&self, stream: &Stream, lane: usize, geometry: &Geometry, values: &[Value]) -> Result<()> {
        let (context, mut instance) = (&*self.built.context, self.instances.of(lane).lock());
        let instance = match &mut *instance {
            Some(instance) => instance,
            empty => empty.insert(Instance::new(&self.built, &self.symbol, self.parameters.len())?),
        };
        let mut slices = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let wanted = match *value {
                Value::Scalar { bits, size } => Setting::Scalar { bits, size },
                Value::Array(ref span) if span.is_whole() => Setting::Buffer { serial: span.buffer.serial },
                Value::Local(bytes) => Setting::Local { bytes },
                Value::Array(_) | Value::Bytes { .. } | Value::Handle(_) | Value::Inner => Setting::Unknown,
            };
            if wanted == Setting::Unknown || wanted != instance.settings[index] {
                instance.settings[index] = Setting::Unknown;
                slices.extend(instance.set(context, index, *value)?);
                instance.settings[index] = wanted;
            }
        }
        let items: [usize; 3] = std::array::from_fn(|axis| geometry.groups[axis] * geometry.group[axis]);
        let (cl, kernel, dimensions) = (context.cl, instance.handle.raw(), geometry.dimensions as cl_uint);
        let (items, group) = (items.as_ptr(), geometry.group.as_ptr());
        // SAFETY: every argument is set, and both sizes have three sides.
        Ok(unsafe {
            cl.clEnqueueNDRangeKernel(stream.raw(), kernel, dimensions, null(), items, group, 0, null(), null_mut())
        }?)
    }
}
