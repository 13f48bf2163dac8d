//! A kernel, and the steps of its launch.

use std::sync::Arc;

use super::grid::Planner;
use super::problem::{Problem, Refused};
use super::{Argument, Binder, Call, Grid};
use crate::backend::Function;
use crate::order::{DEFAULT_QUEUE, Work};
use crate::{Device, Error, Parameter, Program, Queue, Result};

pub struct Kernel {
    /// Before `_program`, so that it is dropped first.
    function: Box<dyn Function>,
    binder: Binder,
    planner: Planner,
    name: String,
    device: Arc<Device>,
    _program: Arc<Program>,
}

impl Kernel {
    pub(crate) fn new(program: &Arc<Program>, name: String, function: Box<dyn Function>) -> Self {
        let device = Arc::clone(&program.device);
        let binder = Binder::new(function.parameters(), function.limits(), device.info.slice_alignment);
        let planner = Planner::new(function.limits().clone());
        Self { function, binder, planner, name, device, _program: Arc::clone(program) }
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.function.parameters()
    }

    pub fn max_group_size(&self) -> usize {
        self.function.limits().group_size
    }

    /// Without a queue, the launch goes to the default one. Arrays are of this kernel's device, and `other` describes
    /// the first argument that no kernel takes.
    #[inline]
    pub fn launch(&self, queue: Option<&Queue>, grid: &Grid, arguments: &[Argument], other: &str) -> Result<()> {
        let device = &*self.device;
        queue.map_or(Ok(()), |queue| device.expect_own(&queue.device, "The queue"))?;
        let queue = queue.map_or(DEFAULT_QUEUE, |queue| queue.id);
        let geometry = self.planner.geometry(grid).map_err(|problem| Error::Argument(self.refusal(&problem)))?;
        let mut order = device.order.lock();
        loop {
            let mut call = Call::default();
            self.binder.bind(arguments, &order, &mut call).map_err(|problem| self.refuse(problem, arguments, other))?;
            // Waiting lets go of the lock, so the arrays are looked up again afterwards.
            if device.admits(&mut order, &call.accesses)? {
                let Some(geometry) = &geometry else { return Ok(()) };
                let launch = |stream: &_| self.function.launch(stream, geometry, &call.values);
                return order.submit(queue, Work::Launch, &call.accesses, launch);
            }
        }
    }

    #[cold]
    fn refuse(&self, problem: Problem, arguments: &[Argument], other: &str) -> Error {
        let refused = Refused {
            device: &self.device.info,
            binder: &self.binder,
            parameters: self.parameters(),
            arguments,
            other,
        };
        let message = self.refusal(&refused.explain(problem));
        if matches!(problem, Problem::Closed(_)) { Error::Closed(message) } else { Error::Argument(message) }
    }

    #[cold]
    fn refusal(&self, problem: &str) -> String {
        let parameters: Vec<_> = self.parameters().iter().map(ToString::to_string).collect();
        format!("{}({}): {problem}", self.name, parameters.join(", "))
    }
}
