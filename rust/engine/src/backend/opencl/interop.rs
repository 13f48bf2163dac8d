//! OpenCL's handles, to and from code that calls the driver itself.

use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::backend::OpenCl;
use super::buffers::Backing;
use super::context::Context;
use super::query::{Query, query};
use crate::backend::{Adopted, Interop, Owner, Stream};
use crate::model::{Buffer, Division, Error, Result, Span};

/// Releases a buffer of the C API when it is dropped.
struct Retained {
    context: Arc<Context>,
    buffer: Buffer,
}

impl Drop for Retained {
    fn drop(&mut self) {
        self.context.buffers.remove(&self.buffer);
    }
}

impl Interop for OpenCl {
    fn driver_device(&self) -> usize {
        self.context.target.device() as usize
    }

    fn driver_context(&self) -> usize {
        self.context.raw() as usize
    }

    fn expose(&self, span: Span) -> Result<(usize, Option<Owner>)> {
        let place = self.context.exact_place_of(span)?;
        Ok((place.mem as usize, place.slice.map(|slice| Box::new(slice) as Owner)))
    }

    fn adopt_buffer(&self, raw: usize, bytes: usize) -> Result<Adopted> {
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
        let (root, offset) = match about.number(CL_MEM_ASSOCIATED_MEMOBJECT)? {
            0 => (raw, 0),
            parent => (parent, about.number(CL_MEM_OFFSET)?),
        };
        let backing = Backing::Buffer { raw: root, start: offset };
        // SAFETY: the handle is live, or the questions above would have failed.
        unsafe { cl.clRetainMemObject(handle) }?;
        // Its owner goes on using the buffer itself, so it gets sub-buffers only where a kernel needs one. An array in its
        // first bytes needs none.
        let buffer = self.context.buffers.add(self.context.own(handle), backing, bytes, Division::Nowhere);
        Ok(Adopted { buffer, owner: Box::new(Retained { context: Arc::clone(&self.context), buffer }), root, offset })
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
