//! OpenCL's rules for using memory objects from several queues. Real drivers break them in silence, if at all.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::schedule::{Place, Schedule};

/// A buffer or a sub-buffer.
#[derive(Clone)]
pub struct Object {
    pub parent: Option<usize>,
    pub addresses: Range<usize>,
}

struct Command {
    place: Place,
    queue: usize,
    handle: usize,
    object: Object,
    writes: bool,
}

#[derive(Default)]
pub struct Sharing {
    pub objects: BTreeMap<usize, Object>,
    pending: Vec<Command>,
}

impl Sharing {
    /// Notes the command that is about to be scheduled, and returns whether its result is defined.
    pub fn allows<W>(&mut self, queue: usize, handle: usize, writes: bool, schedule: &Schedule<W>) -> bool {
        let Some(object) = self.objects.get(&handle).cloned() else { return true };
        self.pending.retain(|command| command.place > schedule.last || schedule.is_pending(command.place));
        let place = schedule.last + 1;
        // A buffer overlaps itself and each of its sub-buffers, whichever bytes the two commands touch.
        let collides = self.pending.iter().any(|other| {
            let (ours, theirs) = (&object.addresses, &other.object.addresses);
            let is_related = object.parent.unwrap_or(handle) == other.object.parent.unwrap_or(other.handle);
            let overlaps = is_related && ours.start.max(theirs.start) < ours.end.min(theirs.end);
            other.queue != queue
                && (writes || other.writes)
                && overlaps
                && !schedule.follows(queue, other.queue, other.place)
        });
        self.pending.push(Command { place, queue, handle, object, writes });
        !collides
    }
}
