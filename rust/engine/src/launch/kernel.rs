//! A kernel, and the steps of its launch.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::grid::Planner;
use super::problem::{Problem, Refused, compare};
use super::{Argument, Binder, Call, Geometry, Grid, Memo};
use crate::backend::Function;
use crate::order::{DEFAULT_QUEUE, Order, QueueId, Work};
use crate::signature::{Kind, Type};
use crate::{Attributes, Device, Error, Layout, Parameter, Program, Queue, Result};

pub struct Kernel {
    /// Before `program`, so that it is dropped first.
    pub(super) function: Box<dyn Function>,
    pub(super) binder: Binder,
    /// Its place among those of the order, whose lock guards them.
    memo: usize,
    planner: Planner,
    pub(crate) name: Arc<str>,
    pub(crate) device: Arc<Device>,
    pub(super) program: Arc<Program>,
}

/// How records are given to a kernel, in the order of `org.ferrule.internal.Launch.Passing`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Passing {
    Value,
    Array,
    Local,
}

impl Kernel {
    pub(crate) fn new(program: &Arc<Program>, name: &str, function: Box<dyn Function>) -> Self {
        let device = Arc::clone(&program.device);
        let binder = Binder::new(function.parameters(), function.limits(), device.info.slice_alignment);
        let planner = Planner::new(function.limits().clone());
        let memo = device.order.lock().memos.insert(None);
        Self { function, binder, memo, planner, name: name.into(), device, program: Arc::clone(program) }
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.function.parameters()
    }

    pub fn attributes(&self) -> &Attributes {
        self.function.attributes()
    }

    /// Refuses records that the parameter at an index does not take. `argument` is their place among the arguments.
    pub fn check_record(&self, index: usize, argument: usize, passing: Passing, layout: &Layout) -> Result<()> {
        let parameter = &self.parameters()[index];
        let ty = match (passing, parameter.kind) {
            (Passing::Array, Kind::Pointer { to: Type::Void, .. } | Kind::Value(Type::Bits { size: 8, .. }))
            | (Passing::Local, Kind::Local(Type::Void)) => return Ok(()),
            (Passing::Value, Kind::Value(ty))
            | (Passing::Array, Kind::Pointer { to: ty, .. })
            | (Passing::Local, Kind::Local(ty)) => Some(ty),
            _ => None,
        };
        let problem = match ty {
            Some(Type::Unknown) => None,
            Some(Type::Bits { size, .. }) if size == layout.size() => None,
            Some(Type::Other) if layout.is_struct() => match self.program.oracle(parameter.target.clone()) {
                Some(oracle) => {
                    let name = parameter.target.trim_start_matches("struct ");
                    layout.difference(&oracle, &format!("the kernel's struct {name} on {}", self.device.info.id))?
                }
                None => None,
            },
            Some(ty) if layout.is(ty) => None,
            _ => {
                let (name, size) = (&layout.name, layout.size());
                let given = match passing {
                    Passing::Value => format!("a {name} of {size} bytes"),
                    Passing::Array => format!("a DeviceArray of {name}[]"),
                    Passing::Local => format!("a LocalMemory of {name}[]"),
                };
                Some(compare(argument, &given, parameter, index))
            }
        };
        problem.map_or(Ok(()), |problem| Err(Error::Argument(self.refusal(&problem))))?;
        if matches!(passing, Passing::Value) && layout.has_misaligned_fields() && !self.program.takes_packed_values()? {
            return Err(Error::Argument(self.refusal(&format!(
                "{} is packed, and the driver of {} misreads a packed struct that is passed by value. Pass it in a \
                 DeviceArray, or do not pack it.",
                layout.name, self.device.info.id
            ))));
        }
        Ok(())
    }

    /// Refuses arguments of types that no launch would take.
    pub fn check_types(&self, arguments: &[Argument], other: &str) -> Result<()> {
        self.binder.check_types(arguments).map_err(|problem| self.refuse(problem, arguments, other, false))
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
        let mut order = device.order.lock();
        // Taken out, since waiting lets go of the lock. Another thread then starts with an empty one.
        let mut memo = order.memos[self.memo].take().unwrap_or_default();
        let outcome = self.launch_with(&mut memo, &mut order, queue, grid, arguments, other);
        order.memos[self.memo] = Some(memo);
        outcome
    }

    #[inline]
    fn launch_with(
        &self,
        memo: &mut Memo,
        order: &mut MutexGuard<'_, Order>,
        queue: QueueId,
        grid: &Grid,
        arguments: &[Argument],
        other: &str,
    ) -> Result<()> {
        if memo.grid.as_ref() != Some(grid) {
            (memo.geometry, memo.grid) = (self.geometry(grid)?, Some(*grid));
        }
        // After a wait, the arrays are looked up again.
        loop {
            if !memo.update(&self.binder, arguments, order) {
                self.bind_anew(memo, arguments, other, order)?;
            }
            if self.device.admits(order, &memo.call.accesses)? {
                break;
            }
        }
        let Some(geometry) = &memo.geometry else { return Ok(()) };
        let launch = |stream: &_| self.function.launch(stream, geometry, &memo.call.values);
        if let Some(stream) = memo.last.filter(|(last, _)| *last == queue).and_then(|last| order.prolong(last)) {
            return launch(stream).map(|()| self.device.backend.flush(stream));
        }
        memo.last = Some((queue, order.submit(queue, Work::Launch, &memo.call.accesses, launch)?));
        order.launches.note(&self.name);
        Ok(())
    }

    #[inline(never)]
    fn bind_anew(&self, memo: &mut Memo, arguments: &[Argument], other: &str, order: &Order) -> Result<()> {
        memo.forget();
        self.bind(arguments, other, order, &mut memo.call)?;
        memo.call.accesses.extend(order.implied(self.program.id()));
        memo.remember(arguments, order);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn geometry(&self, grid: &Grid) -> Result<Option<Geometry>> {
        self.planner.geometry(grid).map_err(|problem| Error::Argument(self.refusal(&problem)))
    }

    pub(super) fn bind(&self, arguments: &[Argument], other: &str, order: &Order, call: &mut Call) -> Result<()> {
        self.binder.bind(arguments, order, call).map_err(|problem| self.refuse(problem, arguments, other, true))
    }

    #[cold]
    pub(super) fn refuse(&self, problem: Problem, arguments: &[Argument], other: &str, with_values: bool) -> Error {
        let refused = Refused {
            device: &self.device.info,
            binder: &self.binder,
            parameters: self.parameters(),
            arguments,
            other,
            with_values,
        };
        let message = self.refusal(&refused.explain(problem));
        if matches!(problem, Problem::Closed(_)) { Error::Closed(message) } else { Error::Argument(message) }
    }

    #[cold]
    pub(super) fn refusal(&self, problem: &str) -> String {
        let parameters: Vec<_> = self.parameters().iter().map(ToString::to_string).collect();
        format!("{}({}): {problem}", self.name, parameters.join(", "))
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.device.order.lock().memos.remove(self.memo);
    }
}
