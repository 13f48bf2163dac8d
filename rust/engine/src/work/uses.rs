//! What a prepared launch or a graph touches. Both are checked once, and enqueued many times.

use std::sync::Arc;

use crate::model::Result;
use crate::order::{Access, Stamp, Submission, Timeline, Work};
use crate::program::Program;

#[derive(Default)]
pub struct Uses {
    stamp: Stamp,
    /// The keys of the arrays and images. They are not kept open: work on one that has been closed is refused.
    pub keys: Vec<u64>,
    pub accesses: Vec<Access>,
    /// The programs whose variables the kernels may touch.
    pub programs: Vec<Arc<Program>>,
}

impl Uses {
    pub fn add(&mut self, other: &Self) {
        self.keys.extend(&other.keys);
        self.accesses.extend_from_slice(&other.accesses);
        self.programs.extend_from_slice(&other.programs);
    }

    pub fn remove_duplicates(&mut self) {
        fn distinct<T, K: Ord>(list: &mut Vec<T>, key: impl Fn(&T) -> K) {
            list.sort_unstable_by_key(&key);
            list.dedup_by_key(|item| key(item));
        }
        distinct(&mut self.keys, |key| *key);
        distinct(&mut self.accesses, Access::key);
        distinct(&mut self.programs, Arc::as_ptr);
    }

    #[inline]
    pub fn submit<'a>(&self, queue: &'a Arc<Timeline>) -> Result<Submission<'a>> {
        if self.programs.iter().all(|program| program.variable_count() == 0) {
            return queue.submit(Work::launch(&self.accesses, Some(&self.stamp)));
        }
        let mut accesses = self.accesses.clone();
        for program in &self.programs {
            program.add_variables_to(&mut accesses);
        }
        queue.submit(Work::launch(&accesses, None))
    }
}
