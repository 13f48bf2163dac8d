//! OpenCL's handles, to and from code that calls the driver itself.

use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::backend::{OpenCl, mem};
use super::query::{Query, query};
use crate::backend::{Buffer, Interop, Span, Stream};
use crate::order::Held;
use crate::{Error, Result};

impl Interop for OpenCl {
    fn driver_device(&self) -> usize {
        self.context.target.device() as usize
    }

    fn driver_context(&self) -> usize {
        self.context.raw() as usize
    }

    fn expose(&self, span: Span) -> Result<(usize, Option<Held>)> {
        if span.is_whole() {
            return Ok((mem(span) as usize, None));
        }
        let part = self.context.sub_buffer(span)?;
        Ok((part.raw::<()>() as usize, Some(Arc::new(part))))
    }

    fn adopt_buffer(&self, raw: usize, bytes: usize) -> Result<(Buffer, Held)> {
        let (cl, handle) = (self.context.cl, raw as cl_mem);
        let about = query!(cl.clGetMemObjectInfo(handle));
        self.expect_own("buffer", about.number(CL_MEM_CONTEXT)?)?;
        if about.number(CL_MEM_TYPE)? != CL_MEM_OBJECT_BUFFER as usize {
            return Err(Error::Argument("The object is an image or a pipe, not a buffer.".to_owned()));
        }
        let size = about.number(CL_MEM_SIZE)?;
        if bytes > size {
            return Err(Error::Argument(format!("The array needs {bytes} bytes, but the buffer has {size}.")));
        }
        // SAFETY: the handle is live, or the questions above would have failed.
        unsafe { cl.clRetainMemObject(handle) }?;
        // Kernels get the whole buffer, so an array in its first bytes needs no sub-buffer.
        Ok((Buffer { raw, bytes, serial: self.pool.next_serial() }, Arc::new(self.context.own(handle))))
    }

    fn adopt_stream(&self, raw: usize) -> Result<Stream> {
        let (cl, handle) = (self.context.cl, raw as cl_command_queue);
        let about = query!(cl.clGetCommandQueueInfo(handle));
        self.expect_own("queue", about.number(CL_QUEUE_CONTEXT)?)?;
        if about.number(CL_QUEUE_PROPERTIES)? as cl_bitfield & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return Err(Error::Argument("The queue runs its work out of order.".to_owned()));
        }
        // SAFETY: the handle is live, and this reference to it is released once.
        unsafe {
            cl.clRetainCommandQueue(handle)?;
            Ok(Stream::new(handle, move |handle| cl.clReleaseCommandQueue(handle)))
        }
    }
}

impl OpenCl {
    fn expect_own(&self, what: &str, context: usize) -> Result<()> {
        let problem = || format!("The {what} is of another context than the device's. Use CLContext.of(device).");
        if context == self.driver_context() { Ok(()) } else { Err(Error::Argument(problem())) }
    }
}
