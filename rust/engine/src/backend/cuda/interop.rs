//! CUDA's handles, to and from code that calls the driver itself.

use std::ptr::null_mut;

use ferrule_drivers::cuda::*;

use super::backend::{Cuda, address};
use crate::backend::{Adopted, Interop, Owner, Stream};
use crate::model::{Buffer, Error, Result, Span};

impl Interop for Cuda {
    fn driver_device(&self) -> usize {
        self.context.gpu.device as usize
    }

    fn driver_context(&self) -> usize {
        self.context.raw() as usize
    }

    fn expose(&self, span: Span) -> Result<(usize, Option<Owner>)> {
        Ok((address(span) as usize, None))
    }

    fn adopt_buffer(&self, raw: usize, bytes: usize) -> Result<Adopted> {
        let (pointer, mut base, mut size, mut ordinal) = (raw as CUdeviceptr, 0, 0, -1);
        // SAFETY: the driver looks the address up, and writes only the three answers, of which the last is an int.
        let found = self.context.run(|cu| unsafe {
            cu.cuMemGetAddressRange_v2(&mut base, &mut size, pointer)?;
            cu.cuPointerGetAttribute((&raw mut ordinal).cast(), CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, pointer)
        });
        if found.is_err() || ordinal != self.context.gpu.device {
            return Err(Error::Argument(format!("{raw:#x} lies in no allocation on this device.")));
        }
        let left = size - (pointer - base) as usize;
        if bytes > left {
            return Err(Error::Argument(format!("The array needs {bytes} bytes, but only {left} follow {raw:#x}.")));
        }
        Ok(Adopted { buffer: Buffer::at(raw, bytes), owner: Box::new(()), root: base as usize, offset: size - left })
    }

    fn adopt_stream(&self, raw: usize) -> Result<Stream> {
        if raw <= CU_STREAM_PER_THREAD as usize {
            return Err(Error::Argument("A default stream differs from thread to thread. Create one.".to_owned()));
        }
        let mut owner = null_mut();
        // SAFETY: the caller vouches for the handle, as in C.
        self.context.run(|cu| unsafe { cu.cuStreamGetCtx(raw as CUstream, &mut owner) })?;
        if owner != self.context.raw() {
            return Err(Error::Argument("The stream is of another context than the device's.".to_owned()));
        }
        Ok(Stream::new(raw as CUstream, |_| Ok(())))
    }
}
