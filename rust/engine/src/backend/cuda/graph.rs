//! A graph whose nodes follow each other in one line.
//!
//! Ferrule adds its own work node by node. It captures a stream only for the length of one call whose work it cannot
//! describe, such as a library's, because any thread's wait for the whole context breaks a capture that is in progress.

use std::mem::{self, zeroed};
use std::sync::Arc;
use std::{ptr, slice};

use ferrule_drivers::cuda::*;

use super::backend::address;
use super::context::Context;
use super::events::Events;
use super::function::with_arguments;
use super::graph_timing::EventNodes;
use crate::backend::{DriverGraph, Fence, Handle, Launch, Node, Stream};
use crate::model::{Direction, Error, Result, Span, log_failure};

pub struct CudaGraph {
    context: Arc<Context>,
    events: Arc<Events>,
    executable: Option<Handle<Self>>,
    /// The executable with events between its steps. It is made for the first replay within a profile.
    timed: Option<Handle<Self>>,
    /// `None` after a capture has failed, since the driver then destroys the graph.
    graph: Option<Handle<Self>>,
    /// The nodes that the next one follows. Only a capture can leave more than one.
    last: Vec<usize>,
    /// What `last` was at the end of each step.
    step_ends: Vec<Vec<usize>>,
    event_nodes: Option<EventNodes>,
    /// The stream for captures, which is made for the first one.
    stream: Option<Stream>,
    is_capturing: bool,
}

impl CudaGraph {
    pub fn new(context: &Arc<Context>, events: &Arc<Events>) -> Result<Self> {
        // SAFETY: it writes only the handle.
        let raw = context.create(|cu, raw| unsafe { cu.cuGraphCreate(raw, 0) })?;
        let owner = Arc::clone(context);
        // SAFETY: the handle is released once.
        let graph = Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuGraphDestroy(raw) }));
        Ok(Self {
            context: Arc::clone(context),
            events: Arc::clone(events),
            executable: None,
            timed: None,
            graph: Some(graph),
            last: Vec::new(),
            step_ends: Vec::new(),
            event_nodes: None,
            stream: None,
            is_capturing: false,
        })
    }

    /// The graph, if it can take another node.
    fn open_graph(&self) -> Result<CUgraph> {
        let failed =
            || Error::State("The graph is incomplete, because one of its calls could not be captured.".to_owned());
        self.graph.as_ref().filter(|_| !self.is_capturing).map(Handle::raw).ok_or_else(failed)
    }

    /// `add` gets where to write the node, the graph, and the nodes to follow with their count.
    fn append(
        &mut self,
        add: impl FnOnce(&Table, *mut CUgraphNode, CUgraph, *const CUgraphNode, usize) -> ferrule_drivers::Result<()>,
    ) -> Result<()> {
        let (graph, before, count) = (self.open_graph()?, list_of(&self.last), self.last.len());
        self.last = vec![self.context.create(|cu, node| add(cu, node, graph, before, count))? as usize];
        Ok(())
    }

    fn add_fill(&mut self, span: Span, pattern: &[u8]) -> Result<()> {
        let (context, count) = (self.context.raw(), span.bytes / pattern.len());
        // There is no 64-bit fill, so each half is a column of a matrix whose rows are the elements.
        let (width, height) = if pattern.len() > 4 { (1, count) } else { (count, 1) };
        for (half, bytes) in (0..).zip(pattern.chunks(4)) {
            let value = bytes.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte));
            let (dst, pitch) = (address(span) + 4 * half, width * pattern.len());
            let fill = CUDA_MEMSET_NODE_PARAMS { dst, pitch, value, elementSize: bytes.len() as u32, width, height };
            // SAFETY: the node writes within the span.
            self.append(|cu, node, graph, before, count| unsafe {
                cu.cuGraphAddMemsetNode(node, graph, before, count, &fill, context)
            })?;
        }
        Ok(())
    }

    fn add_copy(&mut self, from: CUdeviceptr, to: CUdeviceptr, bytes: usize) -> Result<()> {
        // SAFETY: it is one of CUDA's structs.
        let (mut copy, context): (CUDA_MEMCPY3D, _) = (unsafe { zeroed() }, self.context.raw());
        (copy.srcMemoryType, copy.srcDevice) = (CU_MEMORYTYPE_UNIFIED, from);
        (copy.dstMemoryType, copy.dstDevice) = (CU_MEMORYTYPE_UNIFIED, to);
        (copy.WidthInBytes, copy.Height, copy.Depth) = (bytes, 1, 1);
        // SAFETY: both sides have this size.
        self.append(|cu, node, graph, before, count| unsafe {
            cu.cuGraphAddMemcpyNode(node, graph, before, count, &copy, context)
        })
    }

    fn new_executable(&self) -> Result<Handle<Self>> {
        let (graph, owner) = (self.open_graph()?, Arc::clone(&self.context));
        // SAFETY: it writes only the handle.
        let raw = self.context.create(|cu, raw| unsafe { cu.cuGraphInstantiateWithFlags(raw, graph, 0) })?;
        // SAFETY: the handle is released once. The driver lets replays that are pending finish.
        Ok(Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuGraphExecDestroy(raw) })))
    }

    fn launch(&self, executable: Option<&Handle<Self>>, stream: &Stream) -> Result<()> {
        let lost = || Error::State("The graph was lost when a profile prepared it. Capture it again.".to_owned());
        let executable = executable.ok_or_else(lost)?.raw();
        // SAFETY: the handles are live.
        Ok(self.context.run(|cu| unsafe { cu.cuGraphLaunch(executable, stream.raw()) })?)
    }
}

