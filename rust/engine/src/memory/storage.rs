//! The memory behind one array, from its allocation until it is reused or freed.
//!
//! An allocation does not say which queue will use the array. So a new array only reserves a block, and settles on one
//! at its first use. A block that is still in use by the work of an earlier array is fine if the new work runs behind
//! that work in the same queue anyway. In any other case it is swapped for an idle block, so that nothing waits.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::DeviceMemory;
use super::pool::Block;
use super::transfer::{DeferredUpload, HostBytes};
use crate::backend::Owner;
use crate::model::{Buffer, Division, Result, Span};
use crate::order::{Access, Allocation, Event, Place, Places, Timeline, View, Work};
use crate::system::{Guard, Lock, Rank};

/// What a profile calls it.
const ZEROING: &str = "zero a new array";

pub struct Storage {
    pub device: Arc<DeviceMemory>,
    pub view: Arc<View>,
    pub bytes: usize,
    /// It is set at the first use, and never changes afterwards.
    buffer: OnceLock<Buffer>,
    state: Lock<State>,
}

pub struct State {
    /// `None` only while the storage is dropped.
    source: Option<Source>,
    /// What the array gets at its first use.
    contents: Contents,
    /// Whether other code has a handle of the memory. Its work on the memory is in no history.
    pub is_exposed: bool,
    /// Pending work that the program believes to be done: an earlier array's work, the zeroing, and uploads that have
    /// returned. Code that uses a raw handle cannot know of it, so it must end before a handle is given out.
    hidden: Places,
    /// The handles that other code has been given, by offset and size.
    handles: HashMap<(usize, usize), (usize, Option<Owner>)>,
}

enum Contents {
    Any,
    Zeros,
    Upload(DeferredUpload),
}

enum Source {
    Pool(Block),
    /// An image or a program's variable.
    Other(Owner),
    /// Memory that other code has passed in.
    Adopted(Owner),
}

impl State {
    /// Takes note of an upload that has returned before its end.
    pub fn hide(&mut self, upload: Place) {
        self.hidden.forget_done();
        self.hidden.extend([upload]);
    }
}

impl Storage {
    pub fn of_block(device: &Arc<DeviceMemory>, block: Block, bytes: usize, zeroed: bool) -> Arc<Self> {
        let view = View::new(Allocation::new(), 0);
        Self::new(device, view, bytes, OnceLock::new(), Source::Pool(block), zeroed)
    }

    /// Takes memory that is not the pool's, and that lasts while `owner` does.
    pub fn of_owner(device: &Arc<DeviceMemory>, buffer: Buffer, owner: Owner) -> Arc<Self> {
        Self::new(device, View::new(Allocation::new(), 0), buffer.bytes, buffer.into(), Source::Other(owner), false)
    }

    /// Takes the first bytes of a `cl_mem`, or those at a `CUdeviceptr`.
    pub fn adopt(device: &Arc<DeviceMemory>, raw: usize, bytes: usize) -> Result<Arc<Self>> {
        let adopted = device.backend.adopt_buffer(raw, bytes)?;
        let (view, original) = device.aliases.view_of(&adopted);
        let source = Source::Adopted(Box::new((adopted.owner, original)));
        let storage = Self::new(device, view, bytes, adopted.buffer.into(), source, false);
        // Other code may have put work on this memory into the default queue.
        if device.default_queue.is_exposed() {
            device.default_queue.submit(Work::new(&[storage.view.access((0, bytes), true)]))?;
        }
        Ok(storage)
    }

    fn new(
        device: &Arc<DeviceMemory>,
        view: Arc<View>,
        bytes: usize,
        buffer: OnceLock<Buffer>,
        source: Source,
        needs_zeros: bool,
    ) -> Arc<Self> {
        let (is_exposed, hidden) = (matches!(source, Source::Adopted(_)), Places::default());
        let contents = if needs_zeros && bytes > 0 { Contents::Zeros } else { Contents::Any };
        let state = State { source: Some(source), contents, is_exposed, hidden, handles: HashMap::new() };
        Arc::new(Self { device: Arc::clone(device), view, bytes, buffer, state: Lock::new(Rank::Array, state) })
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.buffer.get().is_some()
    }

    /// Prepares a range for work. `queue` is the queue that the work is about to enter, if that is known.
    #[inline]
    pub fn reach(
        &self,
        offset: usize,
        bytes: usize,
        write: bool,
        queue: Option<&Arc<Timeline>>,
    ) -> Result<(Span, Access)> {
        let buffer = match self.buffer.get() {
            Some(buffer) => *buffer,
            None => self.settle(queue, write && bytes == self.bytes)?,
        };
        let span = Span::new(buffer, offset, bytes);
        Ok((span, self.view.access(span.extent, write)))
    }

    /// Keeps a small upload of the whole array for its first use, and says whether it has. The upload can then go into the
    /// queue of that use, and nothing waits for it.
    pub fn defer_upload(&self, host: &dyn HostBytes) -> Result<bool> {
        if self.is_settled() {
            return Ok(false);
        }
        let state = &mut *self.state.lock();
        let (None, Some(Source::Pool(block))) = (self.buffer.get(), &state.source) else { return Ok(false) };
        if !block.places.are_done() || self.device.is_in_host_memory(Span::new(block.buffer, 0, self.bytes)) {
            return Ok(false);
        }
        Ok(DeferredUpload::of(&self.device, host)?.map(|upload| state.contents = Contents::Upload(upload)).is_some())
    }

