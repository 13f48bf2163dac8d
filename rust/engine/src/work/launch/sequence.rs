//! Several launches that take one place in the order, such as the passes of a sort.

use std::sync::Arc;

use super::{Argument, Arrays, Call, Kernel};
use crate::model::{Geometry, Grid, Result};
use crate::order::{Access, Timeline, Work};
use crate::work::Queue;

/// No other work on the arrays of these launches comes between them, from whichever queue or thread.
pub struct Sequence {
    queue: Arc<Timeline>,
    launches: Vec<(Arc<Kernel>, Geometry, Call)>,
    /// What all the launches touch.
    accesses: Vec<Access>,
}

impl Sequence {
    pub fn new(queue: &Queue) -> Self {
        Self { queue: Arc::clone(&queue.timeline), launches: Vec::new(), accesses: Vec::new() }
    }

    /// Checks a launch whose arguments are only scalars and arrays. Nothing is enqueued yet.
    pub fn add(&mut self, kernel: Arc<Kernel>, grid: &Grid, arguments: &[Argument]) -> Result<()> {
        kernel.device.default_queue.expect_same_device(&self.queue, "The queue")?;
        let Some(geometry) = kernel.geometry(grid)? else { return Ok(()) };
        let mut call = Call::default();
        kernel.bind(arguments, "", Arrays { program: &kernel.program, queue: Some(&self.queue) }, &mut call)?;
        self.accesses.append(&mut call.accesses);
        self.launches.push((kernel, geometry, call));
        Ok(())
    }

    /// A profile has the launches as one piece of work with this name.
    pub fn run(&mut self, name: &str) -> Result<()> {
        self.accesses.sort_unstable_by_key(Access::key);
        self.accesses.dedup_by_key(|access| access.key());
        let mut submission = self.queue.submit(Work::sequence(&self.accesses))?;
        self.launches.iter().for_each(|(kernel, ..)| submission.note_launch(&kernel.name));
        submission.run(name, |stream| {
            self.launches.iter().try_for_each(|(kernel, geometry, call)| {
                kernel.launch_of(geometry, call).enqueue(&*kernel.device.backend, stream, self.queue.lane)
            })
        })
    }
}
