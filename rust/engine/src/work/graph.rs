//! A sequence of work that is recorded once and enqueued as one: as the driver's graph, or else by a loop.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::copy::{COPY, FILL, IMAGE_COPY};
use super::uses::Uses;
use super::{Prepared, Queue, Recording};
use crate::backend::{Backend, DriverGraph, DriverImage, Launch, Node, Stream};
use crate::memory::DeviceMemory;
use crate::model::{Direction, Result, Span};
use crate::order::{Launches, Submission};

pub(super) enum Step {
    Launch(Arc<Prepared>),
    Fill(Span, Vec<u8>),
    Copy {
        from: Span,
        to: Span,
    },
    Transfer(Direction, Span, usize),
    /// The reference is weak so that closing the image frees it.
    Image(Weak<dyn DriverImage>, Direction, Span),
}

pub struct Graph {
    /// It comes before the steps, which hold the programs that it refers to.
    driver: Option<Mutex<Replay>>,
    steps: Vec<Step>,
    uses: Uses,
    device: Arc<DeviceMemory>,
    /// The kernels that a fault would name, oldest first.
    last_launches: Vec<Arc<str>>,
    has_transfers: bool,
}

/// The driver's graph, and what keeps its launches up to date.
pub(super) struct Replay {
    pub graph: Box<dyn DriverGraph>,
    /// By the address of the prepared launch.
    launches: HashMap<usize, LaunchNodes>,
    /// What a profile calls each step, captured calls included.
    names: Vec<String>,
}

/// The nodes of one prepared launch.
struct LaunchNodes {
    launch: Arc<Prepared>,
    /// The oldest version of the launch that one of the nodes has, if that is known.
    version: Option<u64>,
    nodes: Vec<usize>,
}

impl Graph {
    pub(super) fn new(Recording { driver, steps, uses, device }: Recording) -> Self {
        let mut launches = Launches::default();
        steps.iter().filter_map(Step::launch).for_each(|launch| launches.note(&launch.kernel.name));
        let has_transfers = steps.iter().any(|step| matches!(step, Step::Transfer(..)));
        let last_launches = launches.names().rev().cloned().collect();
        Self { driver: driver.map(Mutex::new), steps, uses, device, last_launches, has_transfers }
    }

    pub fn replay(&self, queue: Option<&Queue>) -> Result<()> {
        let Self { device, steps, uses, .. } = self;
        let queue = Queue::timeline_or_default(queue, device)?;
        let mut submission = uses.submit(queue)?;
        self.last_launches.iter().for_each(|name| submission.note_launch(name));
        match &self.driver {
            Some(driver) => driver.lock().run(&mut submission, queue.id),
            None => steps.iter().try_for_each(|step| {
                submission.run(step.name(), |stream| {
                    step.with_node(|node, _| enqueue(&*device.backend, stream, queue.lane, node))
                })
            }),
        }?;
        if self.has_transfers {
            // So that the buffers' accessors do not wait for later work too.
            submission.mark(false)?;
        }
        Ok(())
    }
}

impl Replay {
    pub fn new(graph: Box<dyn DriverGraph>) -> Self {
        Self { graph, launches: HashMap::new(), names: Vec::new() }
    }

    pub fn add(&mut self, step: &Step) -> Result<()> {
        let (node, version) = step.with_node(|node, version| self.graph.add(node).map(|node| (node, version)))?;
        if let Some(launch) = step.launch() {
            let first = || LaunchNodes { launch: Arc::clone(launch), version: Some(version), nodes: Vec::new() };
            self.launches.entry(Arc::as_ptr(launch) as usize).or_insert_with(first).nodes.push(node);
        }
        self.end_step(step.name());
        Ok(())
    }

    pub fn end_step(&mut self, name: &str) {
        self.graph.end_step();
        self.names.push(name.to_owned());
    }

    fn run(&mut self, submission: &mut Submission<'_>, queue: u64) -> Result<()> {
        let profiler = submission.profiler()?;
        if profiler.is_some() && self.graph.prepare_timing()? {
            self.launches.values_mut().for_each(|nodes| nodes.version = None);
        }
        for LaunchNodes { launch: prepared, version: known, nodes } in self.launches.values_mut() {
            let update = |launch: Launch<'_>, version| -> Result<()> {
                if Some(version) != *known {
                    nodes.iter().try_for_each(|node| self.graph.update(*node, launch))?;
                    *known = Some(version);
                }
                Ok(())
            };
            prepared.with_launch(update).transpose()?;
        }
        let Some(profiler) = profiler else { return self.graph.replay(submission.stream()) };
        let fences = self.graph.replay_timed(submission.stream())?;
        for (name, pair) in self.names.iter().zip(fences.windows(2)) {
            profiler.add(name, queue, [Arc::clone(&pair[0]), Arc::clone(&pair[1])]);
        }
        Ok(())
    }
}

impl Step {
    fn launch(&self) -> Option<&Arc<Prepared>> {
        if let Self::Launch(launch) = self { Some(launch) } else { None }
    }

    fn name(&self) -> &str {
        match self {
            Self::Launch(launch) => &launch.kernel.name,
            Self::Fill(..) => FILL,
            Self::Copy { .. } => COPY,
            Self::Transfer(direction, ..) => direction.name(),
            Self::Image(..) => IMAGE_COPY,
        }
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
            Self::Image(ref image, direction, span) => {
                let image = image.upgrade().expect("an image lasts until the work that the order has accepted is done");
                action(Node::Image(&*image, direction, span), 0)
            }
        }
    }
}

fn enqueue(backend: &dyn Backend, stream: &Stream, lane: usize, node: Node<'_>) -> Result<()> {
    match node {
        Node::Launch(launch) => launch.enqueue(backend, stream, lane),
        Node::Fill(span, pattern) => backend.fill(stream, span, pattern),
        Node::Copy { from, to } => backend.copy(stream, from, to),
        Node::Image(image, direction, span) => image.copy(stream, direction, span),
        // SAFETY: by the contract of `Recording::transfer`.
        Node::Transfer(direction, span, host) => unsafe {
            backend.start_copy(stream, direction, span, host as *mut u8)
        },
    }
}
