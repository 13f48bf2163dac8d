use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use ferrule_engine::{
    Device, Element, Event, HostHistory, HostMemory, allocate_discardable, allocate_host, copy_on_host, release_host,
};
use jni::objects::{JObject, JString};
use jni::sys::{jarray, jint, jlong, jobject};

use super::{New, direction, new};
use crate::java_array::JavaArray;
use crate::sessions;

type Memory = Arc<dyn HostMemory>;

natives! { NativeHost:
    fn transferThreads(_) -> jint {
        Ok(ferrule_engine::transfer_threads().try_into().unwrap_or(jint::MAX))
    }

    fn allocate(_, bytes: usize) -> New<Memory> {
        new(allocate_host(bytes)?.into())
    }

    fn allocateDiscardable(_, bytes: usize) -> New<Memory> {
        new(allocate_discardable(bytes)?.into())
    }

    fn allocatePinned(_, device: &Device, bytes: usize) -> New<Memory> {
        new(device.allocate_pinned(bytes)?.into())
    }

    fn share(_, memory: &Memory) -> New<Memory> {
        new(Arc::clone(memory))
    }

    fn address(_, memory: &Memory) -> *mut u8 {
        Ok(memory.address())
    }

    fn canDiscard(_, memory: &Memory) -> bool {
        Ok(memory.can_discard())
    }

    fn release(_, memory: Box<Memory>, history: Option<&HostHistory>, discard: bool) {
        release_host(*memory, history, discard);
        Ok(())
    }

    fn newHistory(_) -> New<HostHistory> {
        new(HostHistory::default())
    }

    fn copyBefore(_, history: &HostHistory, offset: usize, bytes: usize, write: bool) -> New<Event> {
        Ok(history.wait_briefly(offset, bytes, write)?.map(Box::new))
    }

    fn copyElsewhere(_, history: &HostHistory, device: &Device, offset: usize, bytes: usize, write: bool) -> New<Event> {
        Ok(history.copy_elsewhere(device, offset, bytes, write)?.map(Box::new))
    }

    fn isIdle(_, history: &HostHistory) -> bool {
        Ok(history.is_idle())
    }

    fn freeHistory(_, history: New<HostHistory>) {
        drop(history);
        Ok(())
    }

    fn hasSegment(jni, buffer: JObject<'_>, field_type: JString<'_>) -> bool {
        sessions::has_segment(jni, &buffer, &jni.read(&field_type)?)
    }

    fn holdSession(jni, buffer: JObject<'_>, acquire: bool) {
        sessions::hold(jni, &buffer, acquire)
    }

    fn free(_, memory: New<Memory>) {
        drop(memory);
        Ok(())
    }

    fn window(jni, address: *mut u8, bytes: jint) -> jobject {
        // SAFETY: Java keeps the memory mapped for as long as the buffer is reachable.
        Ok(unsafe { ((**jni.raw()).v1_4.NewDirectByteBuffer)(jni.raw(), address.cast(), bytes.into()) })
    }

    fn addressOf(jni, buffer: jobject) -> *mut u8 {
        // SAFETY: it takes any buffer.
        Ok(unsafe { ((**jni.raw()).v1_4.GetDirectBufferAddress)(jni.raw(), buffer) }.cast())
    }

    fn textLength(_, address: *const c_char) -> usize {
        // SAFETY: a driver has returned it as a C string.
        Ok(unsafe { CStr::from_ptr(address) }.count_bytes())
    }

    fn copyArray(jni, address: *mut u8, bytes: usize, from_array: bool, array: jarray, code: jint, offset: usize) {
        // SAFETY: Java has checked both ranges, and holds a use of the memory.
        unsafe {
            let array = JavaArray::new(jni, array, Element::of(code as usize), offset, bytes)?;
            Ok(copy_on_host(direction(from_array), &array, address)?)
        }
    }

    fn copyBetweenArrays(
        jni, from: jarray, from_code: jint, from_offset: usize, to: jarray, to_code: jint, to_offset: usize, bytes: usize,
    ) {
        // SAFETY: Java has checked both ranges, and passes two different arrays.
        unsafe {
            let source = JavaArray::new(jni, from, Element::of(from_code as usize), from_offset, bytes)?;
            Ok(source.copy_to(&JavaArray::new(jni, to, Element::of(to_code as usize), to_offset, bytes)?)?)
        }
    }

    fn copy(_, from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: Java has checked both ranges, and holds a use of each.
        unsafe { ptr::copy(from, to, bytes) };
        Ok(())
    }

    fn peek(_, address: *const u8, size: jint) -> jlong {
        let mut bytes = [0; 8];
        // SAFETY: as unchecked as in C, which the `n` accessors say.
        unsafe { address.copy_to(bytes.as_mut_ptr(), size as usize) };
        Ok(jlong::from_le_bytes(bytes))
    }

    fn poke(_, address: *mut u8, size: jint, bits: jlong) {
        // SAFETY: as above.
        unsafe { address.copy_from(bits.to_le_bytes().as_ptr(), size as usize) };
        Ok(())
    }
}
