//! What all arrays, programs and queues of one open device share.

use std::sync::{Arc, Weak};

use ferrule_drivers::unloading::Obstacle;
use parking_lot::Mutex;

use super::aliases::Aliases;
use super::janitor::Janitor;
use super::keys::Keys;
use super::pool::{Block, Charge, Pool};
use super::transfer::{Ring, Staging};
use crate::backend::{Backend, Owner, Stream};
use crate::model::{Bytes, DeviceInfo, Error, Result, Span, log_failure};
use crate::order::{Event, Order, Places, Profiler, Role, Timeline};

static OPEN: Mutex<Vec<Weak<DeviceMemory>>> = Mutex::new(Vec::new());

/// A device's back end, its queues and its memory. It outlives the `Device` while a call on one of its objects lasts.
pub struct DeviceMemory {
    pub info: DeviceInfo,
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) order: Order,
    pub(crate) default_queue: Arc<Timeline>,
    /// Gives new arrays their contents, so that they wait for none of the program's kernels. It is made when it is first needed.
    setup_queue: Mutex<Option<Arc<Timeline>>>,
    /// Waits for the copies that other devices make with this one's memory. It too is made when it is first needed.
    peer_queue: Mutex<Option<Arc<Timeline>>>,
    pub(crate) keys: Keys,
    pub(super) aliases: Aliases,
    pub(super) pool: Pool,
    pub(super) ring: Ring,
    pub(super) staging: Staging,
    pub(super) janitor: Janitor,
    _open: Obstacle,
}

pub(crate) fn open_devices() -> Vec<Arc<DeviceMemory>> {
    OPEN.lock().iter().filter_map(Weak::upgrade).collect()
}

/// Runs a driver call that allocates. If memory is short, all devices empty their pools and it runs once more.
pub(crate) fn retry_after_trim<T>(call: impl Fn() -> Result<T>) -> Result<T> {
    match call() {
        Err(error) if error.is_out_of_memory() => {
            open_devices().iter().for_each(|device| log_failure(device.trim()));
            call()
        }
        outcome => outcome,
    }
}

impl DeviceMemory {
    /// `limit` is the most bytes that arrays, images and the pool may hold together. The caller must call `close`.
    pub(crate) fn open(info: &DeviceInfo, backend: Arc<dyn Backend>, limit: Option<usize>) -> Result<Arc<Self>> {
        let order = Order::new(&info.id, Arc::clone(&backend) as _);
        let device = Arc::new(Self {
            info: info.clone(),
            default_queue: order.add_queue(backend.new_stream()?, Role::User)?,
            setup_queue: Mutex::new(None),
            peer_queue: Mutex::new(None),
            order,
            keys: Keys::default(),
            aliases: Aliases::default(),
            pool: Pool::new(info.memory, limit),
            ring: Ring::new(Arc::clone(&backend)),
            staging: Staging::default(),
            janitor: Janitor::default(),
            backend,
            _open: Obstacle::default(),
        });
        Janitor::start(&device)?;
        OPEN.lock().push(Arc::downgrade(&device));
        Ok(device)
    }

    /// Waits for all work, and frees everything that no object holds any more.
    pub(crate) fn close(&self) {
        self.order.close();
        // Not before, since `release_host` takes the work of a device that is not listed for done.
        OPEN.lock().retain(|open| !std::ptr::eq(open.as_ptr(), self));
        self.janitor.stop();
        self.empty_pool();
        self.release_pinned();
    }

    /// Gives back all that is kept only for speed. What pending work still uses follows when that work is done.
    pub fn trim(&self) -> Result<()> {
        // Work that has just ended is not known to be done until a fence says so.
        log_failure(
            self.order.ends().iter().try_for_each(|end| end.event()?.map_or(Ok(()), |it| it.wait_briefly().map(drop))),
        );
        self.empty_pool();
        self.release_pinned();
        self.janitor.sweep(self);
        self.backend.trim()
    }

    /// The bytes that are kept for later allocations.
    pub fn pooled_bytes(&self) -> usize {
        self.pool.pooled_bytes() + self.backend.cached_bytes()
    }

    /// The bytes that no process has allocated, if the driver tells them.
    pub fn free_memory(&self) -> Result<Option<usize>> {
        self.backend.free_memory()
    }

    /// An event for each queue that has work pending. If it fails, it has waited for them here.
    pub fn pending(&self) -> Result<Vec<Event>> {
        self.order.ends().events().inspect_err(|_| self.order.drain())
    }

    /// Times all work until `stop_profile`.
    pub fn start_profile(&self) -> Result<Arc<Profiler>> {
        let stream = self.backend.new_timed_stream()?.map_or_else(|| self.backend.new_stream(), Ok)?;
        self.order.start_profile(&stream)
    }

    pub fn stop_profile(&self) {
        self.order.stop_profile();
    }

    /// Says why an allocation has failed.
    pub fn does_not_fit(&self, bytes: usize) -> Error {
        let (id, most, held) = (&self.info.id, self.info.max_allocation, self.pool.held_bytes());
        let limit = self.pool.limit.filter(|limit| held.saturating_add(bytes) > *limit);
        let state = match (limit, self.free_memory()) {
            (Some(limit), _) => format!("ferrule.memory.limit allows {} on {id}", Bytes(limit)),
            _ if bytes > most => format!("{id} allows {} ({most} bytes) in one array", Bytes(most)),
            (_, Ok(Some(free))) => format!("{id} has {} free", Bytes(free)),
            _ => format!("{id} has {} in all", Bytes(self.info.memory)),
        };
        let (asked, held) = (Bytes(bytes), Bytes(held));
        self.backend
            .out_of_memory()
            .because(format!("Asked for {asked} ({bytes} bytes); {state}, and Ferrule holds {held}."))
    }