    pub fn lock(&self) -> Guard<'_, State> {
        self.state.lock()
    }

    /// From now on the memory is never pooled, and uploads are complete when they return. Returns an event to wait
    /// for before asking again, or `None` once a handle can be given out.
    pub fn expose(&self) -> Result<Option<Event>> {
        self.reach(0, 0, false, None)?;
        let mut state = self.state.lock();
        state.is_exposed = true;
        let hidden = state.hidden.clone();
        drop(state);
        hidden.wait_briefly()
    }

    /// The `cl_mem` or `CUdeviceptr` of a range, which lasts as long as the storage does.
    pub fn driver_handle(self: &Arc<Self>, offset: usize, bytes: usize) -> Result<usize> {
        let (span, _) = self.reach(offset, bytes, false, None)?;
        // One entry serves all addresses within an array.
        let by_address = matches!(span.buffer.division, Division::Anywhere);
        let part = if by_address || span.is_whole() { Span::new(span.buffer, 0, self.bytes) } else { span };
        let (mut state, range) = (self.state.lock(), (part.offset, part.bytes));
        if !state.handles.contains_key(&range) {
            let (handle, owner) = self.device.backend.expose(part)?;
            if !matches!(state.source, Some(Source::Adopted(_))) {
                self.device.aliases.add(handle, self, part.offset);
            }
            state.handles.insert(range, (handle, owner));
        }
        Ok(state.handles[&range].0 + if by_address { offset } else { 0 })
    }

    #[inline(never)]
    fn settle(&self, queue: Option<&Arc<Timeline>>, writes_all: bool) -> Result<Buffer> {
        // Only after a write to all of it must every later use follow that queue anyway. And the zeroing must not end up in
        // other code's graph.
        let writer = queue.filter(|queue| writes_all && !queue.is_captured());
        let state = &mut *self.state.lock();
        let (None, Some(Source::Pool(block))) = (self.buffer.get(), &mut state.source) else {
            return Ok(*self.buffer.get().expect("only a block of the pool starts without a buffer"));
        };
        let is_free = |place: &Place| place.is_done() || writer.is_some_and(|it| Arc::ptr_eq(it, &place.timeline));
        let suits = |places: &Places| places.iter().all(is_free);
        if !suits(&block.places)
            && let Some(better) = self.find_block(block, suits)
        {
            self.device.recycle(std::mem::replace(block, better));
        }
        self.view.allocation.inherit(&block.places);
        if !suits(&block.places) {
            state.hidden.extend(block.places.iter().cloned());
        }
        state.hidden.extend(match &mut state.contents {
            Contents::Any => None,
            Contents::Zeros => self.zero(block, writer)?,
            Contents::Upload(upload) => {
                let span = Span::new(block.buffer, 0, self.bytes);
                Some(upload.enqueue(&self.device, queue, span, self.view.access(span.extent, true))?)
            }
        });
        state.contents = Contents::Any;
        Ok(*self.buffer.get_or_init(|| block.buffer))
    }

    /// Looks for a block that is better than the reserved one. Without one the array waits, which also slows down a
    /// program that closes arrays faster than the device works on them.
    fn find_block(&self, reserved: &Block, suits: impl Fn(&Places) -> bool) -> Option<Block> {
        let (device, bytes) = (&self.device, reserved.buffer.bytes);
        let after_poll =
            || device.pool.oldest_places(bytes).filter(Places::poll).and_then(|_| device.pool.take(bytes, &suits));
        let pooled = device.pool.take(bytes, &suits).or_else(after_poll);
        if pooled.is_some() || reserved.places.poll() || device.pool.is_too_large() {
            return pooled;
        }
        Block::allocate(&device.backend, device.charge(bytes)?).ok().flatten()
    }

    /// Returns the place of the zeroing, unless the program's own work is about to follow it in the same queue.
    fn zero(&self, block: &Block, writer: Option<&Arc<Timeline>>) -> Result<Option<Place>> {
        let (device, all) = (&self.device, [self.view.access((0, self.bytes), true)]);
        // Some drivers fill a byte at a time unless the pattern is wider.
        let pattern = &[0; 4][..1 << self.bytes.trailing_zeros().min(2)];
        let fill = |stream: &_| device.backend.fill(stream, Span::new(block.buffer, 0, self.bytes), pattern);
        if let Some(queue) = writer {
            return queue.submit(Work::preparation(&all))?.run(ZEROING, fill).map(|()| None);
        }
        let side_queue = if block.places.are_done() { None } else { Some(device.side_queue()?) };
        let queue = side_queue.as_ref().map_or_else(|| device.setup_queue(), |it| Ok(Arc::clone(&it.timeline)))?;
        let mut submission = queue.submit(Work::new(&all))?;
        submission.run(ZEROING, fill)?;
        Ok(Some(queue.last_place()))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        let (device, state) = (&self.device, self.state.get_mut());
        let (mut places, handles) = (self.view.allocation.pending(), std::mem::take(&mut state.handles));
        let Some(source) = state.source.take() else { return };
        if !matches!(source, Source::Adopted(_)) {
            handles.values().for_each(|(handle, _)| device.aliases.remove(*handle));
        }
        if state.is_exposed {
            places.extend(device.order.exposed_ends().iter().cloned());
        }
        // The handles are dropped before the memory, which releases them in the order that the driver needs.
        match source {
            Source::Pool(mut block) => {
                block.places.extend(places.iter().cloned());
                if state.is_exposed {
                    device.retire(block.places.clone(), Box::new((handles, block)));
                } else {
                    block.places.forget_done();
                    device.recycle(block);
                }
            }
            // Its owner may count on the reference being released when the array is closed.
            Source::Adopted(owner) if places.are_done() => drop((handles, owner)),
            Source::Adopted(owner) | Source::Other(owner) => device.retire(places, Box::new((handles, owner))),
        }
    }
}
