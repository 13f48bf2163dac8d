//! A run of work that is recorded once and enqueued as one: as the driver's graph, or else by a loop.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::uses::Uses;
use super::{Prepared, Queue};
use crate::backend::{Backend, DriverGraph, Launch, Node, Stream};
use crate::memory::{DeviceMemory, HostRange, Region};
use crate::model::{Direction, Error, Result, Span};
use crate::order::{Access, Launches};

/// Work of no bytes or no work items is no step, but its arrays are still needed.
enum Step {
    Launch(Arc<Prepared>),
    Fill(Span, Vec<u8>),
    Copy { from: Span, to: Span },
    Transfer(Direction, Span, usize),
}

pub struct Recording {
    device: Arc<DeviceMemory>,
    steps: Vec<Step>,
    uses: Uses,
}

pub struct Graph {
    /// Before the steps, which hold the programs that it refers to.
    driver: Option<Mutex<Replay>>,
    recording: Recording,
    /// The kernels that a fault would name, oldest first.
    last_launches: Vec<Arc<str>>,
    has_transfers: bool,
}

struct Replay {
    graph: Box<dyn DriverGraph>,
    /// Each launch once, with the version that the driver has of it, and the steps that it is.
    launches: Vec<(Arc<Prepared>, u64, Vec<usize>)>,
}

impl Recording {
    pub fn new(device: &Arc<DeviceMemory>) -> Self {
        Self { device: Arc::clone(device), steps: Vec::new(), uses: Uses::default() }
    }

    pub fn launch(&mut self, launch: &Arc<Prepared>) -> Result<()> {
        self.device.expect_own(&launch.kernel.device, "The kernel")?;
        self.uses.add(&launch.uses);
        self.steps.extend(launch.with_launch(|_, _| Step::Launch(Arc::clone(launch))));
        Ok(())
    }

    /// Takes what `Queue::fill` does.
    pub fn fill(&mut self, region: &Region<'_>, element: &[u8]) -> Result<()> {
        let (span, access) = region.reach(true, None)?;
        self.add(&[region], &[access], Step::Fill(span, element.to_vec()))
    }

    pub fn copy(&mut self, source: &Region<'_>, target: &Region<'_>) -> Result<()> {
        let (from, to, accesses) = source.plan_copy(target, None)?;
        self.add(&[source, target], &accesses, Step::Copy { from, to })
    }

    /// # Safety
    /// As for `Queue::start_transfer`, and the device can reach the host's memory.
    pub unsafe fn transfer(&mut self, direction: Direction, region: &Region<'_>, host: HostRange<'_>) -> Result<()> {
        let is_upload = direction == Direction::Upload;
        let (span, access) = region.reach(is_upload, None)?;
        let accesses = [access, host.history.access(host.offset, region.bytes, !is_upload)];
        let count = if region.bytes > 0 { 2 } else { 1 };
        self.add(&[region], &accesses[..count], Step::Transfer(direction, span, host.address as usize))
    }

    fn add(&mut self, regions: &[&Region<'_>], accesses: &[Access], step: Step) -> Result<()> {
        regions.iter().try_for_each(|region| self.device.expect_own(region.device(), "The array"))?;
        self.uses.keys.extend(regions.iter().map(|region| region.key()));
        self.uses.accesses.extend_from_slice(accesses);
        self.steps.extend((regions[0].bytes > 0).then_some(step));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Graph> {
        self.uses.remove_duplicates();
        self.device.order.check_open()?;
        // The driver looks at the memory while it builds the graph.
        let kept: Option<Vec<_>> = self.uses.keys.iter().map(|key| self.device.keys.keep_alive(*key)).collect();
        let _kept =
            kept.ok_or_else(|| Error::Closed("An array or an image that this work uses is closed.".to_owned()))?;
        let graph = if self.steps.is_empty() { None } else { self.device.backend.new_graph()? };
        let driver = graph.map(|graph| Replay::new(graph, &self.steps)).transpose()?.map(Mutex::new);
        let mut launches = Launches::default();
        self.steps.iter().filter_map(Step::launch).for_each(|launch| launches.note(&launch.kernel.name));
        let has_transfers = self.steps.iter().any(|step| matches!(step, Step::Transfer(..)));
        Ok(Graph { driver, last_launches: launches.names().rev().cloned().collect(), has_transfers, recording: self })
    }
}

impl Graph {
    pub fn replay(&self, queue: Option<&Queue>) -> Result<()> {
        let Recording { device, steps, uses } = &self.recording;
        let queue = Queue::timeline_or_default(queue, device)?;
        let mut submission = uses.submit(queue)?;
        self.last_launches.iter().for_each(|name| submission.note_launch(name));
        let (backend, stream) = (&*device.backend, submission.stream());
        match &self.driver {
            Some(driver) => driver.lock().run(stream),
            None => {
                steps.iter().try_for_each(|step| step.with_node(|node, _| enqueue(backend, stream, queue.lane, node)))
            }
        }?;
        if self.has_transfers {
            // So that the buffers' accessors do not wait for later work too.
            submission.mark(false)?;
        }
        Ok(())
    }
}

impl Replay {
    fn new(mut graph: Box<dyn DriverGraph>, steps: &[Step]) -> Result<Self> {
        let mut launches = HashMap::new();
        for (index, step) in steps.iter().enumerate() {
            let version = step.with_node(|node, version| graph.add(node).map(|()| version))?;
            if let Some(launch) = step.launch() {
                let known = launches.entry(Arc::as_ptr(launch)).or_insert((Arc::clone(launch), version, Vec::new()));
                known.2.push(index);
            }
        }
        graph.instantiate()?;
        Ok(Self { graph, launches: launches.into_values().collect() })
    }

    fn run(&mut self, stream: &Stream) -> Result<()> {
        for (prepared, known, steps) in &mut self.launches {
            let update = |launch: Launch<'_>, version| -> Result<()> {
                if version != *known {
                    steps.iter().try_for_each(|step| self.graph.update(*step, launch))?;
                    *known = version;
                }
                Ok(())
            };
            prepared.with_launch(update).transpose()?;
        }
        self.graph.replay(stream)
    }
}

impl Step {
    fn launch(&self) -> Option<&Arc<Prepared>> {
        if let Self::Launch(launch) = self { Some(launch) } else { None }
    }

    /// A launch comes with its version.
    fn with_node<T>(&self, action: impl FnOnce(Node<'_>, u64) -> T) -> T {
        match *self {
            Self::Launch(ref launch) => launch
                .with_launch(|launch, version| action(Node::Launch(launch), version))
                .expect("its grid is not empty"),
            Self::Fill(span, ref pattern) => action(Node::Fill(span, pattern), 0),
            Self::Copy { from, to } => action(Node::Copy { from, to }, 0),
            Self::Transfer(direction, span, host) => action(Node::Transfer(direction, span, host), 0),
        }
    }
}

fn enqueue(backend: &dyn Backend, stream: &Stream, lane: usize, node: Node<'_>) -> Result<()> {
    match node {
        Node::Launch(launch) => launch.function.launch(stream, lane, launch.geometry, launch.values),
        Node::Fill(span, pattern) => backend.fill(stream, span, pattern),
        Node::Copy { from, to } => backend.copy(stream, from, to),
        // SAFETY: by the contract of `Recording::transfer`.
        Node::Transfer(direction, span, host) => unsafe {
            backend.start_copy(stream, direction, span, host as *mut u8)
        },
    }
}
