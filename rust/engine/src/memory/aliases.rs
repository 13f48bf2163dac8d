//! Finds out whether adopted memory is memory that the device knows already, so that both share one history.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::storage::Storage;
use crate::backend::Adopted;
use crate::model::Division;
use crate::order::{Allocation, View};

#[derive(Default)]
pub struct Aliases(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Ferrule's own memory, by the handles or the addresses that other code has been given, with their offsets.
    exposed: BTreeMap<usize, (Weak<Storage>, usize)>,
    /// Other code's memory, by the handle or address of the whole allocation.
    foreign: HashMap<usize, Weak<Allocation>>,
}

impl Aliases {
    /// Where memory is reached by its address, only the start of each array is added.
    pub fn add(&self, handle: usize, storage: &Arc<Storage>, offset: usize) {
        self.0.lock().exposed.insert(handle, (Arc::downgrade(storage), offset));
    }

    /// The storage must call this before its handle is released, since the driver can then give it out again.
    pub fn remove(&self, handle: usize) {
        self.0.lock().exposed.remove(&handle);
    }

    /// A view for adopted memory, and the storage that it lies in if that is Ferrule's own.
    pub fn view_of(&self, adopted: &Adopted) -> (Arc<View>, Option<Arc<Storage>>) {
        if let Some((storage, offset)) = self.find_exposed(adopted).filter(|(storage, offset)| *offset < storage.bytes)
        {
            return (View::new(Arc::clone(&storage.view.allocation), offset), Some(storage));
        }
        let foreign = &mut self.0.lock().foreign;
        if foreign.len() == foreign.capacity() {
            foreign.retain(|_, allocation| allocation.strong_count() > 0);
            foreign.reserve(foreign.len());
        }
        let allocation = foreign.get(&adopted.root).and_then(Weak::upgrade).unwrap_or_else(Allocation::new);
        foreign.insert(adopted.root, Arc::downgrade(&allocation));
        (View::new(allocation, adopted.offset), None)
    }

    fn find_exposed(&self, Adopted { buffer, root, offset, .. }: &Adopted) -> Option<(Arc<Storage>, usize)> {
        let exposed = &self.0.lock().exposed;
        if matches!(buffer.division, Division::Anywhere) {
            let (start, (storage, _)) = exposed.range(..=buffer.raw).next_back()?;
            return Some((storage.upgrade()?, buffer.raw - start));
        }
        // Other code may have cut a sub-buffer of its own from the handle.
        let own_part = exposed.get(&buffer.raw).map(|found| (found, 0));
        let ((storage, start), offset) = own_part.or_else(|| Some((exposed.get(root)?, *offset)))?;
        Some((storage.upgrade()?, start + offset))
    }
}
