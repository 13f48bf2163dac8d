//! A blocking copy as its caller sees it: it takes its place once, and the caller does the long waits.

use std::sync::Arc;

use super::HostBytes;
use super::claim::Claim;
use super::crossing::Crossing;
use super::staging::{Staged, StagedDownload};
use crate::memory::Region;
use crate::model::{Direction, Result};
use crate::order::Event;

/// A copy that is waiting for earlier work. Dropping it cancels it. The array must stay open until then.
pub struct Transfer(Way);

enum Way {
    Staged(StagedDownload, Box<dyn HostBytes>),
    Claimed(Arc<Claim>),
    Crossing(Arc<Crossing>),
}

impl Transfer {
    /// Copies from or to the host, and returns `None` when that is done. If earlier work on the region takes long, it
    /// returns the transfer instead, which the caller must `advance`.
    pub fn begin(region: &Region<'_>, direction: Direction, host: impl HostBytes + 'static) -> Result<Option<Self>> {
        assert_eq!(region.bytes, host.size());
        region.device().order.check_open()?;
        if region.bytes == 0 {
            return Ok(None);
        }
        region.device().janitor.note_use();
        match Staged::start(region, direction, &host)? {
            Some(Staged::Uploaded) => Ok(None),
            Some(Staged::Downloading(copy)) if copy.event.wait_briefly()? => copy.deliver(&host).map(|()| None),
            Some(Staged::Downloading(copy)) => Ok(Some(Self(Way::Staged(copy, Box::new(host))))),
            None => {
                let claim = Claim::new(region, direction, Box::new(host))?;
                let transfer = Self(Way::Claimed(Arc::clone(&claim)));
                Ok(claim.advance(Event::wait_briefly)?.map(|_| transfer))
            }
        }
    }

    /// Like `begin`, for a copy from one device to another through the host.
    pub fn begin_between(source: &Region<'_>, target: &Region<'_>) -> Result<Option<Self>> {
        assert_eq!(source.bytes, target.bytes);
        if source.bytes == 0 {
            return Ok(None);
        }
        let transfer = Self(Way::Crossing(Crossing::new(source, target)?));
        Ok(transfer.advance()?.map(|_| transfer))
    }

    /// Returns an event to wait for before calling again, or `None` when the copy is done.
    pub fn advance(&self) -> Result<Option<Event>> {
        match &self.0 {
            Way::Staged(copy, host) if copy.event.is_complete()? => copy.deliver(&**host).map(|()| None),
            Way::Staged(copy, _) => Ok(Some(copy.event.clone())),
            Way::Claimed(claim) => claim.advance(Event::is_complete),
            Way::Crossing(crossing) => crossing.advance(),
        }
    }

    /// Returns true if nothing has been copied, and false if it was too late and the copy is done.
    pub fn cancel(&self) -> Result<bool> {
        match &self.0 {
            Way::Staged(..) => Ok(true),
            Way::Claimed(claim) => claim.cancel(),
            Way::Crossing(crossing) => crossing.cancel(),
        }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        match &self.0 {
            Way::Staged(..) => {}
            Way::Claimed(claim) => claim.abandon(),
            Way::Crossing(crossing) => drop(crossing.cancel()),
        }
    }
}
