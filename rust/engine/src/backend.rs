//! What CUDA and OpenCL each implement.
//!
//! A handle or a buffer goes only to the back end that made it. The engine's public types keep to that by holding
//! their `Device`, and by comparing devices wherever two of them meet.

use std::marker::PhantomData;

use crate::launch::{Geometry, Limits};
use crate::order::Held;
use crate::record::Fact;
use crate::signature::Parameter;
use crate::source::{Dialect, Unit};
use crate::{Attributes, Direction, HostMemory, ImageShape, Result, Sampler};

/// One open context on one device.
pub trait Backend: Compiler + Interop + Send + Sync {
    /// Only a timed stream can have timed fences.
    fn new_stream(&self, timed: bool) -> Result<Stream>;
    /// Blocks until the stream is empty.
    fn finish(&self, stream: &Stream) -> Result<()>;
    /// Makes sure that the stream's work so far starts without any further call. A failure shows at the next wait.
    fn flush(&self, _stream: &Stream) {}

    /// A fence after the stream's work so far, which is on its way to the device when this returns.
    fn mark(&self, stream: &Stream, timed: bool) -> Result<Fence>;
    /// Holds the stream's later work back until the fence is passed.
    fn hold(&self, stream: &Stream, fence: &Fence) -> Result<()>;
    fn is_passed(&self, fence: &Fence) -> Result<bool>;
    /// Blocks until the fence is passed.
    fn wait(&self, fence: &Fence) -> Result<()>;
    /// The device's time between two timed fences that are passed.
    fn nanos_between(&self, start: &Fence, end: &Fence) -> Result<i64>;

    /// Takes memory from the pool, or `None` if the device is full. It can be used after the stream's work so far.
    /// Every `allocate` and `free` names the same stream.
    fn allocate(&self, stream: &Stream, bytes: usize) -> Result<Option<Buffer>>;
    /// Gives memory back to the pool after the stream's work so far. Nothing else may be using it.
    fn free(&self, stream: &Stream, buffer: &Buffer) -> Result<()>;
    /// Gives the driver what the pool keeps.
    fn trim(&self) -> Result<()>;
    /// The error for an allocation that does not fit, and the device's free bytes if the driver tells them.
    fn out_of_memory(&self) -> (crate::Error, Option<usize>);
    /// Zeroed host memory that the device copies from and to at the speed of the bus.
    fn pin(&self, bytes: usize) -> Result<Box<dyn HostMemory>>;

