//! Strings and small arrays, in and out of Java.

use jni::Env;
use jni::objects::{JLongArray, JObjectArray, JString};
use jni::sys::{jbyteArray, jlongArray, jobjectArray, jstring};

use crate::entry::Jni;
use crate::exceptions::Result;

pub type JStrings<'local> = JObjectArray<'local, JString<'local>>;

impl Jni {
    #[inline(never)]
    pub fn read(self, string: &JString<'_>) -> Result<String> {
        self.with(|env| Ok(string.try_to_string(env)?))
    }

    pub fn read_all(self, strings: &JStrings<'_>) -> Result<Vec<String>> {
        self.with(|env| {
            let length = strings.len(env)?;
            let read = |env: &mut Env<'_>, index| Ok(strings.get_element(env, index)?.try_to_string(env)?);
            (0..length).map(|index| env.with_local_frame(2, |env| read(env, index))).collect()
        })
    }

    /// Each call of a library's object comes here, so it does without the checks of `Env`.
    pub fn read_longs(self, array: &JLongArray<'_>) -> Vec<i64> {
        assert!(!array.is_null());
        // SAFETY: the array is live, and the range is all of it. The check only satisfies -Xcheck:jni.
        unsafe {
            let length = raw!(self, GetArrayLength(array.as_raw()));
            let mut longs = Vec::with_capacity(length as usize);
            raw!(self, GetLongArrayRegion(array.as_raw(), 0, length, longs.as_mut_ptr()));
            raw!(self, ExceptionCheck());
            longs.set_len(length as usize);
            longs
        }
    }

    /// Reads names and values that alternate.
    pub fn read_pairs<C: FromIterator<(String, String)>>(self, strings: &JStrings<'_>) -> Result<C> {
        let mut strings = self.read_all(strings)?.into_iter();
        Ok(std::iter::from_fn(|| strings.next().zip(strings.next())).collect())
    }

    pub fn longs(self, values: &[i64]) -> Result<jlongArray> {
        self.with(|env| {
            let array = JLongArray::new(env, values.len())?;
            array.set_region(env, 0, values)?;
            Ok(array.into_raw())
        })
    }

    pub fn bytes(self, bytes: &[u8]) -> Result<jbyteArray> {
        self.with(|env| Ok(env.byte_array_from_slice(bytes)?.into_raw()))
    }

    pub fn string(self, text: &str) -> Result<jstring> {
        self.with(|env| Ok(env.new_string(text)?.into_raw()))
    }

    pub fn strings(self, texts: &[impl AsRef<str>]) -> Result<jobjectArray> {
        self.with(|env| {
            let array = JStrings::new(env, texts.len(), JString::null())?;
            for (index, text) in texts.iter().enumerate() {
                let string = env.new_string(text)?;
                array.set_element(env, index, &string)?;
                env.delete_local_ref(string);
            }
            Ok(array.into_raw())
        })
    }
}
