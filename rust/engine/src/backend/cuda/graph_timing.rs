//! Puts an event between the steps of a graph, for a profile.
//!
//! The events become nodes of the graph itself, since a library's captured call cannot be replayed apart from it. An executable
//! that was made before is not affected.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferrule_drivers::Result;
use ferrule_drivers::cuda::*;

use super::context::Context;
use super::events::Events;
use crate::backend::Fence;

pub struct EventNodes {
    /// The node before the first step, and the one after each step.
    nodes: Vec<usize>,
    /// The events that the graph names, and those that its executable does. They must last as long as it can use them.
    _first: Vec<Fence>,
    latest: Vec<Arc<Fence>>,
}

impl EventNodes {
    /// `ends` has the last nodes of each step.
    pub fn add_to(
        context: &Context,
        events: &Arc<Events>,
        graph: CUgraph,
        ends: &[Vec<usize>],
    ) -> crate::model::Result<Self> {
        let first: Vec<_> = (0..=ends.len()).map(|_| events.take(true)).collect::<Result<_>>()?;
        let places = std::iter::once(&[][..]).chain(ends.iter().map(Vec::as_slice)).collect::<Vec<_>>();
        // A step can have no nodes. Going backwards then puts the event before it ahead of the one after it.
        let insert = |(before, event): (&&[usize], &Fence)| context.run(|cu| insert(cu, graph, before, event));
        let mut nodes: Vec<_> = places.iter().zip(&first).rev().map(insert).collect::<Result<_>>()?;
        nodes.reverse();
        Ok(Self { nodes, _first: first, latest: Vec::new() })
    }

    /// Gives the next replay events of its own, and returns them.
    pub fn renew(
        &mut self,
        context: &Context,
        events: &Arc<Events>,
        executable: CUgraphExec,
    ) -> Result<Vec<Arc<Fence>>> {
        let replaced = self.latest.len();
        for node in &self.nodes {
            let event = Arc::new(events.take(true)?);
            self.latest.push(Arc::clone(&event));
            // SAFETY: the node records an event, and the handles are live.
            context.run(|cu| unsafe {
                cu.cuGraphExecEventRecordNodeSetEvent(executable, *node as CUgraphNode, event.raw())
            })?;
        }
        self.latest.drain(..replaced);
        Ok(self.latest.clone())
    }
}

/// Adds a node that records an event after some nodes, and before all that follow them.
fn insert(cu: &Table, graph: CUgraph, before: &[usize], event: &Fence) -> Result<usize> {
    let (mut after, mut node) = (Vec::new(), null_mut());
    // SAFETY: the handles are live, and each list has the stated length.
    unsafe {
        if before.is_empty() {
            after = list(|nodes, count| cu.cuGraphGetRootNodes(graph, nodes, count))?;
        }
        for earlier in before {
            after.extend(list(|nodes, count| cu.cuGraphNodeGetDependentNodes(*earlier as CUgraphNode, nodes, count))?);
        }
        after.sort_unstable();
        after.dedup();
        let earlier = if before.is_empty() { null() } else { before.as_ptr().cast() };
        cu.cuGraphAddEventRecordNode(&mut node, graph, earlier, before.len(), event.raw())?;
        after.iter().try_for_each(|later| cu.cuGraphAddDependencies(graph, &node, later, 1))?;
    }
    Ok(node as usize)
}

/// Asks for the number of some nodes, and then for the nodes.
fn list(ask: impl Fn(*mut CUgraphNode, &mut usize) -> Result<()>) -> Result<Vec<CUgraphNode>> {
    let mut count = 0;
    ask(null_mut(), &mut count)?;
    let mut nodes = vec![null_mut(); count];
    if count > 0 {
        ask(nodes.as_mut_ptr(), &mut count)?;
    }
    Ok(nodes)
}
