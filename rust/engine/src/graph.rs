//! A run of work that is recorded once and enqueued as one: as the driver's graph, or else by a loop.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::{Backend, DriverGraph, Launch, Node, Span, Stream};
use crate::order::Access;
use crate::uses::Uses;
use crate::{Device, Direction, Event, Prepared, Queue, Region, Result};

/// Work of no bytes or no work items is no step, but its arrays are still needed.
enum Step {
    Launch(Arc<Prepared>),
    Fill(Span, Vec<u8>),
    Copy { from: Span, to: Span },
    Transfer(Direction, Span, usize),
}

pub struct Recording {
    device: Arc<Device>,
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
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: Arc::clone(device), steps: Vec::new(), uses: Uses::default() }
    }

    pub fn launch(&mut self, launch: &Arc<Prepared>) -> Result<()> {
        self.device.expect_own(&launch.kernel.device, "The kernel")?;
        self.uses.add(&launch.uses);
        self.steps.extend(launch.with_launch(|_, _| Step::Launch(Arc::clone(launch))));
        Ok(())
    }

    /// Takes what `Region::fill` does.
    pub fn fill(&mut self, region: &Region<'_>, element: &[u8]) -> Result<()> {
        self.add(&[region], &[region.access(true)], Step::Fill(region.span(), element.to_vec()))
    }

    pub fn copy(&mut self, from: &Region<'_>, to: &Region<'_>) -> Result<()> {
        let (source, target, accesses) = from.plan_copy(to)?;
        self.add(&[from, to], &accesses, Step::Copy { from: source, to: target })
    }

    /// # Safety
    /// `host` has the region's size, and the device can reach it. It stays valid until each replay's event is complete.
    pub unsafe fn transfer(&mut self, direction: Direction, region: &Region<'_>, host: *mut u8) -> Result<()> {
        let access = region.access(direction == Direction::Upload);
        self.add(&[region], &[access], Step::Transfer(direction, region.span(), host as usize))
    }

    fn add(&mut self, regions: &[&Region<'_>], accesses: &[Access], step: Step) -> Result<()> {
        regions.iter().try_for_each(|region| self.device.expect_own(region.device(), "The array"))?;
        self.uses.keys.extend(regions.iter().map(|region| region.key()));
        self.uses.accesses.extend(accesses);
        self.steps.extend((regions[0].span().bytes > 0).then_some(step));
        Ok(())
    }

    pub fn finish(mut self) -> Result<Graph> {
        self.uses.settle();
        // While it is locked, no array is freed under the driver's hands.
        let order = self.device.admit(&[])?;
        self.uses.check_open(&order)?;
        let graph = if self.steps.is_empty() { None } else { self.device.backend.new_graph()? };
        let driver = graph.map(|graph| Replay::new(graph, &self.steps)).transpose()?.map(Mutex::new);
        drop(order);
        let names = self.steps.iter().filter_map(|step| Some(&step.launch()?.kernel.name));
        let has_transfers = self.steps.iter().any(|step| matches!(step, Step::Transfer(..)));
        Ok(Graph { driver, last_launches: crate::fault::last_of(names), has_transfers, recording: self })
    }
}

impl Graph {
    /// Returns an event after it if it reaches the host's memory.
    pub fn replay(&self, queue: Option<&Queue>) -> Result<Option<Event>> {
        let Recording { device, steps, uses } = &self.recording;
        let backend = &*device.backend;
        let run = |stream: &Stream| match &self.driver {
            Some(driver) => driver.lock().run(stream),
            // What has been enqueued before a failure is in no order and has no event, so it is waited for.
            None => steps
                .iter()
                .try_for_each(|step| step.with_node(|node, _| enqueue(backend, stream, node)))
                .inspect_err(|_| drop(backend.finish(stream))),
        };
        let (mut order, queue) = uses.submit(device, queue, run)?;
        self.last_launches.iter().for_each(|name| order.launches.note(name));
        let marker = self.has_transfers.then(|| order.mark(queue, false).inspect_err(|_| order.drain())).transpose()?;
        Ok(marker.map(|marker| Event::new(device, marker)))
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

fn enqueue(backend: &dyn Backend, stream: &Stream, node: Node<'_>) -> Result<()> {
    match node {
        Node::Launch(launch) => launch.function.launch(stream, launch.geometry, launch.values),
        Node::Fill(span, pattern) => backend.fill(stream, span, pattern),
        Node::Copy { from, to } => backend.copy(stream, from, to),
        // SAFETY: by the contract of `Recording::transfer`.
        Node::Transfer(direction, span, host) => unsafe {
            backend.start_copy(stream, direction, span, host as *mut u8)
        },
    }
}
