//! A launch that is checked once, and enqueued many times.

use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;

use super::argument::Sort;
use super::problem::Problem;
use super::{Argument, Arrays, Call, Kernel};
use crate::backend::Launch;
use crate::model::{Error, Geometry, Grid, Result};
use crate::work::Queue;
use crate::work::uses::Uses;

pub struct Prepared {
    pub(crate) kernel: Arc<Kernel>,
    pub(in crate::work) uses: Uses,
    /// `None` for an empty grid.
    geometry: Option<Geometry>,
    /// It is locked after a queue, or alone.
    state: Mutex<State>,
    /// The arguments that the launch was prepared with, for the messages of `set`.
    arguments: Vec<Argument>,
    /// What the records and vectors among the arguments point to.
    _records: Vec<Box<[u8]>>,
}

struct State {
    call: Call,
    /// Counts the calls of `set`, so that a graph can tell whether its nodes are up to date.
    version: u64,
}

impl Prepared {
    /// Takes what `Kernel::launch` does.
    pub fn new(kernel: Arc<Kernel>, grid: &Grid, arguments: &[Argument], other: &str) -> Result<Self> {
        let (geometry, mut arguments, mut records) = (kernel.geometry(grid)?, arguments.to_vec(), Vec::new());
        for argument in arguments.iter_mut().filter(|argument| matches!(argument.sort(), Sort::Record | Sort::Vector)) {
            // SAFETY: a record's bytes stay at that address during a launch, and so during this call.
            let record: Box<[u8]> =
                unsafe { slice::from_raw_parts(argument.value as *const u8, argument.bytes) }.into();
            records.push(record);
            argument.value = records[records.len() - 1].as_ptr() as i64;
        }
        kernel.device.order.check_open()?;
        let (mut call, mut uses) = (Call::default(), Uses::default());
        kernel.bind(&arguments, other, Arrays { program: &kernel.program, queue: None }, &mut call)?;
        geometry.iter().filter(|it| it.is_cooperative).try_for_each(|it| kernel.check_resident(it, &call))?;
        uses.keys.extend(arguments.iter().filter_map(Argument::key));
        uses.accesses.append(&mut call.accesses);
        uses.programs.push(Arc::clone(&kernel.program));
        let state = Mutex::new(State { call, version: 0 });
        Ok(Self { kernel, uses, geometry, state, arguments, _records: records })
    }

    /// Replaces the scalar at an index by one that passes for its parameter too.
    pub fn set(&self, index: usize, scalar: Argument) -> Result<()> {
        let mut state = self.state.lock();
        let value = self.kernel.binder.scalar(&state.call, index, &scalar);
        let Some(value) = value.filter(|_| self.arguments[index].sort() == Sort::Scalar) else {
            drop(state);
            return Err(self.refusal(index, scalar));
        };
        state.call.values[index] = value;
        state.version += 1;
        Ok(())
    }

    #[cold]
    fn refusal(&self, index: usize, scalar: Argument) -> Error {
        let mut arguments = self.arguments.clone();
        let old = std::mem::replace(&mut arguments[index], scalar);
        if old.sort() == Sort::Scalar {
            return self.kernel.refuse(Problem::Mismatch(index), &arguments, "", true);
        }
        let (place, old) =
            (arguments[..=index].iter().filter(|it| it.inner().is_none()).count(), old.describe("", true));
        Error::Argument(
            self.kernel
                .refusal(&format!("argument {place} is {old}, and only a scalar can be set. Prepare another launch.")),
        )
    }

    #[inline]
    pub fn launch(&self, queue: Option<&Queue>) -> Result<()> {
        let queue = Queue::timeline_or_default(queue, &self.kernel.device)?;
        let mut submission = self.uses.submit(queue)?;
        submission.note_launch(&self.kernel.name);
        submission.run(&self.kernel.name, |stream| {
            self.with_launch(|it, _| it.enqueue(&*self.kernel.device.backend, stream, queue.lane)).unwrap_or(Ok(()))
        })
    }

    /// Calls `action` with the launch as it is now and with its version, unless the grid is empty.
    #[inline]
    pub(crate) fn with_launch<T>(&self, action: impl FnOnce(Launch<'_>, u64) -> T) -> Option<T> {
        let (geometry, state) = (self.geometry.as_ref()?, self.state.lock());
        Some(action(self.kernel.launch_of(geometry, &state.call), state.version))
    }
}
