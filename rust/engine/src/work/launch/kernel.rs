//! A kernel, and the steps of its launch.

use std::sync::Arc;

use super::memo::{Memo, Memos};
use super::problem::{Failure, Problem, Refused, compare};
use super::realign::realign;
use super::{Argument, Arrays, Binder, Call};
use crate::backend::{Function, Launch};
use crate::memory::DeviceMemory;
use crate::model::{
    Attributes, Error, Geometry, Grid, Kind, MemberName, Number, Parameter, Passing, Planner, Result, Type,
};
use crate::order::{Timeline, Work};
use crate::program::{Layout, Program};
use crate::system::Lanes;
use crate::work::Queue;

pub struct Kernel {
    /// It comes before `program`, so that it is dropped first.
    pub(super) function: Box<dyn Function>,
    pub(super) binder: Binder,
    memos: Lanes<Memos>,
    planner: Planner,
    pub(crate) name: Arc<str>,
    pub(crate) device: Arc<DeviceMemory>,
    pub(super) program: Arc<Program>,
}

impl Kernel {
    /// `title` is what messages and profiles call the kernel. If it is empty, they use the name.
    pub fn new(program: &Arc<Program>, name: &str, title: &str) -> Result<Self> {
        let (device, (name, function)) = (Arc::clone(&program.device), program.function(name)?);
        let name = if title.is_empty() { name } else { title };
        let binder = Binder::new(function.parameters(), function.limits(), device.info.slice_alignment);
        let (planner, memos) = (Planner::new(function.limits().clone()), Lanes::default());
        Ok(Self { function, binder, memos, planner, name: name.into(), device, program: Arc::clone(program) })
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.function.parameters()
    }

    pub fn attributes(&self) -> &Attributes {
        self.function.attributes()
    }

    /// Returns the number of an inner slot for a pointer within the parameter at an index, or `None` if it has no such
    /// pointer. `path` leads to it from the record that is passed, and is empty for the elements of a list.
    pub fn inner_slot(&self, index: usize, path: &str) -> Result<Option<usize>> {
        let outer = &self.parameters()[index];
        let (name, spelling) = match (outer.kind, self.program.oracle(outer.target.clone())) {
            (Kind::Pointer { to: Type::Address, .. }, _) if path.is_empty() => {
                (format!("each element of parameter {}", index + 1), Some(outer.target.clone()))
            }
            (Kind::Value(Type::Other), Some(oracle)) if !path.is_empty() => {
                let fact = oracle.fact(&oracle.paired(path)?)?.filter(|fact| fact.ty == Type::Address);
                (format!("{}.{path}", outer.target), fact.map(|fact| fact.spelling))
            }
            _ => return Ok(None),
        };
        let parameter = spelling.and_then(|spelling| self.device.backend.pointer_parameter(&spelling));
        Ok(parameter.map(|parameter| self.binder.add_inner_slot(Parameter { name: Some(name), ..parameter })))
    }

    /// Asks about the structs of several parameters in one compile, before they are checked one by one. It takes the index of a
    /// parameter and the path of a member within its struct, for each member.
    pub fn foresee_records(&self, members: &[(usize, String)]) -> Result<()> {
        let name = |(index, path): &(usize, String)| {
            let parameter = self.parameters().get(*index)?;
            let is_struct = matches!(
                parameter.kind,
                Kind::Value(Type::Other) | Kind::Pointer { to: Type::Other, .. } | Kind::Local(Type::Other)
            );
            is_struct.then(|| MemberName::new(&parameter.target, path))
        };
        self.program.foresee(&members.iter().filter_map(name).collect::<Vec<_>>())
    }

