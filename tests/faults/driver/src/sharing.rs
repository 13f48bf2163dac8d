//! OpenCL's rules for using memory objects from several queues. Real drivers break them in silence, if at all.

use std::collections::BTreeMap;
use std::ops::Range;

/// A buffer or a sub-buffer.
#[derive(Clone)]
pub struct Object {
    pub parent: Option<usize>,
    pub addresses: Range<usize>,
}

struct Command {
    /// The place in the machine's line after the command.
    place: usize,
    queue: usize,
    handle: usize,
    object: Object,
    writes: bool,
}

#[derive(Default)]
pub struct Sharing {
    pub objects: BTreeMap<usize, Object>,
    /// By queue, the latest place that it has been told to wait for.
    pub awaited: BTreeMap<usize, usize>,
    pending: Vec<Command>,
}

impl Sharing {
    /// Notes a command that will end at `place`, and returns whether its result is defined. `done` is the place up to which
    /// all work has run.
    pub fn allows(&mut self, queue: usize, handle: usize, writes: bool, place: usize, done: usize) -> bool {
        let Some(object) = self.objects.get(&handle).cloned() else { return true };
        self.pending.retain(|command| command.place > done);
        let awaited = self.awaited.get(&queue).copied().unwrap_or(0);
        // A buffer overlaps itself and each of its sub-buffers, whichever bytes the two commands touch.
        let collides = self.pending.iter().any(|other| {
            let (ours, theirs) = (&object.addresses, &other.object.addresses);
            let is_related = object.parent.unwrap_or(handle) == other.object.parent.unwrap_or(other.handle);
            let overlaps = is_related && ours.start.max(theirs.start) < ours.end.min(theirs.end);
            other.queue != queue && other.place > awaited && (writes || other.writes) && overlaps
        });
        self.pending.push(Command { place, queue, handle, object, writes });
        !collides
    }
}
