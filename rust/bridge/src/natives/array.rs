use std::sync::Arc;

use ferrule_engine::{Array, Device, Element, Event, NativeBytes, Queue};
use jni::sys::{jarray, jint, jlong};

use super::{New, direction, new};
use crate::java_array::JavaArray;

natives! { NativeArray:
    fn allocate(_, device: &Arc<Device>, bytes: usize, zeroed: bool, last_try: bool) -> New<Array> {
        match Array::allocate(device, bytes, zeroed)? {
            None if last_try => Err(Array::does_not_fit(device, bytes).into()),
            array => Ok(array.map(Box::new)),
        }
    }

    fn adopt(_, device: &Arc<Device>, memory: usize, bytes: usize) -> New<Array> {
        new(Array::adopt(device, memory, bytes)?)
    }

    fn driverHandle(_, array: &Array, offset: usize, bytes: usize) -> usize {
        Ok(array.region(offset, bytes)?.driver_handle()?)
    }

    fn size(_, array: &Array) -> usize {
        Ok(array.bytes())
    }

    fn key(_, array: &Array) -> u64 {
        Ok(array.key)
    }

    fn fill(_, queue: &Queue, array: &Array, offset: usize, bytes: usize, bits: jlong, size: jint) {
        Ok(array.region(offset, bytes)?.fill(queue, &bits.to_le_bytes()[..size as usize])?)
    }

    fn copy(_, queue: &Queue, from: &Array, from_offset: usize, to: &Array, to_offset: usize, bytes: usize) {
        Ok(from.region(from_offset, bytes)?.copy_to(queue, &to.region(to_offset, bytes)?)?)
    }

    fn transferArray(
        jni, array: &Array, offset: usize, bytes: usize, upload: bool, insist: bool,
        host: jarray, code: jint, host_offset: usize,
    ) -> New<Event> {
        // SAFETY: Java has checked the array's type and bounds.
        let host = unsafe { JavaArray::new(jni, host, Element::of(code as usize), host_offset, bytes) }?;
        Ok(array.region(offset, bytes)?.transfer(direction(upload), &host, insist)?.map(Box::new))
    }

    fn transferMemory(
        _, array: &Array, offset: usize, bytes: usize, upload: bool, insist: bool, address: *mut u8, pinned: bool,
    ) -> New<Event> {
        // SAFETY: Java has checked the size, and holds a use of the memory.
        let host = unsafe { NativeBytes::new(address, bytes, pinned) };
        Ok(array.region(offset, bytes)?.transfer(direction(upload), &host, insist)?.map(Box::new))
    }

    fn startTransfer(
        _, queue: &Queue, array: &Array, offset: usize, bytes: usize, upload: bool, address: *mut u8,
    ) -> New<Event> {
        // SAFETY: Java has checked the size, and keeps the memory until the event is complete.
        new(unsafe { array.region(offset, bytes)?.start_transfer(queue, direction(upload), address) }?)
    }

    fn free(_, array: New<Array>) {
        drop(array);
        Ok(())
    }
}
