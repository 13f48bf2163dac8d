//! The traits that CUDA and OpenCL each implement, with the two implementations beneath.
//!
//! A handle or a buffer may be passed only to the back end that made it. The layers above keep to that by comparing
//! devices wherever two objects meet.

mod cuda;
mod discovery;
mod handle;
mod opencl;

use std::any::Any;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub(crate) use self::cuda::Precompiler;
pub use self::cuda::check_whole;
pub(crate) use self::discovery::Found;
pub use self::discovery::{Survey, survey};
pub use self::handle::{Fence, Handle, Stream};
use crate::model::{
    Attributes, Buffer, Direction, Element, Error, Fact, Geometry, ImageShape, Limits, MemberName, Parameter, Result,
    Sampler, Span,
};
use crate::source::{Dialect, Unit};
use crate::system::HostMemory;

/// A value that does its job by being dropped, such as a reference to a driver's object.
pub type Owner = Box<dyn Any + Send + Sync>;

/// The part of a back end that the order of work needs: streams, and the fences that mark a place in them.
pub trait Streams: Send + Sync {
    /// Blocks until the stream is empty.
    fn finish(&self, stream: &Stream) -> Result<()>;
    /// Makes sure that the stream's work so far starts without any further call. A failure shows at the next wait.
    fn flush(&self, _stream: &Stream) {}
    /// Returns a new stream that can have timed fences, or `None` if every stream can.
    fn new_timed_stream(&self) -> Result<Option<Stream>> {
        Ok(None)
    }
    /// Whether a stream can wait for the fences of every device that also says so.
    fn shares_fences(&self) -> bool {
        false
    }
    /// Adds a fence after the stream's work so far, and flushes the stream.
    fn mark(&self, stream: &Stream, timed: bool) -> Result<Fence>;
    /// Whether other code is capturing the stream's work into a graph of its own.
    fn is_capturing(&self, _stream: &Stream) -> bool {
        false
    }
    /// Makes the stream's later work wait until the device has passed the fence. The caller does not wait.
    fn wait_for(&self, stream: &Stream, fence: &Fence) -> Result<()>;
    fn is_passed(&self, fence: &Fence) -> Result<bool>;
    /// Blocks until the device has passed the fence.
    fn wait(&self, fence: &Fence) -> Result<()>;
    /// The device's time between two timed fences that it has passed.
    fn nanos_between(&self, start: &Fence, end: &Fence) -> Result<i64>;
}

/// One open context on one device.
pub trait Backend: Any + Streams + Compiler + Interop {
    fn new_stream(&self) -> Result<Stream>;

    /// Returns memory that any stream can use at once, or `None` if the device is full. It waits for no other work.
    fn allocate(&self, bytes: usize) -> Result<Option<Buffer>>;
    /// Frees a buffer that no pending work uses.
    fn free(&self, buffer: &Buffer) -> Result<()>;
    /// About how much freed memory the driver keeps for this back end's later allocations.
    fn cached_bytes(&self) -> usize {
        0
    }
    /// Has the driver give up that memory.
    fn trim(&self) -> Result<()> {
        Ok(())
    }
    /// The error by which this kind of driver reports a full device.
    fn out_of_memory(&self) -> Error;
    /// The bytes that no process has allocated, if the driver tells them.
    fn free_memory(&self) -> Result<Option<usize>> {
        Ok(None)
    }
    /// Zeroed host memory that the device copies from and to at the speed of the bus.
    fn pin(&self, bytes: usize) -> Result<Box<dyn HostMemory>>;

