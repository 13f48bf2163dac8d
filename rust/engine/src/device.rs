//! An open device: its back end, the order of its work, and its transfer ring.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use ferrule_drivers::unloading::Obstacle;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::backend::{Backend, Stream};
use crate::discovery::Found;
use crate::error::log_failure;
use crate::idle::{self, Activity};
use crate::order::{Access, Order, QueueId, Work};
use crate::transfer::Ring;
use crate::{DeviceInfo, Error, Event, HostMemory, Result, Sampler, fault, survey};

pub struct Device {
    pub info: DeviceInfo,
    pub(crate) backend: Arc<dyn Backend>,
    /// The default queue's stream, in whose order memory is allocated and freed.
    pub(crate) home: Arc<Stream>,
    pub(crate) ring: Ring,
    /// The bytes of all arrays, those that only pending work holds included.
    pub(crate) bytes_held: Arc<AtomicUsize>,
    pub(crate) order: Mutex<Order>,
    pub(crate) claim_ended: Condvar,
    pub(crate) activity: Activity,
    _open: Obstacle,
}

impl Device {
    pub fn open(id: &str) -> Result<Arc<Self>> {
        let devices = id.split(':').next().and_then(survey).map(|survey| &survey.devices[..]).unwrap_or_default();
        let found = devices.iter().find(|found| found.info.id == id);
        Self::start(found.ok_or_else(|| Error::Argument(format!("There is no device {id}.")))?, None)
    }

    /// Opens a device on a context that other code has made, for transfers with that code's memory. It is `None` for
    /// a device that is not listed, such as a sub-device.
    ///
    /// # Safety
    /// The context is of that device. On CUDA it lasts as long as the result.
    pub unsafe fn around(backend: &str, device: usize, context: usize) -> Result<Option<Arc<Self>>> {
        let found = survey(backend).and_then(|survey| survey.devices.iter().find(|found| found.handle == device));
        found.map(|found| Self::start(found, Some(context))).transpose()
    }

    fn start(Found { info, open, .. }: &Found, context: Option<usize>) -> Result<Arc<Self>> {
        let backend = open(info, context)?;
        let home = Arc::new(backend.new_stream(true)?);
        let device = Arc::new(Self {
            info: info.clone(),
            ring: Ring::new(Arc::clone(&backend)),
            bytes_held: Arc::default(),
            order: Mutex::new(Order::new(Arc::clone(&backend), Arc::clone(&home))),
            claim_ended: Condvar::new(),
            activity: Activity::default(),
            backend,
            home,
            _open: Obstacle::default(),
        });
        fault::watch(&device);
        Ok(device)
    }

    /// The `cl_device_id` or `CUdevice`.
    pub fn driver_handle(&self) -> usize {
        self.backend.driver_device()
    }

    /// The `cl_context` or `CUcontext`.
    pub fn driver_context(&self) -> usize {
        self.backend.driver_context()
    }

    /// What a kernel gets for a sampler.
    pub fn sampler(&self, sampler: Sampler) -> Result<u64> {
        self.backend.sampler(sampler)
    }

    /// Refuses all further work. What is queued goes on.
    pub fn shut(&self) {
        self.order.lock().shut = true;
    }

    /// An event for each queue that has work pending. If it fails, it has waited for them here.
    pub fn pending(self: &Arc<Self>) -> Result<Vec<Event>> {
        let mut order = self.order.lock();
        let markers = order.markers_after_all().inspect_err(|_| order.drain())?;
        Ok(markers.into_iter().map(|marker| Event::new(self, marker)).collect())
    }

    pub fn allocate_pinned(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        self.backend.pin(bytes.max(1))
    }

    /// Lets go of what is kept only for speed.
    pub(crate) fn give_back(&self) {
        self.order.lock().collect();
        self.ring.shrink();
        log_failure(self.backend.trim());
    }

    /// Locks the order once no blocking copy stands in the way of these accesses.
    #[inline]
    pub(crate) fn admit(&self, accesses: &[Access]) -> Result<MutexGuard<'_, Order>> {
        let mut order = self.order.lock();
        while !self.admits(&mut order, accesses)? {}
        Ok(order)
    }

    /// Says whether these accesses can be made now. If not, it has waited for a blocking copy, without the lock.
    #[inline(always)]
    pub(crate) fn admits(&self, order: &mut MutexGuard<'_, Order>, accesses: &[Access]) -> Result<bool> {
        if order.shut {
            return Err(self.closed());
        }
        let claimed = order.is_claimed(accesses);
        if claimed {
            self.claim_ended.wait(order);
        }
        Ok(!claimed)
    }

    /// Enqueues work other than a launch after all that it depends on, as one atomic step.
    #[inline]
    pub(crate) fn submit(
        &self,
        queue: QueueId,
        accesses: &[Access],
        enqueue: impl FnOnce(&Stream) -> Result<()>,
    ) -> Result<()> {
        self.admit(accesses)?.submit(queue, Work::Other, accesses, enqueue).map(drop)
    }

    /// Refuses what another device made. `what` is the message's subject.
    #[inline]
    pub(crate) fn expect_own(&self, owner: &Self, what: &str) -> Result<()> {
        if std::ptr::eq(self, owner) { Ok(()) } else { Err(Error::Argument(self.foreign(owner, what))) }
    }

    #[cold]
    fn foreign(&self, owner: &Self, what: &str) -> String {
        let (own, other) = (&self.info.id, &owner.info.id);
        if own == other {
            format!("{what} belongs to another Device that was opened on {own}. Each open has memory of its own.")
        } else {
            format!("{what} belongs to {other}, but this work is for {own}.")
        }
    }

    #[cold]
    fn closed(&self) -> Error {
        Error::Closed(format!("Device {} is closed.", self.info.id))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.order.get_mut().drain();
        // Again, for the frees that draining has enqueued.
        log_failure(self.backend.finish(&self.home));
        idle::note_freed();
    }
}
