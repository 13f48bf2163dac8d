//! Images and samplers.

use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::Arc;

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::backend::mem;
use super::context::{Context, Mem};
use super::query::Query;
use crate::backend::{DriverImage, Handle, Span, Stream};
use crate::{Direction, Edge, Error, ImageAccess, ImageShape, Reading, Result, Sampler};

static ORIGIN: [usize; 3] = [0; 3];

pub struct ClImage {
    context: Arc<Context>,
    image: Mem,
    region: [usize; 3],
}

/// There are only a few different ones, so each lasts as long as its device.
#[derive(Default)]
pub struct Samplers(Mutex<HashMap<Sampler, Handle<Sampler>>>);

impl ClImage {
    pub fn new(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
        let about = context.target.about();
        if about.number(CL_DEVICE_IMAGE_SUPPORT)? == 0 {
            return Err(Error::unavailable("This device has no images.".to_owned()));
        }
        let (kind, limits) = match shape.sides[2] {
            0 => (CL_MEM_OBJECT_IMAGE2D, &[CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT][..]),
            _ => (
                CL_MEM_OBJECT_IMAGE3D,
                &[CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH][..],
            ),
        };
        for ((side, limit), name) in shape.sides.into_iter().zip(limits).zip(["width", "height", "depth"]) {
            let most = about.number(*limit)?;
            if side > most {
                return Err(Error::Argument(format!("The image's {name} is {side}, but this device allows {most}.")));
            }
        }
        let flags = match shape.access {
            ImageAccess::ReadOnly => CL_MEM_READ_ONLY,
            ImageAccess::WriteOnly => CL_MEM_WRITE_ONLY,
            ImageAccess::ReadWrite => CL_MEM_READ_WRITE,
        };
        // SAFETY: zeros are the defaults of its members.
        let mut description: cl_image_desc = unsafe { std::mem::zeroed() };
        description.image_type = kind;
        [description.image_width, description.image_height, description.image_depth] = shape.sides;
        // SAFETY: no host memory is passed.
        let image = unsafe { context.cl.clCreateImage(context.raw(), flags, &format(shape), &description, null_mut()) };
        let image = image.map_err(|error| match error.code() {
            Some(CL_IMAGE_FORMAT_NOT_SUPPORTED | CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) => {
                error.because("This device lacks the format. Every device has those with 4 channels.")
            }
            _ => error,
        })?;
        Ok(Self { context: Arc::clone(context), image: context.own(image), region: shape.extent() })
    }
}

fn format(shape: ImageShape) -> cl_image_format {
    let image_channel_data_type = match (shape.reading, shape.channel_size) {
        (Reading::Float, 2) => CL_HALF_FLOAT,
        (Reading::Float, _) => CL_FLOAT,
        (Reading::Normalized, 1) => CL_UNORM_INT8,
        (Reading::Normalized, _) => CL_UNORM_INT16,
        (Reading::Signed, 1) => CL_SIGNED_INT8,
        (Reading::Signed, 2) => CL_SIGNED_INT16,
        (Reading::Signed, _) => CL_SIGNED_INT32,
        (Reading::Unsigned, 1) => CL_UNSIGNED_INT8,
        (Reading::Unsigned, 2) => CL_UNSIGNED_INT16,
        (Reading::Unsigned, _) => CL_UNSIGNED_INT32,
    };
    cl_image_format { image_channel_order: [CL_R, CL_RG, CL_RGBA][shape.channels / 2], image_channel_data_type }
}

impl DriverImage for ClImage {
    fn handle(&self, _: Option<Sampler>) -> Result<u64> {
        Ok(self.image.raw::<()>() as u64)
    }

    fn copy(&self, stream: &Stream, direction: Direction, span: Span) -> Result<()> {
        let (cl, stream, image, buffer, none) =
            (self.context.cl, stream.raw(), self.image.raw(), mem(span), null_mut());
        let (origin, region) = (ORIGIN.as_ptr(), self.region.as_ptr());
        // SAFETY: origin and region have three sides, and the span has the image's size.
        Ok(unsafe {
            match direction {
                Direction::Upload => {
                    cl.clEnqueueCopyBufferToImage(stream, buffer, image, span.offset, origin, region, 0, none, none)
                }
                Direction::Download => {
                    cl.clEnqueueCopyImageToBuffer(stream, image, buffer, origin, region, span.offset, 0, none, none)
                }
            }
        }?)
    }
}

impl Samplers {
    pub fn get(&self, context: &Context, sampler: Sampler) -> Result<u64> {
        let (cl, mut known) = (context.cl, self.0.lock());
        if let Some(handle) = known.get(&sampler) {
            return Ok(handle.raw::<()>() as u64);
        }
        let edge = match sampler.edge {
            Edge::Clamp => CL_ADDRESS_CLAMP_TO_EDGE,
            Edge::Zero => CL_ADDRESS_CLAMP,
            Edge::Repeat => CL_ADDRESS_REPEAT,
            Edge::Mirror => CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter = if sampler.linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
        // SAFETY: the context is live.
        let raw = unsafe { cl.clCreateSampler(context.raw(), sampler.normalized.into(), edge, filter) }?;
        // SAFETY: the handle is released once.
        known.insert(sampler, Handle::new(raw, move |raw| unsafe { cl.clReleaseSampler(raw) }));
        Ok(raw as u64)
    }
}
