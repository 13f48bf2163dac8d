//! Launches.

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use ferrule_drivers::opencl::*;

use super::allocations::Place;
use super::context::Context;
use super::query::{Query, query};
use crate::backend::{Function, Handle, Stream, Value};
use crate::launch::{Geometry, Limits};
use crate::{Attributes, Parameter, Result};

pub type KernelHandle = Handle<Kernel>;

pub struct Kernel {
    context: Arc<Context>,
    handle: KernelHandle,
    parameters: Vec<Parameter>,
    attributes: Attributes,
    limits: Limits,
    /// One for each parameter. The driver remembers their values, and setting one costs more than checking it.
    set: Vec<Setting>,
}

/// What a parameter was last set to: a scalar's size and bits, or one of the kinds below and what goes with it.
/// Launches take turns already, so these are atomic only to be shared.
#[derive(Default)]
struct Setting {
    kind: AtomicUsize,
    value: AtomicU64,
}

/// Nothing that could be used again.
const STALE: usize = 0;
const BUFFER: usize = usize::MAX;
const LOCAL: usize = usize::MAX - 1;

impl Kernel {
    pub fn new(
        context: &Arc<Context>,
        handle: KernelHandle,
        parameters: Vec<Parameter>,
        hints: Attributes,
    ) -> Result<Self> {
        let (cl, raw, device) = (context.cl, handle.raw(), context.target.device());
        let (about, about_device) = (query!(cl.clGetKernelWorkGroupInfo(raw, device)), context.target.about());
        let declared_local = about.number(CL_KERNEL_LOCAL_MEM_SIZE)?;
        let limits = Limits {
            group_size: about.number(CL_KERNEL_WORK_GROUP_SIZE)?,
            group_sides: about_device.sides(CL_DEVICE_MAX_WORK_ITEM_SIZES)?,
            required_group: Some(about.sides(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?).filter(|sides| !sides.contains(&0)),
            // OpenCL states no limit, but drivers count groups in 32 bits.
            groups: [i32::MAX as usize; 3],
            local_memory: about_device.number(CL_DEVICE_LOCAL_MEM_SIZE)?.saturating_sub(declared_local),
            constant_memory: about_device.number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            local_is_dynamic: false,
        };
        let attributes = Attributes { required_group: limits.required_group, local_memory: declared_local, ..hints };
        let set = parameters.iter().map(|_| Setting::default()).collect();
        Ok(Self { context: Arc::clone(context), handle, parameters, attributes, limits, set })
    }

    /// For a slice it returns the place, which must live until the launch is enqueued.
    #[inline(never)]
    fn set(&self, index: usize, value: Value) -> Result<Option<Place>> {
        let set = |size, value: *const u64| {
            // SAFETY: the value has at least `size` bytes, and is of the kind that the parameter takes.
            unsafe { self.context.cl.clSetKernelArg(self.handle.raw(), index as cl_uint, size, value.cast()) }
        };
        let mut place = None;
        match value {
            Value::Scalar { bits, size } => set(size, &bits.to_le()),
            Value::Bytes { address, size } => set(size, address as *const u64),
            Value::Handle(handle) => set(size_of::<cl_mem>(), &handle),
            Value::Local(bytes) => set(bytes.max(1), null()),
            Value::Array(span) if span.is_whole() => set(size_of::<cl_mem>(), &(span.buffer.raw as u64)),
            Value::Array(span) => {
                set(size_of::<cl_mem>(), &(place.insert(self.context.exact_place_of(span)?).mem as u64))
            }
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
        self.handle.raw::<()>() as usize
    }

    fn launch(&self, stream: &Stream, geometry: &Geometry, values: &[Value]) -> Result<()> {
        let mut slices = Vec::new();
        for (index, (value, last)) in values.iter().zip(&self.set).enumerate() {
            let (kind, wanted) = match value {
                Value::Scalar { bits, size } => (*size, *bits),
                Value::Array(span) => (if span.is_whole() { BUFFER } else { STALE }, span.buffer.serial),
                Value::Local(bytes) => (LOCAL, *bytes as u64),
                Value::Bytes { .. } | Value::Handle(_) => (STALE, 0),
            };
            if kind == STALE || kind != last.kind.load(Relaxed) || wanted != last.value.load(Relaxed) {
                last.kind.store(STALE, Relaxed);
                slices.extend(self.set(index, *value)?);
                last.value.store(wanted, Relaxed);
                last.kind.store(kind, Relaxed);
            }
        }
        let items: [usize; 3] = std::array::from_fn(|axis| geometry.groups[axis] * geometry.group[axis]);
        let (cl, kernel, dimensions) = (self.context.cl, self.handle.raw(), geometry.dimensions as cl_uint);
        let (items, group) = (items.as_ptr(), geometry.group.as_ptr());
        // SAFETY: every argument is set, and both sizes have three sides.
        Ok(unsafe {
            cl.clEnqueueNDRangeKernel(stream.raw(), kernel, dimensions, null(), items, group, 0, null(), null_mut())
        }?)
    }
}