    /// Refuses records that a parameter does not take. The numbers of the inner slots follow the parameters' indices.
    /// `argument` is the records' place among the arguments.
    pub fn check_record(&self, index: usize, argument: usize, passing: Passing, layout: &Layout) -> Result<()> {
        let inner = index.checked_sub(self.parameters().len()).map(|number| self.binder.inner_slot(number));
        let parameter = inner.as_ref().map_or_else(|| &self.parameters()[index], |slot| &slot.parameter);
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
            Some(Type::Other) if self.program.has_asserted(&parameter.target, layout) => None,
            Some(Type::Other | Type::Number(Number::Float(1))) if layout.is_struct() => {
                match self.program.oracle(parameter.target.clone()) {
                    Some(oracle) => {
                        let name = parameter.target.trim_start_matches("struct ");
                        layout.difference(&oracle, &format!("the kernel's struct {name} on {}", self.device.info.id))?
                    }
                    None => None,
                }
            }
            Some(ty) if layout.is(ty) => None,
            _ => {
                let (name, size) = (&layout.name, layout.size());
                let given = match passing {
                    Passing::Value => format!("a {name} of {size} bytes"),
                    Passing::Array => format!("a DeviceArray of {name}[]"),
                    Passing::Local => format!("a LocalMemory of {name}[]"),
                };
                Some(compare(argument, inner.is_some(), &given, parameter, index))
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
        self.binder.check_types(arguments, &self.program).map_err(|failure| self.fail(failure, arguments, other, false))
    }

    pub fn max_group_size(&self) -> usize {
        self.function.limits().group_size
    }

    /// Without a queue, the launch goes to the default one. Arrays are of this kernel's device, and `other` describes
    /// the first argument that no kernel takes.
    #[inline]
    pub fn launch(&self, queue: Option<&Queue>, grid: &Grid, arguments: &[Argument], other: &str) -> Result<()> {
        let queue = Queue::timeline_or_default(queue, &self.device)?;
        // If another thread is launching this kernel on this queue, it may be held up, and this one must not be.
        match self.memos.of(queue.lane).try_lock() {
            Some(mut memos) => self.launch_with(memos.select(arguments), queue, grid, arguments, other),
            None => self.launch_with(&mut Memo::default(), queue, grid, arguments, other),
        }
    }

    #[inline]
    fn launch_with(
        &self,
        memo: &mut Memo,
        queue: &Arc<Timeline>,
        grid: &Grid,
        arguments: &[Argument],
        other: &str,
    ) -> Result<()> {
        if memo.grid.as_ref() != Some(grid) {
            (memo.geometry, memo.grid) = (self.geometry(grid)?, Some(*grid));
        }
        let arrays = Arrays { program: &self.program, queue: Some(queue) };
        if !memo.update(&self.binder, arguments, arrays, self.program.variable_count()) {
            self.bind_anew(memo, arguments, other, arrays)?;
        }
        let Some(geometry) = &memo.geometry else {
            memo.forget();
            return self.device.order.check_open();
        };
        if geometry.is_cooperative {
            self.check_resident(geometry, &memo.call)?;
        }
        let outcome = match queue.submit(Work::launch(&memo.call.accesses, Some(&memo.stamp))) {
            Ok(mut submission) => {
                submission.note_launch(&self.name);
                let launch = self.launch_of(geometry, &memo.call);
                submission.run(&self.name, |stream| launch.enqueue(&*self.device.backend, stream, queue.lane))
            }
            // If an array has been closed, binding again says which one.
            Err(error) => self.bind_anew(memo, arguments, other, arrays).and(Err(error)),
        };
        if memo.call.is_misaligned {
            // Its scratch arrays must not outlive the launch.
            memo.forget();
        }
        outcome
    }

    #[inline]
    pub(super) fn launch_of<'a>(&'a self, geometry: &'a Geometry, call: &'a Call) -> Launch<'a> {
        Launch { function: &*self.function, geometry, values: &call.values, detours: &call.detours }
    }

    /// Refuses a cooperative grid whose groups cannot all run at once.
    #[inline(never)]
    pub(super) fn check_resident(&self, geometry: &Geometry, call: &Call) -> Result<()> {
        let [groups, size] = [geometry.groups, geometry.group].map(|sides| sides.into_iter().product::<usize>());
        let id = &self.device.info.id;
        let problem = match self.function.resident_groups(size, call.local_bytes)? {
            Some(most) if groups <= most => return Ok(()),
            Some(most) => format!(
                "a cooperative grid must run at once, but it has {groups} groups of {size} and {id} has room for {most}. Launch fewer, and loop in the kernel."
            ),
            None => format!("{id} has no cooperative launches. Split the kernel where all groups must meet."),
        };
        Err(Error::Argument(self.refusal(&problem)))
    }

    #[inline(never)]
    fn bind_anew(&self, memo: &mut Memo, arguments: &[Argument], other: &str, arrays: Arrays<'_>) -> Result<()> {
        memo.forget();
        self.bind(arguments, other, arrays, &mut memo.call)?;
        let variables = self.program.add_variables_to(&mut memo.call.accesses);
        memo.remember(arguments, variables);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn geometry(&self, grid: &Grid) -> Result<Option<Geometry>> {
        self.planner.geometry(grid).map_err(|problem| Error::Argument(self.refusal(&problem)))
    }

    pub(super) fn bind(&self, arguments: &[Argument], other: &str, arrays: Arrays<'_>, call: &mut Call) -> Result<()> {
        let bound = self.binder.bind(arguments, arrays, call);
        let bound = bound.and_then(|()| if call.is_misaligned { realign(&self.binder, arrays, call) } else { Ok(()) });
        bound.inspect_err(|_| call.clear()).map_err(|failure| self.fail(failure, arguments, other, true))
    }

    #[cold]
    fn fail(&self, failure: Failure, arguments: &[Argument], other: &str, with_values: bool) -> Error {
        match failure {
            Failure::Refused(problem) => self.refuse(problem, arguments, other, with_values),
            Failure::Failed(error) => *error,
        }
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
