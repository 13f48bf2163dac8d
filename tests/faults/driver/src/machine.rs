//! What both drivers share: objects, memory, and work that runs as late as it may.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard};

use crate::sharing::Sharing;

static MACHINE: LazyLock<Mutex<Machine>> = LazyLock::new(Mutex::default);
pub static RESUMED: Condvar = Condvar::new();

pub type Locked = MutexGuard<'static, Machine>;
type Work = Box<dyn FnOnce(&mut Machine) + Send>;

#[derive(Default)]
pub struct Machine {
    calls: u64,
    failing: Range<u64>,
    status: i32,
    /// The first function that was made to fail.
    pub failed: Option<&'static str>,
    /// While it is, no work runs.
    pub stalled: bool,
    /// The kind of each live handle, and a number whose meaning depends on that.
    objects: BTreeMap<usize, (&'static str, usize)>,
    memory: BTreeMap<usize, Vec<u8>>,
    pinned: BTreeMap<usize, usize>,
    /// One line for all queues, which keeps every order that they could ask for.
    pending: VecDeque<Work>,
    done: usize,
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

/// Blocks until all work so far has run.
pub fn finish(machine: Locked) -> Locked {
    let mut machine = RESUMED.wait_while(machine, |it| it.stalled && !it.pending.is_empty()).unwrap();
    machine.run_until(usize::MAX);
    machine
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
        let (place, done) = (self.end() + 1, self.done);
        if !self.sharing.allows(queue, mem, writes, place, done) {
            self.complain("two queues use overlapping memory objects at once".to_owned());
        }
        *self.value("buffer", mem)
    }

    pub fn allocate(&mut self, bytes: usize) -> usize {
        let mut memory = vec![0xa5; bytes];
        let address = memory.as_mut_ptr() as usize;
        self.memory.insert(address, memory);
        address
    }

    pub fn free(&mut self, address: usize) {
        self.enqueue(move |machine| drop(machine.memory.remove(&address)));
    }

    pub fn pin(&mut self, address: usize, bytes: usize) {
        self.pinned.insert(address, bytes);
    }

    pub fn unpin(&mut self, address: usize) {
        if self.pinned.remove(&address).is_none() {
            self.complain("memory that is not pinned is unpinned".to_owned());
        }
    }

    pub fn enqueue(&mut self, work: impl FnOnce(&mut Self) + Send + 'static) {
        self.pending.push_back(Box::new(work));
    }

    /// The place after all work so far.
    pub fn end(&self) -> usize {
        self.done + self.pending.len()
    }

    /// Work runs only after a poll has been told that it has not.
    pub fn poll(&mut self, place: usize) -> bool {
        let passed = self.done >= place;
        if !self.stalled {
            self.run_until(place);
        }
        passed
    }

    fn run_until(&mut self, place: usize) {
        while self.done < place
            && let Some(work) = self.pending.pop_front()
        {
            work(self);
            self.done += 1;
        }
    }

    pub fn fill(&mut self, to: usize, bytes: usize, pattern: Vec<u8>) {
        self.enqueue(move |machine| {
            machine.bytes(to, bytes).iter_mut().zip(pattern.iter().cycle()).for_each(|(to, from)| *to = *from)
        });
    }

    pub fn copy(&mut self, from: usize, to: usize, bytes: usize) {
        self.enqueue(move |machine| {
            let source = machine.bytes(from, bytes).to_vec();
            machine.bytes(to, bytes).iter_mut().zip(source).for_each(|(to, from)| *to = from);
        });
    }

    /// A device that shares the host's memory needs none of it pinned.
    pub fn transfer(&mut self, upload: bool, host: usize, device: usize, bytes: usize, must_be_pinned: bool) {
        self.enqueue(move |machine| {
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

    pub fn add(&mut self, values: usize, count: usize, amount: i32) {
        self.enqueue(move |machine| {
            for value in machine.bytes(values, 4 * count).as_chunks_mut().0 {
                *value = i32::from_ne_bytes(*value).wrapping_add(amount).to_ne_bytes();
            }
        });
    }

    fn bytes(&mut self, address: usize, bytes: usize) -> &mut [u8] {
        let within = self.memory.range_mut(..=address).next_back();
        within.and_then(|(start, memory)| memory.get_mut(address - start..)?.get_mut(..bytes)).unwrap_or_else(|| {
            self.complaints.push("work reaches device memory that has been freed".to_owned());
            &mut []
        })
    }
}
