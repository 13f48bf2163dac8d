//! What both drivers share: objects, memory, and work that runs as late as it may.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard};

use crate::schedule::{Place, Schedule};
use crate::sharing::Sharing;

static MACHINE: LazyLock<Mutex<Machine>> = LazyLock::new(Mutex::default);
pub static RESUMED: Condvar = Condvar::new();

thread_local! {
    pub static OWN_CALLS: Cell<u64> = const { Cell::new(0) };
}

pub type Locked = MutexGuard<'static, Machine>;
type Work = Box<dyn FnOnce(&mut Machine) + Send>;

#[derive(Default)]
pub struct Machine {
    calls: u64,
    failing: Range<u64>,
    status: i32,
    /// The first function that was made to fail.
    pub failed: Option<&'static str>,
    /// The bytes of memory that can be allocated, if they are limited.
    pub room: Option<usize>,
    /// The kind of each live handle, and a number whose meaning depends on that.
    objects: BTreeMap<usize, (&'static str, usize)>,
    memory: BTreeMap<usize, Vec<u8>>,
    pinned: BTreeMap<usize, usize>,
    pub blocks_replays: bool,
    pub is_replay_blocked: bool,
    pub schedule: Schedule<Work>,
    /// Memory that stays until all work up to a place has run.
    freed: Vec<(usize, Place)>,
    complaints: Vec<String>,
    pub sharing: Sharing,
}

/// How a call that is made to fail differs from one that is not.
#[derive(Clone, Copy, PartialEq)]
pub enum Failing {
    DoesNothing,
    /// As a wait or a release does after a fault.
    OnlySaysSo,
}

pub fn machine() -> Locked {
    MACHINE.lock().unwrap()
}

/// Runs one driver function, unless it is its turn to fail.
pub fn call(name: &'static str, failing: Failing, body: impl FnOnce(Locked) -> i32) -> i32 {
    let mut machine = machine();
    machine.calls += 1;
    OWN_CALLS.set(OWN_CALLS.get() + 1);
    if !machine.is_failing() {
        return body(machine);
    }
    machine.failed.get_or_insert(name);
    let status = machine.status;
    if failing == Failing::OnlySaysSo {
        body(machine);
    }
    status
}

/// Blocks until a place is reached.
pub fn wait(machine: Locked, place: Place) -> Locked {
    RESUMED.wait_while(machine, |machine| !machine.run_until(place)).unwrap()
}

pub fn finish(mut machine: Locked, kind: &'static str, queue: usize) {
    machine.value(kind, queue);
    let end = machine.schedule.end_of(queue);
    drop(wait(machine, end));
}

pub fn wait_for_event(mut machine: Locked, event: usize) {
    let place = *machine.value("event", event);
    drop(wait(machine, place));
}

impl Machine {
    pub fn fail(&mut self, nth: u64, count: u64, status: i32) {
        let first = self.calls + nth;
        (self.failing, self.status) = (first..first.saturating_add(count), status);
        self.failed = self.failed.filter(|_| count == 0);
    }

    /// Whether the call that is under way is made to fail.
    pub fn is_failing(&self) -> bool {
        self.failing.contains(&self.calls)
    }

    /// What was done wrong, and what is still alive. It is empty if nothing is.
    pub fn report(&self) -> String {
        let live = self.objects.values().map(|(kind, _)| *kind).chain(self.pinned.values().map(|_| "pinned range"));
        let all: Vec<_> =
            self.complaints.iter().cloned().chain(live.map(|kind| format!("a {kind} is alive"))).collect();
        if all.is_empty() { String::new() } else { format!("{} (failed: {:?})", all.join(", "), self.failed) }
    }

    /// A handle is never used again. It points to `first_word`, in which OpenCL's loader expects its table.
    pub fn create(&mut self, kind: &'static str, first_word: usize, value: usize) -> usize {
        let handle = Box::into_raw(Box::new(first_word)) as usize;
        self.objects.insert(handle, (kind, value));
        handle
    }

    pub fn value(&mut self, kind: &'static str, handle: usize) -> &mut usize {
        if self.objects.get(&handle).is_none_or(|(known, _)| *known != kind) {
            self.complain(format!("a {kind} is used or released after its release"));
            self.objects.insert(handle, (kind, 0));
        }
        &mut self.objects.get_mut(&handle).unwrap().1
    }

    pub fn release(&mut self, kind: &'static str, handle: usize) -> usize {
        let value = *self.value(kind, handle);
        self.objects.remove(&handle);
        value
    }

    pub fn find(&self, kind: &'static str, value: usize) -> usize {
        self.objects.iter().find(|(_, it)| **it == (kind, value)).map_or(0, |(handle, _)| *handle)
    }

    pub fn complain(&mut self, complaint: String) {
        self.complaints.push(complaint);
    }

