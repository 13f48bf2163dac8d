//! Events, which are reused because creating and destroying one are two more driver calls for each wait.

use std::sync::Arc;

use ferrule_drivers::Result;
use ferrule_drivers::cuda::*;
use parking_lot::Mutex;

use super::context::Context;
use crate::backend::Fence;
use crate::model::log_failure;

const MOST_SPARE: usize = 256;

pub struct Events {
    context: Arc<Context>,
    /// Only untimed events, since the C API can be given a timed one.
    spare: Mutex<Vec<usize>>,
}

impl Events {
    pub fn new(context: &Arc<Context>) -> Arc<Self> {
        Arc::new(Self { context: Arc::clone(context), spare: Mutex::default() })
    }

    /// Returns an event to record. A stream that still waits for an earlier recording of it is not affected.
    pub fn take(self: &Arc<Self>, timed: bool) -> Result<Fence> {
        let spare = if timed { None } else { self.spare.lock().pop() };
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        let raw = match spare {
            Some(raw) => raw as CUevent,
            // SAFETY: it writes only the handle.
            None => self.context.create(|cu, raw| unsafe { cu.cuEventCreate(raw, flags) })?,
        };
        let events = Arc::clone(self);
        Ok(Fence::new(raw, move |raw| if !timed && events.keep(raw) { Ok(()) } else { events.destroy(raw) }))
    }

    fn keep(&self, event: CUevent) -> bool {
        let mut spare = self.spare.lock();
        let has_room = spare.len() < MOST_SPARE;
        spare.extend(has_room.then_some(event as usize));
        has_room
    }

    fn destroy(&self, event: CUevent) -> Result<()> {
        // SAFETY: the handle is released once. The driver lets it outlive waits that are pending.
        self.context.clean_up(|cu| unsafe { cu.cuEventDestroy_v2(event) })
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.spare.lock().iter().for_each(|event| log_failure(self.destroy(*event as CUevent)));
    }
}
