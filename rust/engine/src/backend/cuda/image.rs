//! CUDA arrays, with their textures and surface.

use std::collections::HashMap;
use std::ptr::null;
use std::sync::Arc;

use ferrule_drivers::cuda::*;
use parking_lot::Mutex;

use super::backend::address;
use super::context::Context;
use crate::backend::{DriverImage, Stream};
use crate::model::{Direction, Edge, Error, ImageAccess, ImageShape, Reading, Result, Sampler, Span, log_failure};

pub struct CudaImage {
    context: Arc<Context>,
    array: usize,
    shape: ImageShape,
    /// The texture object for each sampler, and under `None` the surface object.
    objects: Mutex<HashMap<Option<Sampler>, u64>>,
}

/// # Safety
/// The type is one of CUDA's structs, for which zeros are the defaults.
unsafe fn zeroed<T>() -> T {
    // SAFETY: by the contract above.
    unsafe { std::mem::zeroed() }
}

impl CudaImage {
    pub fn new(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
        let format = match (shape.reading, shape.channel_size) {
            (Reading::Float, 2) => CU_AD_FORMAT_HALF,
            (Reading::Float, _) => CU_AD_FORMAT_FLOAT,
            (Reading::Signed, 1) => CU_AD_FORMAT_SIGNED_INT8,
            (Reading::Signed, 2) => CU_AD_FORMAT_SIGNED_INT16,
            (Reading::Signed, _) => CU_AD_FORMAT_SIGNED_INT32,
            (_, 1) => CU_AD_FORMAT_UNSIGNED_INT8,
            (_, 2) => CU_AD_FORMAT_UNSIGNED_INT16,
            _ => CU_AD_FORMAT_UNSIGNED_INT32,
        };
        let description = CUDA_ARRAY3D_DESCRIPTOR {
            Width: shape.sides[0],
            Height: shape.sides[1],
            Depth: shape.sides[2],
            Format: format,
            NumChannels: shape.channels as u32,
            Flags: (u32::from(shape.access != ImageAccess::ReadOnly) * CUDA_ARRAY3D_SURFACE_LDST)
                | (u32::from(shape.is_array) * CUDA_ARRAY3D_LAYERED),
        };
        // SAFETY: it writes only the handle.
        let array = context.create(|cu, array| unsafe { cu.cuArray3DCreate_v2(array, &description) });
        let array = array.map_err(|error| match error.code().map(|code| code as CUresult) {
            // Its limits depend on the dimensions, the flags and each other. All else is known to be valid.
            Some(CUDA_ERROR_INVALID_VALUE) => {
                let [width, height, depth] = shape.extent();
                Error::Argument(format!("An image of {width} x {height} x {depth} is too large for this device."))
            }
            _ => error.into(),
        })?;
        Ok(Self { context: Arc::clone(context), array: array as usize, shape, objects: Mutex::default() })
    }

    fn new_object(&self, sampler: Option<Sampler>) -> Result<u64> {
        // SAFETY: both are CUDA's structs.
        let (mut resource, mut texture) = unsafe { (zeroed::<CUDA_RESOURCE_DESC>(), zeroed::<CUDA_TEXTURE_DESC>()) };
        let mut object = 0;
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = self.array as CUarray;
        let Some(sampler) = sampler else {
            // SAFETY: it writes only the handle.
            self.context.run(|cu| unsafe { cu.cuSurfObjectCreate(&mut object, &resource) })?;
            return Ok(object);
        };
        texture.addressMode = [match sampler.edge {
            Edge::Clamp => CU_TR_ADDRESS_MODE_CLAMP,
            Edge::Zero => CU_TR_ADDRESS_MODE_BORDER,
            Edge::Repeat => CU_TR_ADDRESS_MODE_WRAP,
            Edge::Mirror => CU_TR_ADDRESS_MODE_MIRROR,
        }; 3];
        texture.filterMode = if sampler.linear { CU_TR_FILTER_MODE_LINEAR } else { CU_TR_FILTER_MODE_POINT };
        let is_integer = matches!(self.shape.reading, Reading::Signed | Reading::Unsigned);
        texture.flags = (u32::from(sampler.normalized) * CU_TRSF_NORMALIZED_COORDINATES)
            | (u32::from(is_integer) * CU_TRSF_READ_AS_INTEGER);
        // SAFETY: it writes only the handle.
        self.context.run(|cu| unsafe { cu.cuTexObjectCreate(&mut object, &resource, &texture, null()) })?;
        Ok(object)
    }
}

impl DriverImage for CudaImage {
    fn handle(&self, sampler: Option<Sampler>) -> Result<u64> {
        let mut objects = self.objects.lock();
        match objects.get(&sampler) {
            Some(object) => Ok(*object),
            // It has no surface, and a launch says so.
            None if sampler.is_none() && self.shape.access == ImageAccess::ReadOnly => Ok(0),
            None => Ok(*objects.entry(sampler).insert_entry(self.new_object(sampler)?).get()),
        }
    }

    fn copy(&self, stream: &Stream, direction: Direction, span: Span) -> Result<()> {
        // SAFETY: it is one of CUDA's structs.
        let mut copy: CUDA_MEMCPY3D = unsafe { zeroed() };
        let ([_, height, depth], row, array) = (self.shape.extent(), self.shape.row_bytes(), self.array as CUarray);
        (copy.WidthInBytes, copy.Height, copy.Depth) = (row, height, depth);
        if direction == Direction::Upload {
            (copy.srcMemoryType, copy.srcDevice) = (CU_MEMORYTYPE_DEVICE, address(span));
            (copy.srcPitch, copy.srcHeight) = (row, height);
            (copy.dstMemoryType, copy.dstArray) = (CU_MEMORYTYPE_ARRAY, array);
        } else {
            (copy.srcMemoryType, copy.srcArray) = (CU_MEMORYTYPE_ARRAY, array);
            (copy.dstMemoryType, copy.dstDevice) = (CU_MEMORYTYPE_DEVICE, address(span));
            (copy.dstPitch, copy.dstHeight) = (row, height);
        }
        // SAFETY: the span has the image's size.
        Ok(self.context.run(|cu| unsafe { cu.cuMemcpy3DAsync_v2(&copy, stream.raw()) })?)
    }
}

impl Drop for CudaImage {
    fn drop(&mut self) {
        // SAFETY: each handle is released once, after the work that uses it.
        log_failure(self.context.clean_up(|cu| unsafe {
            for (sampler, object) in self.objects.lock().drain() {
                if sampler.is_some() { cu.cuTexObjectDestroy(object) } else { cu.cuSurfObjectDestroy(object) }?;
            }
            cu.cuArrayDestroy(self.array as CUarray)
        }));
    }
}