    /// Repeats a pattern of 1, 2, 4 or 8 bytes over a span that is aligned to it and not empty.
    fn fill(&self, stream: &Stream, span: Span, pattern: &[u8]) -> Result<()>;
    /// Copies between spans of one size that do not overlap and are not empty.
    fn copy(&self, stream: &Stream, from: Span, to: Span) -> Result<()>;
    /// Starts a copy between the host and a span that is not empty. It is on its way when this returns.
    ///
    /// # Safety
    /// `host` has the span's size, and stays valid until the stream has done the copy.
    unsafe fn start_copy(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()>;
    /// `start_copy`, with a fence after it. If it fails, the copy may have started.
    ///
    /// # Safety
    /// As for `start_copy`.
    unsafe fn start_marked_copy(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        host: *mut u8,
        timed: bool,
    ) -> Result<Fence> {
        // SAFETY: by the contract above.
        unsafe { self.start_copy(stream, direction, span, host) }?;
        self.mark(stream, timed)
    }
    /// `start_copy` on an idle stream, and a wait for the copy.
    ///
    /// # Safety
    /// `host` has the span's size.
    unsafe fn copy_now(&self, stream: &Stream, direction: Direction, span: Span, host: *mut u8) -> Result<()> {
        // SAFETY: by the contract above, and the copy ends within this call.
        unsafe { self.start_copy(stream, direction, span, host) }?;
        self.finish(stream)
    }
    /// How to reach buffers without a copy, if the device shares the host's memory.
    fn mapper(&self) -> Option<&dyn Mapper> {
        None
    }

    /// `None` where the driver has no graphs.
    fn new_graph(&self) -> Result<Option<Box<dyn DriverGraph>>> {
        Ok(None)
    }

    fn new_image(&self, shape: ImageShape) -> Result<Box<dyn DriverImage>>;
    /// A sampler that lasts as long as the device, or 0 where kernels take none.
    fn sampler(&self, sampler: Sampler) -> Result<u64>;
}

pub trait Compiler {
    fn dialect(&self) -> Result<Dialect>;
    /// All that decides what a unit compiles to, beside the unit. `None` keeps it out of the cache.
    fn compiler_identity(&self) -> Option<String>;
    fn compile(&self, unit: &Unit) -> Result<Box<dyn Module>>;
    /// Takes what `Module::save` gave.
    fn restore(&self, saved: &[u8]) -> Result<Box<dyn Module>>;
    fn load(&self, binary: &[u8]) -> Result<Box<dyn Module>>;
    /// What the compiler says about members of a type, or `None` if one is not there. The empty path is the type.
    fn members(&self, unit: &Unit, ty: &str, paths: &[String]) -> Result<Option<Vec<Fact>>>;
    /// Whether a kernel gets the right values from a struct that is passed by value and has misaligned fields.
    fn reads_packed_arguments(&self) -> Result<bool> {
        Ok(true)
    }
}

/// A line of work that the driver enqueues as one.
pub trait DriverGraph: Send {
    fn add(&mut self, node: Node<'_>) -> Result<()>;
    /// Ends the adding.
    fn instantiate(&mut self) -> Result<()>;
    /// Gives the launch that was added at an index other values, for the replays that are still to be enqueued.
    fn update(&mut self, index: usize, launch: Launch<'_>) -> Result<()>;
    fn replay(&self, stream: &Stream) -> Result<()>;
}

/// One piece of work. Its spans are as the `Backend`'s methods of these names need them.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Launch(Launch<'a>),
    Fill(Span, &'a [u8]),
    Copy {
        from: Span,
        to: Span,
    },
    /// The host's memory is pinned, and stays until every replay has ended.
    Transfer(Direction, Span, usize),
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub function: &'a dyn Function,
    pub geometry: &'a Geometry,
    pub values: &'a [Value],
}

pub trait DriverImage: Send + Sync {
    /// What a kernel gets. It lasts as long as the image.
    fn handle(&self, sampler: Option<Sampler>) -> Result<u64>;
    /// Enqueues a copy of all pixels from or to a span of their size.
    fn copy(&self, stream: &Stream, direction: Direction, span: Span) -> Result<()>;
}

/// The driver's own handles, for the C API.
pub trait Interop {
    fn driver_device(&self) -> usize;
    fn driver_context(&self) -> usize;
    /// The handle of a range, and what must live for as long as that is used.
    fn expose(&self, span: Span) -> Result<(usize, Option<Held>)>;
    /// Checks that memory is this device's and has so many bytes. It is let go of with the second result, not freed.
    fn adopt_buffer(&self, raw: usize, bytes: usize) -> Result<(Buffer, Held)>;
    /// Checks that a stream is this device's and runs in order.
    fn adopt_stream(&self, raw: usize) -> Result<Stream>;
}

pub trait Mapper: Sync {
    /// The span's address, if the host can use it without a command whenever the device is not.
    fn address_of(&self, span: Span) -> Option<*mut u8>;
    /// Runs `work` on the span's address, and returns when the device can use the span again.
    fn with_mapped(
        &self,
        stream: &Stream,
        direction: Direction,
        span: Span,
        work: &mut dyn FnMut(*mut u8) -> Result<()>,
    ) -> Result<()>;
}

pub trait Module: Send + Sync {
    fn log(&self) -> &str;
    fn kernel_names(&self) -> Vec<String>;
    /// The kernel at an index of `kernel_names`. It must not outlive the module.
    fn function(&self, index: usize) -> Result<Box<dyn Function>>;
    fn variable(&self, name: &str) -> Result<Variable>;
    /// Its code and signatures, for the cache.
    fn save(&self) -> Option<Vec<u8>>;
}

/// A variable at a program's scope.
pub struct Variable {
    pub address: usize,
    pub bytes: usize,
    pub is_constant: bool,
    /// Its type, or that of its elements, for `Compiler::members`.
    pub element: String,
}

pub trait Function: Send + Sync {
    fn parameters(&self) -> &[Parameter];
    fn attributes(&self) -> &Attributes;
    fn limits(&self) -> &Limits;
    /// The `cl_kernel` or `CUfunction`.
    fn driver_handle(&self) -> usize;
    /// The values have been checked against `parameters`, and the geometry against `limits`. A device makes one
    /// launch at a time.
    fn launch(&self, stream: &Stream, geometry: &Geometry, values: &[Value]) -> Result<()>;
}

/// An argument as the kernel takes it.
#[derive(Clone, Copy)]
pub enum Value {
    /// The low `size` bytes of `bits`.
    Scalar {
        bits: u64,
        size: usize,
    },
    Array(Span),
    /// A struct or a vector, which stays at this address during the launch.
    Bytes {
        address: usize,
        size: usize,
    },
    /// An image, a texture or a sampler.
    Handle(u64),
    /// So many bytes of local memory.
    Local(usize),
}

/// Device memory. It is freed by `Backend::free`, not by being dropped.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: usize,
    pub bytes: usize,
    /// Tells this buffer from a freed one that had the same handle.
    pub serial: u64,
    pub division: Division,
}

impl Buffer {
    /// Memory that is reached by its address, as all of CUDA's is.
    pub fn at(address: usize, bytes: usize) -> Self {
        Self { raw: address, bytes, serial: 0, division: Division::Anywhere }
    }
}

/// Where a buffer can be divided into parts that different queues work on at the same time.
#[derive(Clone, Copy)]
pub enum Division {
    Anywhere,
    /// A part starts at a multiple of this many bytes.
    Aligned(u32),
    Nowhere,
}

/// A range that lies within a buffer, which whoever made it keeps from being freed.
#[derive(Clone, Copy)]
pub struct Span {
    pub buffer: Buffer,
    pub offset: usize,
    pub bytes: usize,
    /// The start and end of the part of the buffer that work on this span occupies. It includes the span.
    pub extent: (usize, usize),
}

impl Span {
    #[inline]
    pub fn new(buffer: Buffer, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= buffer.bytes);
        let extent = match buffer.division {
            Division::Aligned(step) if bytes > 0 => (offset - offset % step as usize, offset + bytes),
            Division::Nowhere if bytes > 0 => (0, buffer.bytes),
            _ => (offset, offset + bytes),
        };
        Self { buffer, offset, bytes, extent }
    }

