//! Finds a device's open arrays by key.
//!
//! A launch names its arrays by key, so Java need not take and release a use of each. An array that another thread has
//! just closed is not found.

use std::sync::Arc;

use slab::Slab;

use super::storage::Storage;
use crate::backend::Owner;
use crate::model::{Result, Span};
use crate::order::{Access, Timeline};
use crate::system::Lanes;

/// A key has the low bits of an id that is unique in the process, and beneath them an index into one of the tables.
const INDEX_BITS: u32 = 26;

/// Threads with different arrays mostly use different tables.
#[derive(Default)]
pub struct Keys(Lanes<Slab<(u64, Arc<Storage>)>>);

impl Keys {
    pub(super) fn insert(&self, id: u64, storage: &Arc<Storage>) -> u64 {
        let mut table = self.0.of(id as usize).lock();
        let slot = table.vacant_entry();
        assert!(slot.key() < 1 << INDEX_BITS, "a device has billions of open arrays");
        let key = id << INDEX_BITS | slot.key() as u64;
        slot.insert((key, Arc::clone(storage)));
        key
    }

    /// The caller still holds the storage, so nothing is freed while the table is locked.
    pub(super) fn remove(&self, key: u64) {
        let (table, index) = locate(key);
        self.0.of(table).lock().remove(index);
    }

    /// Prepares a range of an array for work on `queue`, as `Storage::reach` does. It is `None` if the array is closed.
    #[inline]
    pub fn reach(
        &self,
        key: u64,
        (offset, bytes): (usize, usize),
        write: bool,
        queue: Option<&Arc<Timeline>>,
    ) -> Result<Option<(Span, Access)>> {
        let (table, index) = locate(key);
        let table = self.0.of(table).lock();
        let Some((_, storage)) = table.get(index).filter(|(known, _)| *known == key) else { return Ok(None) };
        if storage.is_settled() {
            return storage.reach(offset, bytes, write, queue).map(Some);
        }
        let storage = Arc::clone(storage);
        drop(table);
        storage.reach(offset, bytes, write, queue).map(Some)
    }

    /// Keeps an array's memory from being freed while the result lives. It is `None` if the array is closed.
    pub fn keep_alive(&self, key: u64) -> Option<Owner> {
        let (table, index) = locate(key);
        let table = self.0.of(table).lock();
        table.get(index).filter(|(known, _)| *known == key).map(|(_, storage)| Box::new(Arc::clone(storage)) as Owner)
    }
}

#[inline]
fn locate(key: u64) -> (usize, usize) {
    ((key >> INDEX_BITS) as usize, key as usize % (1 << INDEX_BITS))
}
