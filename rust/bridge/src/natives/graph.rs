use std::sync::Arc;

use ferrule_engine::{
    Argument, Array, Device, Element, Graph, HostHistory, HostRange, Image, Prepared, Queue, Recording,
};
use jni::objects::{JLongArray, JString};
use jni::sys::{jint, jlong};

use super::{New, direction, new, read_regions};

natives! { NativeGraph:
    fn set(_, launch: &Arc<Prepared>, index: jint, code: jint, bits: jlong) {
        Ok(launch.set(index as usize, Argument::scalar(Element::of(code as usize), bits))?)
    }

    fn launch(_, launch: &Arc<Prepared>, queue: Option<&Queue>) {
        Ok(launch.launch(queue)?)
    }

    fn freeLaunch(_, launch: New<Arc<Prepared>>) {
        drop(launch);
        Ok(())
    }

    fn begin(_, device: &Device) -> New<Recording> {
        new(Recording::new(device)?)
    }

    fn addLaunch(_, recording: &mut Recording, launch: &Arc<Prepared>) {
        Ok(recording.launch(launch)?)
    }

    fn addFill(_, recording: &mut Recording, array: &Array, offset: usize, bytes: usize, bits: jlong, size: jint) {
        Ok(recording.fill(&array.region(offset, bytes)?, &bits.to_le_bytes()[..size as usize])?)
    }

    fn addCopy(_, recording: &mut Recording, from: &Array, from_offset: usize, to: &Array, to_offset: usize, bytes: usize) {
        Ok(recording.copy(&from.region(from_offset, bytes)?, &to.region(to_offset, bytes)?)?)
    }

    fn addTransfer(
        _, recording: &mut Recording, array: &Array, offset: usize, bytes: usize, upload: bool,
        history: &HostHistory, host_offset: usize, address: *mut u8,
    ) {
        let host = HostRange { history, offset: host_offset, address };
        // SAFETY: Java has checked the size and that the memory is pinned, and releases it with this history.
        Ok(unsafe { recording.transfer(direction(upload), &array.region(offset, bytes)?, host) }?)
    }

    fn addRepeat(_, recording: &mut Recording, element: &Array, array: &Array, offset: usize, bytes: usize) {
        Ok(recording.repeat(&element.whole(), &array.region(offset, bytes)?)?)
    }

    fn addImageCopy(_, recording: &mut Recording, image: &Image, upload: bool, array: &Array, offset: usize, bytes: usize) {
        Ok(recording.copy_image(image, direction(upload), &array.region(offset, bytes)?)?)
    }

    fn beginCall(_, recording: &mut Recording) -> usize {
        Ok(recording.begin_call()?)
    }

    fn endCall(jni, recording: &mut Recording, name: JString<'_>, regions: JLongArray<'_>, read_only_count: jint) {
        // SAFETY: Java holds a use of each array.
        let regions = unsafe { read_regions(jni, &regions) }?;
        let (read_only, written) = regions.split_at(read_only_count as usize);
        Ok(recording.end_call(&jni.read(&name)?, read_only, written)?)
    }

    fn finish(_, recording: Box<Recording>) -> New<Graph> {
        new(recording.finish()?)
    }

    fn abandon(_, recording: New<Recording>) {
        drop(recording);
        Ok(())
    }

    fn replay(_, graph: &Graph, queue: Option<&Queue>) {
        Ok(graph.replay(queue)?)
    }

    fn free(_, graph: New<Graph>) {
        drop(graph);
        Ok(())
    }
}
