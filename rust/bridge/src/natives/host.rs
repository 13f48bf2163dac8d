use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::Arc;

use ferrule_engine::{Device, Element, HostMemory, allocate_host, copy_on_host};
use jni::sys::{jarray, jint, jlong, jobject};

use super::{New, direction, new};
use crate::java_array::JavaArray;

type Memory = Arc<dyn HostMemory>;

natives! { NativeHost:
    fn allocate(_, bytes: usize) -> New<Memory> {
        new(allocate_host(bytes)?.into())
    }

    fn allocatePinned(_, device: &Arc<Device>, bytes: usize) -> New<Memory> {
        new(device.allocate_pinned(bytes)?.into())
    }

    fn share(_, memory: &Memory) -> New<Memory> {
        new(Arc::clone(memory))
    }

    fn address(_, memory: &Memory) -> *mut u8 {
        Ok(memory.address())
    }

    fn discard(_, memory: &Memory) {
        memory.discard();
        Ok(())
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
