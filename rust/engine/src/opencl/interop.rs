//! OpenCL's handles, to and from code that calls the driver itself.

use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::allocations::Backing;
use super::backend::OpenCl;
use super::context::Context;
use super::query::{Query, query};
use crate::backend::{Buffer, Division, Interop, Span, Stream};
use crate::order::Held;
use crate::{Error, Result};

/// Lets go of a buffer of the C API when it is dropped.
struct Adopted {
    context: Arc<Context>,
    buffer: Buffer,
}

impl Drop for Adopted {
    fn drop(&mut self) {
        self.context.allocations.remove(&self.buffer);
    }
}

impl Interop for OpenCl {
    fn driver_device(&self) -> usize {
        self.context.target.device() as usize
    }

    fn driver_context(&self) -> usize {
        self.context.raw() as usize
    }

    fn expose(&self, span: Span) -> Result<(usize, Option<Held>)> {
        let place = self.context.exact_place_of(span)?;
        Ok((place.mem as usize, place.slice.map(|slice| slice as Held)))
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
        let backing = match about.number(CL_MEM_ASSOCIATED_MEMOBJECT)? {
            0 => Backing::Buffer { raw, start: 0 },
            parent => Backing::Buffer { raw: parent, start: about.number(CL_MEM_OFFSET)? },
        };
        // SAFETY: the handle is live, or the questions above would have failed.
        unsafe { cl.clRetainMemObject(handle) }?;
        // Its owner goes on using the buffer itself, so it gets sub-buffers only where a kernel needs one. An array in its
        // first bytes needs none.
        let buffer = self.context.allocations.add(self.context.own(handle), backing, bytes, Division::Nowhere);
        Ok((buffer, Arc::new(Adopted { context: Arc::clone(&self.context), buffer })))
    }

    fn adopt_stream(&self, raw: usize) -> Result<Stream> {
        let (cl, handle) = (self.context.cl, raw as cl_command_queue);
        let about = query!(cl.clGetCommandQueueInfo(handle));
        self.expect_own("queue", about.number(CL_QUEUE_CONTEXT)?)?;
        if about.number(CL_QUEUE_PROPERTIES)? as cl_bitfield & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return Err(Error::Argument("The queue runs its work out of order.".to_owned()));
        }
        // SAFETY: the handle is live.
        unsafe { cl.clRetainCommandQueue(handle) }?;
        Ok(self.context.own_stream(handle))
    }
}

impl OpenCl {
    fn expect_own(&self, what: &str, context: usize) -> Result<()> {
        let problem = || format!("The {what} is of another context than the device's. Use CLContext.of(device).");
        if context == self.driver_context() { Ok(()) } else { Err(Error::Argument(problem())) }
    }
}
