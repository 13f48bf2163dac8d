//! A range of a Java array of primitives, as the host's side of a transfer.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{ptr, slice};

use ferrule_engine::{Direction, Element, Error, HostBytes, Result, Stores, copy_in_pieces};
use jni::sys::{JNI_ABORT, jarray, jsize};

use crate::entry::Jni;
use crate::shared_ref::SharedRef;
use crate::threads;

/// Whether `GetPrimitiveArrayCritical` hands out the array itself.
static CRITICAL_IS_DIRECT: AtomicBool = AtomicBool::new(false);

/// Up to this size the JVM's own copy is as fast, and does not hold up the collector.
const SMALL: usize = 16 << 10;

/// Under `-Xcheck:jni` a critical section copies the whole array, in and out, without saying so. Pieces would then
/// take quadratic time and overwrite each other. Two sections at once give that away, by having two addresses.
///
/// # Safety
/// `array` is an array of primitives that is not empty.
pub unsafe fn test_critical_sections(jni: Jni, array: jarray) {
    // SAFETY: the sections nest, and nothing else is called inside them.
    unsafe {
        let addresses = [(); 2].map(|()| raw!(jni, GetPrimitiveArrayCritical(array, ptr::null_mut())));
        CRITICAL_IS_DIRECT.store(addresses[0] == addresses[1], Ordering::Relaxed);
        for address in addresses.into_iter().rev().filter(|address| !address.is_null()) {
            raw!(jni, ReleasePrimitiveArrayCritical(array, address, JNI_ABORT));
        }
    }
}

pub struct JavaArray {
    array: SharedRef,
    element: Element,
    offset: usize,
    size: usize,
}

impl JavaArray {
    /// # Safety
    /// `array` has this element type, and `offset` and `size` are whole elements that lie within it.
    pub unsafe fn new(jni: Jni, array: jarray, element: Element, offset: usize, size: usize) -> Result<Self> {
        // SAFETY: `array` is a live reference.
        let array = unsafe { SharedRef::new(jni, array) }.ok_or_else(no_access)?;
        Ok(Self { array, element, offset, size })
    }

    /// Copies the bytes to a range of the same size in another array, whatever its type. Neither may hold booleans.
    pub fn copy_to(&self, target: &Self) -> Result<()> {
        assert!(self.size == target.size && ![self.element, target.element].contains(&Element::Boolean));
        copy_in_pieces(self.size, |piece, stores| {
            let attachment = threads::attach()?;
            let (jni, from, to) = (attachment.jni, self.offset + piece.start, target.offset + piece.start);
            // SAFETY: the piece lies within both ranges. The critical sections nest, and nothing is called inside them.
            unsafe {
                if !CRITICAL_IS_DIRECT.load(Ordering::Relaxed) {
                    let mut between = vec![0u64; piece.len().div_ceil(size_of::<u64>())];
                    self.copy_region(jni, Direction::Upload, from, between.as_mut_ptr().cast(), piece.len());
                    target.copy_region(jni, Direction::Download, to, between.as_mut_ptr().cast(), piece.len());
                    return Ok(());
                }
                self.with_elements(jni, |source| {
                    target.with_elements(jni, |destination| {
                        stores.copy_with(Direction::Upload, source.add(from), destination.add(to), piece.len());
                    })
                })?
            }
        })
    }

    /// The collector waits while an array is held, so `work` is one piece of a copy, and calls no driver and no JVM.
    unsafe fn with_elements<T>(&self, jni: Jni, work: impl FnOnce(*mut u8) -> T) -> Result<T> {
        // SAFETY: the reference is live, and the array is released before the thread does anything else.
        unsafe {
            let base: *mut c_void = raw!(jni, GetPrimitiveArrayCritical(self.array.get(), ptr::null_mut()));
            if base.is_null() {
                return Err(no_access());
            }
            let result = work(base.cast());
            raw!(jni, ReleasePrimitiveArrayCritical(self.array.get(), base, 0));
            Ok(result)
        }
    }

    /// Has the JVM do the copy.
    unsafe fn copy_region(&self, jni: Jni, direction: Direction, at: usize, other: *mut u8, bytes: usize) {
        let (start, count) = ((at / self.element.size()) as jsize, (bytes / self.element.size()) as jsize);
        macro_rules! by_element {
            ($($element:ident $get:ident $set:ident,)*) => {
                match (self.element, direction) {$(
                    (Element::$element, Direction::Upload) => raw!(jni, $get(self.array.get(), start, count, other.cast())),
                    (Element::$element, Direction::Download) => raw!(jni, $set(self.array.get(), start, count, other.cast())),
                )*}
            };
        }
        // SAFETY: the range lies within the array, and `other` is valid for it. The check only satisfies -Xcheck:jni.
        unsafe {
            by_element! {
                Boolean GetBooleanArrayRegion SetBooleanArrayRegion,
                Byte GetByteArrayRegion SetByteArrayRegion,
                Short GetShortArrayRegion SetShortArrayRegion,
                Char GetCharArrayRegion SetCharArrayRegion,
                Int GetIntArrayRegion SetIntArrayRegion,
                Long GetLongArrayRegion SetLongArrayRegion,
                Float GetFloatArrayRegion SetFloatArrayRegion,
                Double GetDoubleArrayRegion SetDoubleArrayRegion,
            }
            raw!(jni, ExceptionCheck());
        }
    }
}

impl HostBytes for JavaArray {
    fn size(&self) -> usize {
        self.size
    }

    unsafe fn copy(
        &self,
        direction: Direction,
        offset: usize,
        other: *mut u8,
        bytes: usize,
        stores: Stores,
    ) -> Result<()> {
        let attachment = threads::attach()?;
        let (jni, at) = (attachment.jni, self.offset + offset);
        // SAFETY: by the contracts of `new` and of this function.
        unsafe {
            if self.element == Element::Boolean && direction == Direction::Download {
                // The JVM counts on a boolean being 0 or 1, and a kernel may have written any byte.
                let mut truths: Vec<u8> =
                    slice::from_raw_parts(other, bytes).iter().map(|byte| (*byte).min(1)).collect();
                self.copy_region(jni, direction, at, truths.as_mut_ptr(), bytes);
            } else if bytes <= SMALL || !CRITICAL_IS_DIRECT.load(Ordering::Relaxed) {
                self.copy_region(jni, direction, at, other, bytes);
            } else {
                self.with_elements(jni, |base| stores.copy_with(direction, base.add(at), other, bytes))?;
            }
        }
        Ok(())
    }
}

fn no_access() -> Error {
    Error::Host("The JVM has no memory left to give access to an array.".to_owned())
}
