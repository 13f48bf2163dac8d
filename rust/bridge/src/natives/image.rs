use ferrule_engine::{Array, Device, Edge, Image, ImageAccess, ImageShape, Queue, Reading, Sampler};
use jni::sys::jint;

use super::{New, direction};

natives! { NativeImage:
    fn create(
        _, device: &Device, reading: jint, channel_size: jint, channels: jint,
        width: jint, height: jint, depth: jint, is_array: bool, access: jint,
    ) -> New<Image> {
        let shape = ImageShape {
            reading: Reading::ALL[reading as usize],
            channel_size: channel_size as usize,
            channels: channels as usize,
            sides: [width, height, depth].map(|side| side as usize),
            is_array,
            access: ImageAccess::ALL[access as usize],
        };
        Ok(device.allocate_image(shape)?.map(Box::new))
    }

    fn key(_, image: &Image) -> u64 {
        Ok(image.key())
    }

    fn handle(_, image: &Image, code: jint) -> u64 {
        Ok(image.handle((code >= 0).then(|| sampler_of(code)))?)
    }

    fn sampler(_, device: &Device, code: jint) -> u64 {
        Ok(device.sampler(sampler_of(code))?)
    }

    fn copy(_, queue: &Queue, image: &Image, upload: bool, array: &Array, offset: usize, bytes: usize) {
        Ok(queue.copy_image(image, direction(upload), &array.region(offset, bytes)?)?)
    }

    fn free(_, image: New<Image>) {
        drop(image);
        Ok(())
    }
}

fn sampler_of(code: jint) -> Sampler {
    let edge = Edge::ALL[code as usize / 4];
    Sampler { edge, linear: code & 2 != 0, normalized: code & 1 != 0 }
}