    /// Repeats a pattern of 1, 2, 4 or 8 bytes over a span that is aligned to it and not empty.
    fn fill(&self, stream: &Stream, span: Span, pattern: &[u8]) -> Result<()>;
    /// Copies between spans of one size that do not overlap and are not empty.
    fn copy(&self, stream: &Stream, from: Span, to: Span) -> Result<()>;
    /// Whether this device's streams can copy from and to another device's memory. It makes that possible if it can.
    fn reaches(&self, _other: &dyn Backend) -> bool {
        false
    }
    /// Like `copy`, between this device and one that it `reaches`. Each span comes with its device.
    fn copy_between(&self, _stream: &Stream, _from: (&dyn Backend, Span), _to: (&dyn Backend, Span)) -> Result<()> {
        unreachable!("this back end reaches no other device")
    }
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

pub trait Compiler: Probes {
    fn dialect(&self) -> Result<Dialect>;
    /// Everything besides a unit that decides what the unit compiles to. `None` turns the cache off, or says that the compiler
    /// is missing.
    fn compiler_identity(&self) -> Option<String>;
    /// Whether the compiler is installed apart from the driver, so that a machine can lack it.
    fn has_separate_compiler(&self) -> bool {
        false
    }
    /// Names the kind of device that this one's code is for. It follows "is" in a message.
    fn target(&self) -> Result<String>;
    /// How well code for a target suits this device, or `None` if the device cannot run it.
    fn rank(&self, target: &str) -> Result<Option<i32>> {
        Ok((target == self.target()?).then_some(0))
    }
    fn compile(&self, unit: &Unit) -> Result<Box<dyn Module>>;
    /// Takes what `Module::save` gave.
    fn restore(&self, saved: &[u8]) -> Result<Box<dyn Module>>;
    fn load(&self, binary: &[u8]) -> Result<Box<dyn Module>>;
    /// Whether a kernel gets the right values from a struct that is passed by value and has misaligned fields.
    fn reads_packed_arguments(&self) -> Result<bool> {
        Ok(true)
    }
}

/// The questions that a compiler answers about the types in a source.
pub trait Probes: Sync {
    /// What the compiler says about members of types, or `None` if one is not there.
    fn members(&self, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>>;
    /// Whether a type consists of `count` values of one primitive, and of nothing else.
    fn is_made_of(&self, unit: &Unit, ty: &str, element: Element, count: usize) -> Result<bool>;
    /// Describes a type that is `Type::Address` as if it were a parameter's.
    fn pointer_parameter(&self, _spelling: &str) -> Option<Parameter> {
        None
    }
}

/// A sequence of work that the driver enqueues with one call.
pub trait DriverGraph: Send {
    /// Returns a number by which `update` knows the node.
    fn add(&mut self, node: Node<'_>) -> Result<usize>;
    /// Returns a stream whose work is added to the graph, until `end_capture`.
    fn begin_capture(&mut self) -> Result<&Stream>;
    /// If this fails, so does every later call.
    fn end_capture(&mut self) -> Result<()>;
    /// Takes note that the nodes since the last call are one step for a profile.
    fn end_step(&mut self);
    /// Prepares the graph for replays. No node can be added afterwards.
    fn instantiate(&mut self) -> Result<()>;
    /// Gives a launch other values, for the replays that are still to be enqueued.
    fn update(&mut self, node: usize, launch: Launch<'_>) -> Result<()>;
    fn replay(&self, stream: &Stream) -> Result<()>;
    /// Prepares for `replay_timed`. If it returns true, each launch has the values again that it was added with.
    fn prepare_timing(&mut self) -> Result<bool>;
    /// Like `replay`, and returns a timed fence before the first step and one after each.
    fn replay_timed(&mut self, stream: &Stream) -> Result<Vec<Arc<Fence>>>;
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
    Image(&'a dyn DriverImage, Direction, Span),
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub function: &'a dyn Function,
    pub geometry: &'a Geometry,
    pub values: &'a [Value],
    pub detours: &'a Detours,
}

/// The copies that take misaligned slices to where a kernel can have them, and back. Each has a source and a target. Only a
/// back end without graphs needs any.
#[derive(Default)]
pub struct Detours {
    pub before: Vec<(Span, Span)>,
    pub after: Vec<(Span, Span)>,
}

impl Launch<'_> {
    #[inline]
    pub fn enqueue(&self, backend: &dyn Backend, stream: &Stream, lane: usize) -> Result<()> {
        let copy = |(from, to): &(Span, Span)| backend.copy(stream, *from, *to);
        self.detours.before.iter().try_for_each(copy)?;
        self.function.launch(stream, lane, self.geometry, self.values)?;
        self.detours.after.iter().try_for_each(copy)
    }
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
    /// The handle of a range. It is valid while the buffer lives, and the owner too if there is one.
    fn expose(&self, span: Span) -> Result<(usize, Option<Owner>)>;
    /// Checks that other code's memory is on this device and has at least `bytes` bytes.
    fn adopt_buffer(&self, raw: usize, bytes: usize) -> Result<Adopted>;
    /// Checks that a stream is this device's and runs in order.
    fn adopt_stream(&self, raw: usize) -> Result<Stream>;
}

/// Memory that other code has allocated.
pub struct Adopted {
    pub buffer: Buffer,
    /// Keeps the buffer valid, where the driver counts references.
    pub owner: Owner,
    /// The handle or address of the whole allocation that the buffer is a part of.
    pub root: usize,
    /// Where the buffer starts in that allocation.
    pub offset: usize,
}

/// Direct access to the buffers of a device that shares the host's memory.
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
    fn interface(&self) -> Interface;
    /// Its code and signatures, for the cache and for the bytes that users store. `program::saved` says what a change takes.
    fn save(&self) -> Option<Vec<u8>>;
    /// Whether `save` takes so long that it should not come before the first launch.
    fn is_slow_to_save(&self) -> bool {
        false
    }
}

/// Where the host's values meet a module's types.
pub struct Interface {
    /// Those of all kernels.
    pub parameters: Vec<Parameter>,
    /// The `Variable::element` of each variable.
    pub variable_types: Vec<String>,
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
    /// How many groups of a size can run at once, with this much dynamic shared memory each. It is `None` where no
    /// launch can be cooperative.
    fn resident_groups(&self, _group_size: usize, _local_bytes: usize) -> Result<Option<usize>> {
        Ok(None)
    }
    /// Enqueues a launch whose values have been checked against `parameters`, and its geometry against `limits`.
    /// `lane` is the number of the stream's queue. Launches in different lanes do not wait for each other.
    fn launch(&self, stream: &Stream, lane: usize, geometry: &Geometry, values: &[Value]) -> Result<()>;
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
    /// An image, a texture, a sampler, or 0 for a null pointer.
    Handle(u64),
    /// An array whose address is within another argument, so that it is no parameter itself. Only CUDA has these.
    Inner,
    /// The size in bytes of a block of local memory.
    Local(usize),
}

/// Reads what `Module::save` has encoded.
fn decode<T: DeserializeOwned>(saved: &[u8]) -> Result<T> {
    postcard::from_bytes(saved).map_err(|error| Error::Host(format!("It is of another format: {error}.")))
}