    /// The address of an OpenCL memory object that the next command uses.
    pub fn reach(&mut self, queue: usize, mem: usize, writes: bool) -> usize {
        self.value("queue", queue);
        if !self.sharing.allows(queue, mem, writes, &self.schedule) {
            self.complain("two queues use overlapping memory objects at once".to_owned());
        }
        *self.value("buffer", mem)
    }

    pub fn allocate(&mut self, bytes: usize) -> usize {
        let mut memory = vec![if *crate::cuda::ANY_KERNEL { 0 } else { 0xa5 }; bytes];
        let address = memory.as_mut_ptr() as usize;
        self.memory.insert(address, memory);
        address
    }

    /// The bytes that can still be allocated.
    pub fn room_left(&self) -> usize {
        self.room.unwrap_or(1 << 30).saturating_sub(self.memory.values().map(Vec::len).sum())
    }

    pub fn free_now(&mut self, address: usize) {
        self.memory.remove(&address);
    }

    /// Frees memory once all work so far has run.
    pub fn free_later(&mut self, address: usize) {
        self.freed.push((address, self.schedule.last));
        self.run_until(0);
    }

    pub fn pin(&mut self, address: usize, bytes: usize) {
        self.pinned.insert(address, bytes);
    }

    pub fn unpin(&mut self, address: usize) {
        if self.pinned.remove(&address).is_none() {
            self.complain("memory that is not pinned is unpinned".to_owned());
        }
    }

    fn enqueue(&mut self, queue: usize, work: impl FnOnce(&mut Self) + Send + 'static) {
        self.schedule.add(queue, 0, false, Box::new(work));
    }

    /// Has a queue's later work wait for an event.
    pub fn hold_back(&mut self, queue: usize, event: usize) {
        let place = *self.value("event", event);
        self.schedule.add(queue, place, false, Box::new(|_| {}));
    }

    /// Work runs only after a poll has been told that it has not.
    pub fn poll(&mut self, place: Place) -> bool {
        let passed = !self.schedule.is_pending(place);
        self.run_until(place);
        passed
    }

    /// Says whether the place has been reached.
    fn run_until(&mut self, place: Place) -> bool {
        self.schedule.take_until(place).into_iter().for_each(|work| work(self));
        let oldest = self.schedule.oldest().unwrap_or(Place::MAX);
        for (address, _) in self.freed.extract_if(.., |(_, place)| *place < oldest) {
            self.memory.remove(&address);
        }
        !self.schedule.is_pending(place)
    }

    pub fn fill(&mut self, queue: usize, to: usize, bytes: usize, pattern: Vec<u8>) {
        self.enqueue(queue, move |machine| {
            machine.bytes(to, bytes).iter_mut().zip(pattern.iter().cycle()).for_each(|(to, from)| *to = *from)
        });
    }

    pub fn copy(&mut self, queue: usize, from: usize, to: usize, bytes: usize) {
        self.enqueue(queue, move |machine| {
            let source = machine.bytes(from, bytes).to_vec();
            machine.bytes(to, bytes).iter_mut().zip(source).for_each(|(to, from)| *to = from);
        });
    }

    /// A device that shares the host's memory needs none of it pinned.
    pub fn transfer(
        &mut self,
        queue: usize,
        upload: bool,
        host: usize,
        device: usize,
        bytes: usize,
        must_be_pinned: bool,
    ) {
        self.enqueue(queue, move |machine| {
            let pinned = machine.pinned.range(..=host).next_back().is_some_and(|(at, size)| host + bytes <= at + size);
            if must_be_pinned && !pinned {
                return machine.complain("a copy reaches host memory that is not pinned".to_owned());
            }
            let (host, device) = (host as *mut u8, machine.bytes(device, bytes));
            unsafe {
                if upload {
                    host.copy_to(device.as_mut_ptr(), device.len())
                } else {
                    host.copy_from(device.as_ptr(), device.len())
                }
            }
        });
    }

    pub fn add(&mut self, queue: usize, values: usize, count: usize, amount: i32) {
        let kernel = move |machine: &mut Self| {
            for value in machine.bytes(values, 4 * count).as_chunks_mut().0 {
                *value = i32::from_ne_bytes(*value).wrapping_add(amount).to_ne_bytes();
            }
        };
        self.schedule.add(queue, 0, true, Box::new(kernel));
    }

    fn bytes(&mut self, address: usize, bytes: usize) -> &mut [u8] {
        let within = self.memory.range_mut(..=address).next_back();
        within.and_then(|(start, memory)| memory.get_mut(address - start..)?.get_mut(..bytes)).unwrap_or_else(|| {
            self.complaints.push("work reaches device memory that has been freed".to_owned());
            &mut []
        })
    }
}
