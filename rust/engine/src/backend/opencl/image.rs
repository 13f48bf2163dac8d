//! Images and samplers.

use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::Arc;

use ferrule_drivers::opencl::*;
use parking_lot::Mutex;

use super::context::{Context, Mem};
use super::query::Query;
use crate::backend::{DriverImage, Handle, Stream};
use crate::model::{Direction, Edge, Error, ImageAccess, ImageShape, Reading, Result, Sampler, Span};

static ORIGIN: [usize; 3] = [0; 3];

pub struct ClImage {
    context: Arc<Context>,
    image: Mem,
    region: [usize; 3],
}

/// There are only a few different samplers, so each lasts as long as its device.
#[derive(Default)]
pub struct Samplers(Mutex<HashMap<Sampler, Handle<Sampler>>>);

impl ClImage {
    pub fn new(context: &Arc<Context>, shape: ImageShape) -> Result<Self> {
        let about = context.target.about();
        if about.number(CL_DEVICE_IMAGE_SUPPORT)? == 0 {
            return Err(Error::unavailable("This device has no images.".to_owned()));
        }
        let (width, height) = (CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
        let (kind, limits) = match shape.kind() {
            1 => (CL_MEM_OBJECT_IMAGE1D, &[width][..]),
            2 => (CL_MEM_OBJECT_IMAGE2D, &[width, height][..]),
            3 => (
                CL_MEM_OBJECT_IMAGE3D,
                &[CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH][..],
            ),
            _ => (CL_MEM_OBJECT_IMAGE2D_ARRAY, &[width, height, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE][..]),
        };
        let third = if shape.is_array { "number of layers" } else { "depth" };
        for ((side, limit), name) in shape.sides.into_iter().zip(limits).zip(["width", "height", third]) {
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
        check_format(context, shape, flags, kind)?;
        // SAFETY: zeros are the defaults of its members.
        let mut description: cl_image_desc = unsafe { std::mem::zeroed() };
        description.image_type = kind;
        [description.image_width, description.image_height, description.image_depth] = shape.sides;
        if shape.is_array {
            description.image_array_size = std::mem::take(&mut description.image_depth);
        }
        // SAFETY: no host memory is passed.
        let image =
            unsafe { context.cl.clCreateImage(context.raw(), flags, &format(shape), &description, null_mut()) }?;
        Ok(Self { context: Arc::clone(context), image: context.own(image), region: shape.extent() })
    }
}

/// Drivers disagree on the status for a format that they lack, and some accept it and fail later. So they are asked first.
fn check_format(context: &Context, shape: ImageShape, flags: cl_mem_flags, kind: cl_mem_object_type) -> Result<()> {
    let (cl, mut count) = (context.cl, 0);
    // SAFETY: the first call writes only the count, and the second at most that many formats.
    let supported = unsafe {
        cl.clGetSupportedImageFormats(context.raw(), flags, kind, 0, null_mut(), &mut count)?;
        let mut formats = vec![format(shape); count as usize];
        if count > 0 {
            cl.clGetSupportedImageFormats(context.raw(), flags, kind, count, formats.as_mut_ptr(), null_mut())?;
        }
        formats
    };
    let key = |format: &cl_image_format| (format.image_channel_order, format.image_channel_data_type);
    let has = |channels: &usize| {
        supported.iter().any(|it| key(it) == key(&format(ImageShape { channels: *channels, ..shape })))
    };
    if has(&shape.channels) {
        return Ok(());
    }
    let others: Vec<_> = [1, 2, 4].into_iter().filter(has).map(|channels| shape.format_name(channels)).collect();
    let advice = if others.is_empty() { String::new() } else { format!(" It has {}.", others.join(" and ")) };
    let name = shape.format_name(shape.channels);
    let images = if shape.is_array { "arrays of images".to_owned() } else { format!("{}D images", shape.kind()) };
    Err(Error::Argument(format!("This device has no {images} of the format {name}.{advice}")))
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
        let (cl, stream, image, none) = (self.context.cl, stream.raw(), self.image.raw(), null_mut());
        let place = self.context.place_of(span)?;
        let (buffer, offset) = (place.mem, place.offset);
        let (origin, region) = (ORIGIN.as_ptr(), self.region.as_ptr());
        // SAFETY: origin and region have three sides, and the span has the image's size.
        Ok(unsafe {
            match direction {
                Direction::Upload => {
                    cl.clEnqueueCopyBufferToImage(stream, buffer, image, offset, origin, region, 0, none, none)
                }
                Direction::Download => {
                    cl.clEnqueueCopyImageToBuffer(stream, image, buffer, origin, region, offset, 0, none, none)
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