    /// Drops `owner` on the device's own thread once the work at these places is done. It never waits.
    pub(crate) fn retire(&self, places: Places, owner: Owner) {
        self.janitor.add(places, None, owner);
    }

    pub(crate) fn add_queue(self: &Arc<Self>, stream: Stream, role: Role) -> Result<OwnQueue> {
        Ok(OwnQueue { timeline: self.order.add_queue(stream, role)?, device: Arc::clone(self) })
    }

    /// A queue with nothing in it, for work that may wait for long and must hold up nothing else.
    pub(super) fn side_queue(self: &Arc<Self>) -> Result<OwnQueue> {
        self.add_queue(self.backend.new_stream()?, Role::Internal)
    }

    pub(super) fn setup_queue(&self) -> Result<Arc<Timeline>> {
        self.internal_queue(&self.setup_queue)
    }

    pub(crate) fn peer_queue(&self) -> Result<Arc<Timeline>> {
        self.internal_queue(&self.peer_queue)
    }

    fn internal_queue(&self, kept: &Mutex<Option<Arc<Timeline>>>) -> Result<Arc<Timeline>> {
        let mut queue = kept.lock();
        Ok(Arc::clone(match &mut *queue {
            Some(queue) => queue,
            None => queue.insert(self.order.add_queue(self.backend.new_stream()?, Role::Internal)?),
        }))
    }

    /// Makes something that takes `bytes` of the device's memory. `make` returns `None` if the device is full, and so
    /// does this if emptying the pools has not helped.
    pub(super) fn with_room<T>(&self, bytes: usize, make: impl Fn(Charge) -> Result<Option<T>>) -> Result<Option<T>> {
        if self.pool.limit.is_some_and(|limit| bytes > limit) {
            return Err(self.does_not_fit(bytes));
        }
        if let Some(made) = self.charge(bytes).map(&make).transpose()?.flatten() {
            return Ok(Some(made));
        }
        self.trim()?;
        let Some(charge) = self.charge(bytes) else { return Ok(None) };
        if let Some(made) = make(charge)? {
            return Ok(Some(made));
        }
        // The same GPU can be open several times, through both back ends.
        open_devices()
            .iter()
            .filter(|other| !std::ptr::eq(&***other, self))
            .for_each(|other| log_failure(other.trim()));
        Ok(self.charge(bytes).map(make).transpose()?.flatten())
    }

    pub(super) fn charge(&self, bytes: usize) -> Option<Charge> {
        self.pool.charge(bytes, self.backend.cached_bytes())
    }

    /// Takes the memory of a closed array for reuse.
    pub(super) fn recycle(&self, block: Block) {
        self.janitor.note_use();
        if let Some(oldest) = self.pool.put(block) {
            self.retire(oldest.places.clone(), Box::new(oldest));
        }
        if self.pool.is_too_large() {
            self.janitor.wake();
        }
    }

    fn empty_pool(&self) {
        for block in self.pool.take_all() {
            if !block.places.poll() {
                self.retire(block.places.clone(), Box::new((block, TrimOnDrop(Arc::clone(&self.backend)))));
            }
        }
    }

    fn release_pinned(&self) {
        self.ring.shrink(|bytes, memory| self.retire_pinned(Places::default(), bytes, memory));
        self.staging.shrink(|bytes, memory| self.retire_pinned(Places::default(), bytes, memory));
    }

    /// Like `retire`, for pinned memory. Unpinning waits for every kernel on the GPU, and stalls other threads' driver
    /// calls meanwhile, so it is put off until the GPU is idle.
    pub(super) fn retire_pinned(&self, places: Places, bytes: usize, owner: Owner) {
        self.janitor.add(places, self.driver_pins_memory().then_some(bytes), owner);
    }

    /// A back end that maps its buffers hands out plain memory instead. CUDA pins even for a GPU that shares the host's memory.
    pub(super) fn driver_pins_memory(&self) -> bool {
        self.backend.mapper().is_none()
    }

    /// Whether the host reaches a span's bytes without any command.
    pub(super) fn is_in_host_memory(&self, span: Span) -> bool {
        self.backend.mapper().is_some_and(|mapper| mapper.address_of(span).is_some())
    }

    /// Refuses what another device made. `what` is the message's subject.
    #[inline]
    pub(crate) fn expect_own(&self, owner: &Self, what: &str) -> Result<()> {
        if std::ptr::eq(self, owner) {
            Ok(())
        } else {
            self.default_queue.expect_same_device(&owner.default_queue, what)
        }
    }
}

/// A queue that is closed when this is dropped. Its pending work goes on, and stays in the order.
pub(crate) struct OwnQueue {
    pub timeline: Arc<Timeline>,
    device: Arc<DeviceMemory>,
}

impl Drop for OwnQueue {
    fn drop(&mut self) {
        struct Removal(Arc<DeviceMemory>, Arc<Timeline>);
        impl Drop for Removal {
            fn drop(&mut self) {
                self.0.order.remove_queue(&self.1);
            }
        }
        let (end, removal) = (self.timeline.close(), Removal(Arc::clone(&self.device), Arc::clone(&self.timeline)));
        if !end.is_done() {
            self.device.retire([end].into_iter().collect(), Box::new(removal));
        }
    }
}

struct TrimOnDrop(Arc<dyn Backend>);

impl Drop for TrimOnDrop {
    fn drop(&mut self) {
        log_failure(self.0.trim());
    }
}
