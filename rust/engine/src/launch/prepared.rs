//! A launch that is checked once, and enqueued many times.

use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;

use super::argument::Sort;
use super::{Argument, Call, Geometry, Grid, Kernel};
use crate::backend::{Launch, Value};
use crate::uses::Uses;
use crate::{Error, Queue, Result};

pub struct Prepared {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) uses: Uses,
    /// `None` for an empty grid.
    geometry: Option<Geometry>,
    /// It is locked after the device's order, or alone.
    state: Mutex<State>,
    /// What the records among the arguments point to.
    _records: Vec<Box<[u8]>>,
}

struct State {
    arguments: Vec<Argument>,
    values: Vec<Value>,
    /// Counts the changes.
    version: u64,
}

impl Prepared {
    /// Takes what `Kernel::launch` does.
    pub fn new(kernel: Arc<Kernel>, grid: &Grid, arguments: &[Argument], other: &str) -> Result<Self> {
        let (geometry, mut arguments, mut records) = (kernel.geometry(grid)?, arguments.to_vec(), Vec::new());
        for argument in arguments.iter_mut().filter(|argument| argument.sort() == Sort::Record) {
            // SAFETY: a record's bytes stay at that address during a launch, and so during this call.
            let record: Box<[u8]> =
                unsafe { slice::from_raw_parts(argument.value as *const u8, argument.bytes) }.into();
            records.push(record);
            argument.value = records[records.len() - 1].as_ptr() as i64;
        }
        let (order, mut call) = (kernel.device.admit(&[])?, Call::default());
        kernel.bind(&arguments, other, &order, &mut call)?;
        let keys = call.accesses.iter().map(|access| order.key_of(access.array)).collect();
        drop(order);
        let uses = Uses { keys, accesses: call.accesses.into_vec(), programs: vec![kernel.program.id()] };
        let state = Mutex::new(State { arguments, values: call.values.into_vec(), version: 0 });
        Ok(Self { kernel, uses, geometry, state, _records: records })
    }

    /// Replaces the scalar at an index by one that passes for its parameter too.
    pub fn set(&self, index: usize, scalar: Argument) -> Result<()> {
        let (order, mut call) = (self.kernel.device.order.lock(), Call::default());
        let mut state = self.state.lock();
        let old = std::mem::replace(&mut state.arguments[index], scalar);
        let outcome = match old.sort() {
            Sort::Scalar => self.kernel.bind(&state.arguments, "", &order, &mut call),
            _ => Err(Error::Argument(self.kernel.refusal(&format!(
                "argument {} is {}, and only a scalar can be set. Prepare another launch.",
                index + 1,
                old.describe("", true)
            )))),
        };
        outcome.inspect_err(|_| state.arguments[index] = old)?;
        state.values.copy_from_slice(&call.values);
        state.version += 1;
        Ok(())
    }

    #[inline]
    pub fn launch(&self, queue: Option<&Queue>) -> Result<()> {
        let launch =
            |stream: &_| self.with_launch(|it, _| it.function.launch(stream, it.geometry, it.values)).unwrap_or(Ok(()));
        let (mut order, _) = self.uses.submit(&self.kernel.device, queue, launch)?;
        order.launches.note(&self.kernel.name);
        Ok(())
    }

    /// Passes on the launch as it is now, and its version, unless its grid is empty.
    #[inline]
    pub(crate) fn with_launch<T>(&self, action: impl FnOnce(Launch<'_>, u64) -> T) -> Option<T> {
        let (geometry, state) = (self.geometry.as_ref()?, self.state.lock());
        Some(action(Launch { function: &*self.kernel.function, geometry, values: &state.values }, state.version))
    }
}