impl DriverGraph for CudaGraph {
    fn add(&mut self, node: Node<'_>) -> Result<usize> {
        match node {
            Node::Launch(launch) if launch.geometry.is_cooperative => {
                let enqueued = launch.function.launch(self.begin_capture()?, 0, launch.geometry, launch.values);
                enqueued.and_then(|()| self.end_capture())
            }
            Node::Launch(launch) => with_parameters(launch, |parameters| {
                // SAFETY: the driver copies the arguments.
                self.append(|cu, node, graph, before, count| unsafe {
                    cu.cuGraphAddKernelNode_v2(node, graph, before, count, parameters)
                })
            }),
            Node::Fill(span, pattern) => self.add_fill(span, pattern),
            Node::Copy { from, to } => self.add_copy(address(from), address(to), to.bytes),
            Node::Transfer(Direction::Upload, span, host) => {
                self.add_copy(host as CUdeviceptr, address(span), span.bytes)
            }
            Node::Transfer(Direction::Download, span, host) => {
                self.add_copy(address(span), host as CUdeviceptr, span.bytes)
            }
            Node::Image(image, direction, span) => {
                image.copy(self.begin_capture()?, direction, span).and_then(|()| self.end_capture())
            }
        }?;
        Ok(self.last[0])
    }

    fn begin_capture(&mut self) -> Result<&Stream> {
        let graph = self.open_graph()?;
        let stream = match &mut self.stream {
            Some(stream) => stream,
            empty => empty.insert(self.context.new_stream()?),
        };
        let (before, count) = (list_of(&self.last), self.last.len());
        // SAFETY: the nodes are this graph's. In the relaxed mode, no other call of any thread is forbidden meanwhile.
        self.context.run(|cu| unsafe {
            cu.cuStreamBeginCaptureToGraph(
                stream.raw(),
                graph,
                before,
                ptr::null(),
                count,
                CU_STREAM_CAPTURE_MODE_RELAXED,
            )
        })?;
        self.is_capturing = true;
        Ok(stream)
    }

