//! Host memory of a few pages, which can be given back to the system although it is too small for a mapping of its own.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{HostMemory, Pages};
use crate::model::Result;

const MAPPING_BYTES: usize = 1 << 20;

/// The mapping that pieces are being cut from, and the offset of the next piece. No part is handed out twice, so each
/// piece starts as zeros.
static CURRENT: Mutex<(Weak<Pages>, usize)> = Mutex::new((Weak::new(), 0));

/// Whole pages within a larger mapping, which is unmapped when its last piece is dropped.
pub struct Piece {
    mapping: Arc<Pages>,
    offset: usize,
    bytes: usize,
}

impl Piece {
    pub fn new(bytes: usize) -> Result<Self> {
        let (bytes, mut current) = (bytes.next_multiple_of(Pages::page_size()), CURRENT.lock());
        let (mapping, offset) = match current.0.upgrade() {
            Some(mapping) if current.1 + bytes <= MAPPING_BYTES => (mapping, current.1),
            _ => (Arc::new(Pages::new(MAPPING_BYTES)?), 0),
        };
        *current = (Arc::downgrade(&mapping), offset + bytes);
        Ok(Self { mapping, offset, bytes })
    }
}

impl HostMemory for Piece {
    fn address(&self) -> *mut u8 {
        self.mapping.start().wrapping_add(self.offset)
    }

    fn can_discard(&self) -> bool {
        true
    }

    fn discard(&self) {
        self.mapping.discard_range(self.offset, self.bytes);
    }
}

impl Drop for Piece {
    /// Another piece may keep the mapping for much longer.
    fn drop(&mut self) {
        self.discard();
    }
}
