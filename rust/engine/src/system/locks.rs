//! The locks that can be held together, and the order in which a thread must take them.
//!
//! A thread may wait for a lock only if it has a higher rank than every lock that the thread holds, so no two threads
//! can wait for each other. Debug builds assert this. The engine's other mutexes guard a few fields each, and no ranked
//! lock is taken while one of them is held.

use std::ops::{Deref, DerefMut};

// The unit tests run the order of work under shuttle, which explores how threads interleave at these locks.
#[cfg(not(test))]
use parking_lot::{Mutex, MutexGuard};
#[cfg(test)]
use shuttle::sync::{Mutex, MutexGuard};

/// From the first that a thread takes to the last. Locks of one kind are taken by ascending id.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Rank {
    /// A blocking copy. It is held while the bytes move.
    Transfer,
    /// An array that is getting its memory, at its first use.
    Array,
    /// The release of what a device's finished work was using.
    Sweep,
    /// A queue. It is held while work is handed to the driver.
    Queue(u64),
    /// The history of an allocation. It is never held across a driver call.
    Allocation(u64),
}

pub struct Lock<T> {
    rank: Rank,
    mutex: Mutex<T>,
}

pub struct Guard<'a, T> {
    guard: MutexGuard<'a, T>,
    #[cfg(debug_assertions)]
    _held: check::Held,
}

impl<T> Lock<T> {
    pub fn new(rank: Rank, value: T) -> Self {
        Self { rank, mutex: Mutex::new(value) }
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_, T> {
        #[cfg(debug_assertions)]
        check::may_wait_for(self.rank);
        let guard = self.mutex.lock();
        #[cfg(test)]
        let guard = guard.unwrap();
        self.wrap(guard)
    }

    /// This never waits, so it may be called whatever the thread holds.
    #[inline]
    pub fn try_lock(&self) -> Option<Guard<'_, T>> {
        let guard = self.mutex.try_lock();
        #[cfg(test)]
        let guard = guard.ok();
        Some(self.wrap(guard?))
    }

    pub fn get_mut(&mut self) -> &mut T {
        let value = self.mutex.get_mut();
        #[cfg(test)]
        let value = value.unwrap();
        value
    }

    #[inline]
    fn wrap<'a>(&self, guard: MutexGuard<'a, T>) -> Guard<'a, T> {
        let _rank = self.rank;
        Guard {
            guard,
            #[cfg(debug_assertions)]
            _held: check::Held::new(_rank),
        }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

#[cfg(debug_assertions)]
mod check {
    use std::cell::RefCell;
    use std::mem::ManuallyDrop;

    #[cfg(test)]
    use shuttle::thread_local;
    use smallvec::SmallVec;

    use super::Rank;

    thread_local! {
        /// It has no destructor, since one that is registered would keep the library from being unloaded.
        #[allow(clippy::missing_const_for_thread_local)]
        static HELD: RefCell<ManuallyDrop<SmallVec<[Rank; 8]>>> = RefCell::default();
    }

    pub fn may_wait_for(rank: Rank) {
        let highest = HELD.with(|held| held.borrow().iter().max().copied());
        assert!(highest < Some(rank), "the lock {rank:?} was taken while {highest:?} was held");
    }

    pub struct Held(Rank);

    impl Held {
        pub fn new(rank: Rank) -> Self {
            HELD.with(|held| held.borrow_mut().push(rank));
            Self(rank)
        }
    }

    impl Drop for Held {
        fn drop(&mut self) {
            HELD.with(|held| {
                let mut held = held.borrow_mut();
                held.retain(|rank| *rank != self.0);
                held.shrink_to_fit();
            });
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "the lock Queue(7) was taken while Some(Allocation(1)) was held")]
    fn a_lock_of_a_lower_rank_is_refused() {
        let take_both = || {
            let (queue, allocation) = (Lock::new(Rank::Queue(7), ()), Lock::new(Rank::Allocation(1), ()));
            std::mem::forget(allocation.lock());
            drop(queue.lock());
        };
        shuttle::check_dfs(take_both, None);
    }
}