    fn end_capture(&mut self) -> Result<()> {
        let Some(stream) = self.stream.as_ref().filter(|_| mem::take(&mut self.is_capturing)) else { return Ok(()) };
        let (mut status, mut nodes, mut edges, mut count) = (0, ptr::null(), ptr::null(), 0);
        // SAFETY: the calls write only their results, and the list of nodes is valid until the capture ends.
        let last = self.context.run(|cu| unsafe {
            let (id, graph) = (ptr::null_mut(), ptr::null_mut());
            cu.cuStreamGetCaptureInfo_v3(stream.raw(), &mut status, id, graph, &mut nodes, &mut edges, &mut count)?;
            let is_listed = status == CU_STREAM_CAPTURE_STATUS_ACTIVE && count > 0;
            Ok(if is_listed { slice::from_raw_parts(nodes.cast(), count).to_vec() } else { Vec::new() })
        });
        // SAFETY: it writes only the handle, which is that of this graph.
        let ended = self.context.clean_up(|cu| unsafe { cu.cuStreamEndCapture(stream.raw(), &mut ptr::null_mut()) });
        if ended.is_err() {
            self.graph.take().into_iter().for_each(Handle::disown);
        }
        self.last = ended.and(last).inspect_err(|_| self.graph = None)?;
        Ok(())
    }

    fn end_step(&mut self) {
        self.step_ends.push(self.last.clone());
    }

    fn instantiate(&mut self) -> Result<()> {
        self.executable = Some(self.new_executable()?);
        self.stream = None;
        Ok(())
    }

    fn update(&mut self, node: usize, launch: Launch<'_>) -> Result<()> {
        Ok(with_parameters(launch, |parameters| {
            self.executable.iter().chain(&self.timed).try_for_each(|it| {
                // SAFETY: the node is a launch of the same function, and the driver copies the arguments.
                self.context.run(|cu| unsafe {
                    cu.cuGraphExecKernelNodeSetParams_v2(it.raw(), node as CUgraphNode, parameters)
                })
            })
        })?)
    }

    fn replay(&self, stream: &Stream) -> Result<()> {
        self.launch(self.executable.as_ref().or(self.timed.as_ref()), stream)
    }

    fn prepare_timing(&mut self) -> Result<bool> {
        if self.timed.is_some() {
            return Ok(false);
        } else if self.event_nodes.is_none() {
            self.event_nodes =
                Some(EventNodes::add_to(&self.context, &self.events, self.open_graph()?, &self.step_ends)?);
        }
        // A graph in which a library allocates memory can have only one executable. The timed one then serves all replays.
        self.timed = Some(match self.new_executable() {
            Err(error) if !error.is_out_of_memory() => {
                self.executable = None;
                self.new_executable()?
            }
            outcome => outcome?,
        });
        Ok(true)
    }

    fn replay_timed(&mut self, stream: &Stream) -> Result<Vec<Arc<Fence>>> {
        let (nodes, timed) = self.event_nodes.as_mut().zip(self.timed.as_ref()).expect("timing has been prepared");
        let fences = nodes.renew(&self.context, &self.events, timed.raw())?;
        self.launch(self.timed.as_ref(), stream).map(|()| fences)
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        log_failure(self.end_capture());
    }
}

fn list_of(nodes: &[usize]) -> *const CUgraphNode {
    if nodes.is_empty() { ptr::null() } else { nodes.as_ptr().cast() }
}

fn with_parameters<T>(launch: Launch<'_>, call: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T) -> T {
    with_arguments(launch.values, |arguments, shared| {
        // SAFETY: it is one of CUDA's structs.
        let mut it: CUDA_KERNEL_NODE_PARAMS = unsafe { zeroed() };
        [it.gridDimX, it.gridDimY, it.gridDimZ] = launch.geometry.groups.map(|side| side as u32);
        [it.blockDimX, it.blockDimY, it.blockDimZ] = launch.geometry.group.map(|side| side as u32);
        (it.func, it.sharedMemBytes, it.kernelParams) =
            (launch.function.driver_handle() as CUfunction, shared, arguments);
        call(&it)
    })
}
