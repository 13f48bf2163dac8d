//! Collects the steps of a graph.

use std::sync::Arc;

use super::Prepared;
use super::copy::doubling_copies;
use super::graph::{Graph, Replay, Step};
use super::uses::Uses;
use crate::backend::Owner;
use crate::memory::{DeviceMemory, HostRange, Image, Region};
use crate::model::{Direction, Error, Result};
use crate::order::Access;

/// Work of no bytes or no work items is no step, but its arrays are still needed.
pub struct Recording {
    /// It is built step by step, where the driver has graphs. It comes before the steps, which hold its programs.
    pub(super) driver: Option<Replay>,
    pub(super) steps: Vec<Step>,
    pub(super) uses: Uses,
    pub(super) device: Arc<DeviceMemory>,
}

impl Recording {
    pub fn new(device: &Arc<DeviceMemory>) -> Result<Self> {
        let driver = device.backend.new_graph()?.map(Replay::new);
        Ok(Self { driver, steps: Vec::new(), uses: Uses::default(), device: Arc::clone(device) })
    }

    pub fn launch(&mut self, launch: &Arc<Prepared>) -> Result<()> {
        self.device.expect_own(&launch.kernel.device, "The kernel")?;
        let _kept = self.keep_alive(&launch.uses)?;
        self.uses.add(&launch.uses);
        launch.with_launch(|_, _| Step::Launch(Arc::clone(launch))).map_or(Ok(()), |step| self.push(step))
    }

    /// Takes what `Queue::fill` does.
    pub fn fill(&mut self, region: &Region<'_>, element: &[u8]) -> Result<()> {
        let (span, access) = region.reach(true, None)?;
        self.add(&[region], &[access], Step::Fill(span, element.to_vec()))
    }

    pub fn copy(&mut self, source: &Region<'_>, target: &Region<'_>) -> Result<()> {
        let (from, to, accesses) = source.plan_copy(target, None)?;
        self.add(&[source, target], &accesses, Step::Copy { from, to })
    }

    /// # Safety
    /// As for `Queue::start_transfer`, and the device can reach the host's memory.
    pub unsafe fn transfer(&mut self, direction: Direction, region: &Region<'_>, host: HostRange<'_>) -> Result<()> {
        let is_upload = direction == Direction::Upload;
        let (span, access) = region.reach(is_upload, None)?;
        let accesses = [access, host.history.access(host.offset, region.bytes, !is_upload)];
        let count = if region.bytes > 0 { 2 } else { 1 };
        self.add(&[region], &accesses[..count], Step::Transfer(direction, span, host.address as usize))
    }

    /// Takes what `Queue::repeat` does.
    pub fn repeat(&mut self, element: &Region<'_>, region: &Region<'_>) -> Result<()> {
        let ((first, read), (all, write)) = (element.reach(false, None)?, region.reach(true, None)?);
        self.note(&[element, region], &[read, write])?;
        doubling_copies(first, all).try_for_each(|(from, to)| self.push(Step::Copy { from, to }))
    }

    /// Takes what `Queue::copy_image` does.
    pub fn copy_image(&mut self, image: &Image, direction: Direction, region: &Region<'_>) -> Result<()> {
        let (is_upload, token) = (direction == Direction::Upload, image.token.whole());
        let (span, access) = region.reach(!is_upload, None)?;
        let step = Step::Image(Arc::downgrade(&image.driver), direction, span);
        self.add(&[region, &token], &[access, token.reach(is_upload, None)?.1], step)
    }

    /// Returns the handle of a stream on which a library's call is captured, until `end_call`.
    pub fn begin_call(&mut self) -> Result<usize> {
        Ok(self.capturing_driver()?.graph.begin_capture()?.raw::<()>() as usize)
    }

    /// Takes the regions that the captured call uses, and what a profile calls it.
    pub fn end_call(&mut self, name: &str, read_only: &[Region<'_>], written: &[Region<'_>]) -> Result<()> {
        let regions = read_only.iter().map(|region| (region, false)).chain(written.iter().map(|region| (region, true)));
        for (region, write) in regions {
            self.note(&[region], &[region.reach(write, None)?.1])?;
        }
        // A failure above leaves the capture open, so no graph is made that has the call without its accesses.
        let driver = self.capturing_driver()?;
        driver.graph.end_capture().map(|()| driver.end_step(name))
    }

    pub fn finish(mut self) -> Result<Graph> {
        self.uses.remove_duplicates();
        self.device.order.check_open()?;
        let _kept = self.keep_alive(&self.uses)?;
        if let Some(driver) = &mut self.driver {
            driver.graph.instantiate()?;
        }
        Ok(Graph::new(self))
    }

    fn add(&mut self, regions: &[&Region<'_>], accesses: &[Access], step: Step) -> Result<()> {
        self.note(regions, accesses)?;
        if regions[0].bytes > 0 { self.push(step) } else { Ok(()) }
    }

    fn note(&mut self, regions: &[&Region<'_>], accesses: &[Access]) -> Result<()> {
        regions.iter().try_for_each(|region| self.device.expect_own(region.device(), "The array"))?;
        self.uses.keys.extend(regions.iter().map(|region| region.key()));
        self.uses.accesses.extend_from_slice(accesses);
        Ok(())
    }

    fn push(&mut self, step: Step) -> Result<()> {
        if let Some(driver) = &mut self.driver {
            driver.add(&step)?;
        }
        self.steps.push(step);
        Ok(())
    }

    fn capturing_driver(&mut self) -> Result<&mut Replay> {
        self.driver.as_mut().ok_or_else(|| Error::unavailable("Only CUDA can capture a library's call.".to_owned()))
    }

    /// The driver looks at the memory while it builds the graph.
    fn keep_alive(&self, uses: &Uses) -> Result<Vec<Owner>> {
        let kept: Option<_> = uses.keys.iter().map(|key| self.device.keys.keep_alive(*key)).collect();
        kept.ok_or_else(|| Error::Closed("An array or an image that this work uses is closed.".to_owned()))
    }
}
