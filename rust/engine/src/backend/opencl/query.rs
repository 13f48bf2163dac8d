//! The `clGet...Info` functions, which all answer in one way.

use std::ffi::c_void;
use std::ptr;

use ferrule_drivers::Result;

/// Makes a `Query` of an info function and its leading arguments, which must stay live while it is used.
macro_rules! query {
    ($cl:ident.$function:ident($($argument:ident),*)) => {
        // SAFETY: `Query` passes memory of the size that it states.
        (move |name: u32, size: usize, value: *mut std::ffi::c_void, needed: *mut usize| unsafe {
            $cl.$function($($argument,)* name, size, value, needed)
        })
    };
}
pub(super) use query;

pub trait Query: Fn(u32, usize, *mut c_void, *mut usize) -> Result<()> {
    fn bytes(&self, name: u32) -> Result<Vec<u8>> {
        let mut size = 0;
        self(name, 0, ptr::null_mut(), &mut size)?;
        let mut bytes = vec![0u8; size];
        if size > 0 {
            self(name, size, bytes.as_mut_ptr().cast(), ptr::null_mut())?;
        }
        Ok(bytes)
    }

    fn text(&self, name: u32) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(name)?).trim_end_matches('\0').trim().to_owned())
    }

    /// An unsigned number of any width.
    fn number(&self, name: u32) -> Result<usize> {
        Ok(little_endian(&self.bytes(name)?))
    }

    /// The first three of an array of `size_t`.
    fn sides(&self, name: u32) -> Result<[usize; 3]> {
        let bytes = self.bytes(name)?;
        let mut sides = bytes.chunks(size_of::<usize>()).map(little_endian);
        Ok(std::array::from_fn(|_| sides.next().unwrap_or(1)))
    }
}

impl<F: Fn(u32, usize, *mut c_void, *mut usize) -> Result<()>> Query for F {}

fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, byte| value << 8 | usize::from(*byte))
}
