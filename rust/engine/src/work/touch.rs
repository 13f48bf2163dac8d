//! Brings work that other code puts on a queue's stream, such as a library's call, into the order of its arrays.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Queue;
use crate::memory::Region;
use crate::model::Result;
use crate::order::{Access, Stamp, Work};

/// Enough for the library calls of a solver's iteration.
const REMEMBERED_TOUCHES: usize = 16;

/// A queue's latest touches, the newest first. A loop repeats its calls, so most touches can take the fast path of a
/// repeated launch. No other lock is taken under this one.
#[derive(Default)]
pub(super) struct RecentTouches(Mutex<VecDeque<Arc<Touch>>>);

/// An empty piece of work on some regions. A call submits it before and after its own work.
pub struct Touch {
    stamp: Stamp,
    regions: Vec<(u64, usize, usize)>,
    read_only_count: usize,
    accesses: Vec<Access>,
}

impl Queue {
    /// Counts as work on these regions, so that work which reaches the stream by another way falls into the order.
    pub fn touch(&self, read_only: &[Region<'_>], written: &[Region<'_>]) -> Result<Arc<Touch>> {
        let regions = || read_only.iter().chain(written).map(Region::identity);
        let is_same =
            |it: &&Arc<Touch>| it.read_only_count == read_only.len() && it.regions.iter().copied().eq(regions());
        let known = self.touches.0.lock().iter().find(is_same).cloned();
        let touch = known.map_or_else(|| self.new_touch(read_only, written), Ok)?;
        self.touch_again(&touch)?;
        Ok(touch)
    }

    /// Submits a touch that this queue has returned, without a search for it.
    pub fn touch_again(&self, touch: &Touch) -> Result<()> {
        self.timeline.submit(Work::launch(&touch.accesses, Some(&touch.stamp))).map(drop)
    }

    fn new_touch(&self, read_only: &[Region<'_>], written: &[Region<'_>]) -> Result<Arc<Touch>> {
        let count = read_only.len() + written.len();
        let (mut regions, mut accesses) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (index, region) in read_only.iter().chain(written).enumerate() {
            self.device.expect_own(region.device(), "The array")?;
            regions.push(region.identity());
            accesses.push(region.reach(index >= read_only.len(), Some(&self.timeline))?.1);
        }
        let touch = Arc::new(Touch { stamp: Stamp::default(), regions, read_only_count: read_only.len(), accesses });
        let mut recent = self.touches.0.lock();
        recent.push_front(Arc::clone(&touch));
        // Dropping the oldest can drop an allocation's history, so that waits until the lock is released.
        let oldest = if recent.len() > REMEMBERED_TOUCHES { recent.pop_back() } else { None };
        drop((recent, oldest));
        Ok(touch)
    }
}
