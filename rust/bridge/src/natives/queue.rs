use std::sync::Arc;

use ferrule_engine::{Device, Event, Queue, Touch};
use jni::objects::JLongArray;
use jni::sys::{jint, jlong};

use super::{New, new, read_regions};

natives! { NativeQueue:
    fn create(_, device: &Device, is_default: bool) -> New<Queue> {
        new(if is_default { Queue::default_of(device) } else { Queue::new(device)? })
    }

    fn adopt(_, device: &Device, stream: usize) -> New<Queue> {
        new(Queue::adopt(device, stream)?)
    }

    fn driverStream(_, queue: &Queue) -> usize {
        Ok(queue.driver_handle()?)
    }

    fn mark(_, queue: &Queue, timed: bool) -> New<Event> {
        new(queue.mark(timed)?)
    }

    fn finishBriefly(_, queue: &Queue) -> New<Event> {
        Ok(queue.finish_briefly()?.map(Box::new))
    }

    fn waitFor(_, queue: &Queue, event: &Event) {
        Ok(queue.wait_for(event)?)
    }

    fn touch(jni, queue: &Queue, regions: JLongArray<'_>, read_only_count: jint) -> New<Arc<Touch>> {
        // SAFETY: Java holds a use of each array.
        let regions = unsafe { read_regions(jni, &regions) }?;
        let (read_only, written) = regions.split_at(read_only_count as usize);
        new(queue.touch(read_only, written)?)
    }

    fn endTouch(_, queue: &Queue, touch: New<Arc<Touch>>, is_repeated: bool) {
        match touch {
            Some(touch) if is_repeated => Ok(queue.touch_again(&touch)?),
            _ => Ok(()),
        }
    }

    fn free(_, queue: New<Queue>) {
        drop(queue);
        Ok(())
    }

    fn isComplete(_, event: &Event) -> bool {
        Ok(event.is_complete()?)
    }

    fn waitBriefly(_, event: &Event) -> bool {
        Ok(event.wait_briefly()?)
    }

    fn sleep(_, nanos: u64) {
        std::thread::sleep(std::time::Duration::from_nanos(nanos));
        Ok(())
    }

    fn streamOf(_, event: &Event) -> jlong {
        Ok(event.position().0 as jlong)
    }

    fn ticketOf(_, event: &Event) -> jlong {
        Ok(event.position().1 as jlong)
    }

    fn driverHandle(_, event: &Event) -> usize {
        Ok(event.driver_handle())
    }

    fn nanosBetween(_, start: &Event, end: &Event) -> jlong {
        Ok(end.nanos_since(start)?)
    }

    fn freeEvent(_, event: New<Event>) {
        drop(event);
        Ok(())
    }
}
