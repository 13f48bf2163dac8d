use ferrule_engine::{Array, Device, Element, Event, HostHistory, HostRange, NativeBytes, Queue, Transfer};
use jni::sys::{jarray, jint, jlong, jobject};

use super::{New, direction, new};
use crate::java_array::JavaArray;
use crate::java_file::JavaFile;

natives! { NativeArray:
    fn allocate(_, device: &Device, bytes: usize, zeroed: bool) -> New<Array> {
        Ok(device.allocate(bytes, zeroed)?.map(Box::new))
    }

    fn token(_, device: &Device) -> New<Array> {
        new(Array::token(device, Box::new(())))
    }

    fn adopt(_, device: &Device, memory: usize, bytes: usize) -> New<Array> {
        new(device.adopt(memory, bytes)?)
    }

    fn expose(_, array: &Array) -> New<Event> {
        Ok(array.expose()?.map(Box::new))
    }

    fn writeCount(_, array: &Array) -> jlong {
        Ok(array.write_count()?.cast_signed())
    }

    fn driverHandle(_, array: &Array, offset: usize, bytes: usize) -> usize {
        Ok(array.region(offset, bytes)?.driver_handle()?)
    }

    fn size(_, array: &Array) -> usize {
        Ok(array.bytes())
    }

    fn key(_, array: &Array) -> u64 {
        Ok(array.key())
    }

    fn fill(_, queue: &Queue, array: &Array, offset: usize, bytes: usize, bits: jlong, size: jint) {
        Ok(queue.fill(&array.region(offset, bytes)?, &bits.to_le_bytes()[..size as usize])?)
    }

    fn repeat(_, queue: &Queue, element: &Array, array: &Array, offset: usize, bytes: usize) {
        Ok(queue.repeat(&element.whole(), &array.region(offset, bytes)?)?)
    }

    fn copy(_, queue: &Queue, from: &Array, from_offset: usize, to: &Array, to_offset: usize, bytes: usize) {
        Ok(queue.copy(&from.region(from_offset, bytes)?, &to.region(to_offset, bytes)?)?)
    }

    fn transferArray(
        jni, array: &Array, offset: usize, bytes: usize, upload: bool, host: jarray, code: jint, host_offset: usize,
    ) -> New<Transfer> {
        // SAFETY: Java has checked the array's type and bounds.
        let host = unsafe { JavaArray::new(jni, host, Element::of(code as usize), host_offset, bytes) }?;
        Ok(Transfer::begin(&array.region(offset, bytes)?, direction(upload), host)?.map(Box::new))
    }

    fn transferMemory(
        _, array: &Array, offset: usize, bytes: usize, upload: bool, address: *mut u8, pinned: bool,
    ) -> New<Transfer> {
        // SAFETY: Java has checked the size, and holds a use of the memory until it has freed the transfer.
        let host = unsafe { NativeBytes::new(address, bytes, pinned) };
        Ok(Transfer::begin(&array.region(offset, bytes)?, direction(upload), host)?.map(Box::new))
    }

    fn transferFile(jni, array: &Array, offset: usize, bytes: usize, upload: bool, part: jobject) -> New<Transfer> {
        // SAFETY: the method's declaration gives it that type.
        let host = unsafe { JavaFile::new(jni, part, bytes) }?;
        Ok(Transfer::begin(&array.region(offset, bytes)?, direction(upload), host)?.map(Box::new))
    }

    fn copyDirectly(_, queue: &Queue, from: &Array, from_offset: usize, to: &Array, to_offset: usize, bytes: usize) -> bool {
        Ok(queue.copy_between(&from.region(from_offset, bytes)?, &to.region(to_offset, bytes)?)?)
    }

    fn transferBetween(_, from: &Array, from_offset: usize, to: &Array, to_offset: usize, bytes: usize) -> New<Transfer> {
        Ok(Transfer::begin_between(&from.region(from_offset, bytes)?, &to.region(to_offset, bytes)?)?.map(Box::new))
    }

    fn advanceTransfer(_, transfer: &Transfer) -> New<Event> {
        Ok(transfer.advance()?.map(Box::new))
    }

    fn cancelTransfer(_, transfer: &Transfer) -> bool {
        Ok(transfer.cancel()?)
    }

    fn freeTransfer(_, transfer: New<Transfer>) {
        drop(transfer);
        Ok(())
    }

    fn startTransfer(
        _, queue: &Queue, array: &Array, offset: usize, bytes: usize, upload: bool,
        history: &HostHistory, host_offset: usize, address: *mut u8,
    ) -> New<Event> {
        let host = HostRange { history, offset: host_offset, address };
        // SAFETY: Java has checked the size, and releases the memory with this history.
        new(unsafe { queue.start_transfer(&array.region(offset, bytes)?, direction(upload), host) }?)
    }

    fn free(_, array: New<Array>) {
        drop(array);
        Ok(())
    }
}
