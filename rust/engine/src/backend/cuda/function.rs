//! A kernel of a loaded module, and its launches.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::cuda::*;

use super::backend::address;
use super::context::Context;
use super::signature::Entry;
use crate::backend::{Function, Stream, Value};
use crate::model::{Attributes, Geometry, Limits, Parameter, Result};

pub struct CudaFunction {
    context: Arc<Context>,
    raw: usize,
    parameters: Vec<Parameter>,
    attributes: Attributes,
    limits: Limits,
}

impl CudaFunction {
    pub fn new(context: &Arc<Context>, raw: CUfunction, entry: &Entry) -> Result<Self> {
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: it writes only `value`.
            context.run(|cu| unsafe { cu.cuFuncGetAttribute(&mut value, attribute, raw) }).map(|()| value as usize)
        };
        let shared = context.gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let attributes = Attributes {
            registers: Some(attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)?),
            local_memory: attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
            ..entry.attributes.clone()
        };
        let local_memory = shared.saturating_sub(attributes.local_memory);
        // Beyond 48 KiB a kernel must opt in. This raises only the ceiling, not what a launch takes.
        // SAFETY: the handle is live.
        context.run(|cu| unsafe {
            cu.cuFuncSetAttribute(raw, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, local_memory as i32)
        })?;
        // Clusters came with compute capability 9.0. The sides are 0 for a kernel that requires none.
        let mut cluster = [1; 3];
        if context.gpu.capability()? >= 90 {
            for (side, name) in cluster.iter_mut().zip(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH..) {
                *side = attribute(name)?.max(1);
            }
        }
        let limits = Limits {
            group_size: attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            group_sides: context.gpu.sides(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            required_group: attributes.required_group,
            groups: context.gpu.sides(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            cluster,
            local_memory,
            constant_memory: 0,
            local_is_dynamic: true,
        };
        let parameters = entry.parameters.clone();
        Ok(Self { context: Arc::clone(context), raw: raw as usize, parameters, attributes, limits })
    }
}

impl Function for CudaFunction {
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

    fn resident_groups(&self, group_size: usize, local_bytes: usize) -> Result<Option<usize>> {
        let (gpu, function, mut each) = (&self.context.gpu, self.raw as CUfunction, 0);
        // SAFETY: it writes only the count.
        self.context.run(|cu| unsafe {
            cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut each, function, group_size as i32, local_bytes)
        })?;
        let groups = each as usize * gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok((gpu.attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0).then_some(groups))
    }

    fn launch(&self, stream: &Stream, _lane: usize, geometry: &Geometry, values: &[Value]) -> Result<()> {
        let ([x, y, z], [width, height, depth]) =
            (geometry.groups.map(|it| it as u32), geometry.group.map(|it| it as u32));
        let function = self.raw as CUfunction;
        Ok(with_arguments(values, |arguments, shared| {
            if geometry.is_cooperative {
                // SAFETY: as below.
                return self.context.run(|cu| unsafe {
                    cu.cuLaunchCooperativeKernel(
                        function,
                        x,
                        y,
                        z,
                        width,
                        height,
                        depth,
                        shared,
                        stream.raw(),
                        arguments,
                    )
                });
            }
            // SAFETY: there is a value for each parameter, and no parameter that passed its check is larger than that.
            self.context.run_on_stream(|cu| unsafe {
                cu.cuLaunchKernel(
                    function,
                    x,
                    y,
                    z,
                    width,
                    height,
                    depth,
                    shared,
                    stream.raw(),
                    arguments,
                    ptr::null_mut(),
                )
            })
        })?)
    }
}

/// Calls a closure with the address of each argument and the size of the dynamic shared memory.
#[inline]
pub fn with_arguments<T>(values: &[Value], call: impl FnOnce(*mut *mut c_void, u32) -> T) -> T {
    const USUAL: usize = 12;
    let (mut usual, mut many) = (([0; USUAL], [ptr::null_mut(); USUAL]), None);
    let (words, pointers) = if values.len() <= USUAL {
        (&mut usual.0[..], &mut usual.1[..])
    } else {
        let (words, pointers) = many.insert((vec![0; values.len()], vec![ptr::null_mut(); values.len()]));
        (&mut words[..], &mut pointers[..])
    };
    let (mut shared, mut count) = (0, 0);
    for (value, word) in values.iter().zip(words) {
        pointers[count] = match *value {
            Value::Scalar { ref bits, .. } | Value::Handle(ref bits) => ptr::from_ref(bits).cast_mut().cast(),
            Value::Bytes { address, .. } => address as *mut c_void,
            Value::Array(span) => {
                *word = address(span);
                ptr::from_mut(word).cast()
            }
            Value::Inner => continue,
            Value::Local(bytes) => {
                shared = bytes as u32;
                continue;
            }
        };
        count += 1;
    }
    call(pointers.as_mut_ptr(), shared)
}

// The low bytes of a scalar's bits are taken to come first.
const _: () = assert!(cfg!(target_endian = "little"));
