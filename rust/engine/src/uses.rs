//! What work that was checked once, and is enqueued many times, needs and touches.

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use crate::backend::Stream;
use crate::order::{Access, DEFAULT_QUEUE, Order, QueueId, Work};
use crate::{Device, Error, Queue, Result};

#[derive(Default)]
pub struct Uses {
    /// Of the arrays and images. They are not held: work on one that has been closed is refused.
    pub keys: Vec<u64>,
    pub accesses: Vec<Access>,
    /// The ids of the programs, which the owner holds.
    pub programs: Vec<usize>,
}

impl Uses {
    pub fn add(&mut self, other: &Self) {
        self.keys.extend(&other.keys);
        self.accesses.extend(&other.accesses);
        self.programs.extend(&other.programs);
    }

    /// Drops what is there twice.
    pub fn settle(&mut self) {
        fn distinct<T: Ord>(list: &mut Vec<T>) {
            list.sort_unstable();
            list.dedup();
        }
        distinct(&mut self.keys);
        distinct(&mut self.accesses);
        distinct(&mut self.programs);
    }

    #[inline]
    pub fn check_open(&self, order: &Order) -> Result<()> {
        let is_open = self.keys.iter().all(|key| order.find(*key, 0, 0).is_some());
        if is_open {
            Ok(())
        } else {
            Err(Error::Closed("An array or an image that this work uses is closed.".to_owned()))
        }
    }

    /// Enqueues the work after all that it depends on, on the default queue unless there is another. Returns the
    /// order, still locked, and the queue's id in it.
    #[inline]
    pub fn submit<'a>(
        &self,
        device: &'a Device,
        queue: Option<&Queue>,
        enqueue: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<(MutexGuard<'a, Order>, QueueId)> {
        queue.map_or(Ok(()), |queue| device.expect_own(&queue.device, "The queue"))?;
        let (mut order, queue) = (device.order.lock(), queue.map_or(DEFAULT_QUEUE, |queue| queue.id));
        loop {
            self.check_open(&order)?;
            let mut with_variables: SmallVec<[Access; 8]> = SmallVec::new();
            self.programs.iter().for_each(|program| with_variables.extend(order.implied(*program)));
            let accesses = if with_variables.is_empty() {
                &self.accesses[..]
            } else {
                with_variables.extend_from_slice(&self.accesses);
                &with_variables
            };
            // Waiting lets go of the lock, so the arrays are looked up again afterwards.
            if device.admits(&mut order, accesses)? {
                order.submit(queue, Work::Launch, accesses, enqueue)?;
                return Ok((order, queue));
            }
        }
    }
}
