//! A graph whose nodes follow each other in one line.
//!
//! It is built node by node, since another thread's wait for the context would break a capture.

use std::mem::zeroed;
use std::ptr;
use std::sync::Arc;

use ferrule_drivers::cuda::*;

use super::backend::address;
use super::context::Context;
use super::module::with_arguments;
use crate::backend::{DriverGraph, Handle, Launch, Node, Stream};
use crate::model::{Direction, Result, Span};

pub struct CudaGraph {
    context: Arc<Context>,
    executable: Option<Handle<Self>>,
    graph: Handle<Self>,
    /// One step can take several of the driver's nodes. This has the last one of each step.
    nodes: Vec<usize>,
    last: Option<usize>,
}

impl CudaGraph {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        // SAFETY: it writes only the handle.
        let raw = context.create(|cu, raw| unsafe { cu.cuGraphCreate(raw, 0) })?;
        let owner = Arc::clone(context);
        // SAFETY: the handle is released once.
        let graph = Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuGraphDestroy(raw) }));
        Ok(Self { context: Arc::clone(context), executable: None, graph, nodes: Vec::new(), last: None })
    }

    /// `add` gets where to write the node, the graph, and the nodes to follow with their count.
    fn append(
        &mut self,
        add: impl FnOnce(&Table, *mut CUgraphNode, CUgraph, *const CUgraphNode, usize) -> ferrule_drivers::Result<()>,
    ) -> Result<()> {
        let last = self.last.map(|node| node as CUgraphNode);
        let (before, count) = last.as_ref().map_or((ptr::null(), 0), |node| (ptr::from_ref(node), 1));
        self.last = Some(self.context.create(|cu, node| add(cu, node, self.graph.raw(), before, count))? as usize);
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

    fn executable(&self) -> CUgraphExec {
        self.executable.as_ref().expect("it has been instantiated").raw()
    }
}

impl DriverGraph for CudaGraph {
    fn add(&mut self, node: Node<'_>) -> Result<()> {
        match node {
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
        }?;
        self.nodes.extend(self.last);
        Ok(())
    }

    fn instantiate(&mut self) -> Result<()> {
        // SAFETY: it writes only the handle.
        let raw = self.context.create(|cu, raw| unsafe { cu.cuGraphInstantiateWithFlags(raw, self.graph.raw(), 0) })?;
        let owner = Arc::clone(&self.context);
        // SAFETY: the handle is released once. The driver lets replays that are pending finish.
        self.executable = Some(Handle::new(raw, move |raw| owner.clean_up(|cu| unsafe { cu.cuGraphExecDestroy(raw) })));
        Ok(())
    }

    fn update(&mut self, index: usize, launch: Launch<'_>) -> Result<()> {
        let (executable, node) = (self.executable(), self.nodes[index] as CUgraphNode);
        Ok(with_parameters(launch, |parameters| {
            // SAFETY: the node is a launch of the same function, and the driver copies the arguments.
            self.context.run(|cu| unsafe { cu.cuGraphExecKernelNodeSetParams_v2(executable, node, parameters) })
        })?)
    }

    fn replay(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the handles are live.
        Ok(self.context.run(|cu| unsafe { cu.cuGraphLaunch(self.executable(), stream.raw()) })?)
    }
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