    /// Gives the source and the target of a copy one extent, if theirs overlap.
    pub fn for_copy(mut from: Self, mut to: Self) -> (Self, Self) {
        let ((from_start, from_end), (to_start, to_end)) = (from.extent, to.extent);
        if from.buffer.raw == to.buffer.raw && from_start.max(to_start) < from_end.min(to_end) {
            from.extent = (from_start.min(to_start), from_end.max(to_end));
            to.extent = from.extent;
        }
        (from, to)
    }

    /// Whether the buffer's own handle serves for it. A part cannot be empty, and any pointer does for no elements.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.bytes == self.buffer.bytes || self.bytes == 0
    }

    /// A piece of the same work, which keeps the extent.
    #[inline]
    pub fn part(self, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= self.bytes);
        Self { offset: self.offset + offset, bytes, ..self }
    }
}

/// A driver's in-order queue.
pub type Stream = Handle<StreamKind>;
/// A driver's event.
pub type Fence = Handle<FenceKind>;
pub enum StreamKind {}
pub enum FenceKind {}

/// A driver's object, released when dropped.
pub struct Handle<Kind> {
    raw: usize,
    release: Box<dyn Fn(usize) + Send + Sync>,
    kind: PhantomData<fn() -> Kind>,
}

impl<Kind> Handle<Kind> {
    /// `release` holds whatever the object needs in order to be released, such as its context.
    pub fn new<T: 'static>(
        raw: *mut T,
        release: impl Fn(*mut T) -> ferrule_drivers::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let release = Box::new(move |raw| crate::error::log_failure(release(raw as *mut T)));
        Self { raw: raw as usize, release, kind: PhantomData }
    }

    #[inline]
    pub fn raw<T>(&self) -> *mut T {
        self.raw as *mut T
    }
}

impl<Kind> Drop for Handle<Kind> {
    fn drop(&mut self) {
        (self.release)(self.raw);
    }
}
