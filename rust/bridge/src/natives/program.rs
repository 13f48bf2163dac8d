use std::slice;
use std::sync::Arc;

use ferrule_engine::{Device, Error, Extent, File, Grid, Includes, Kernel, Program, Queue, Source};
use jni::objects::{JByteArray, JObject, JString};
use jni::sys::{jint, jobjectArray, jstring};
use jni::{Env, jni_sig, jni_str};

use super::{New, new};
use crate::entry::Jni;
use crate::strings::JStrings;

/// The words of `org.ferrule.internal.Launch` that come before its arguments.
#[repr(C)]
struct GridWords {
    extent: usize,
    dimensions: usize,
    sides: [usize; 3],
    group: [usize; 3],
}

natives! { NativeProgram:
    fn checkWhole(_, address: *const u8, bytes: usize) {
        // SAFETY: Java has just copied so many bytes there.
        Ok(ferrule_engine::check_whole(unsafe { std::slice::from_raw_parts(address, bytes) }).map(drop)?)
    }

    fn compile(
        jni, device: &Arc<Device>, name: JString<'_>, text: JString<'_>,
        defines: JStrings<'_>, options: JStrings<'_>, instances: JStrings<'_>, includes: JObject<'_>,
    ) -> New<Arc<Program>> {
        let source = Source {
            file: File { name: jni.read(&name)?, text: jni.read(&text)? },
            defines: jni.read_pairs(&defines)?,
            options: jni.read_all(&options)?,
            instances: jni.read_all(&instances)?,
        };
        new(Program::compile(device, source, &mut JavaIncludes { jni, includes: &includes })?)
    }

    fn load(jni, device: &Arc<Device>, binary: JByteArray<'_>) -> New<Arc<Program>> {
        new(Program::load(device, &jni.with(|env| Ok(env.convert_byte_array(&binary)?))?)?)
    }

    fn log(jni, program: &Arc<Program>) -> jstring {
        jni.string(program.log())
    }

    fn kernelNames(jni, program: &Arc<Program>) -> jobjectArray {
        jni.strings(&program.kernel_names())
    }

    fn free(_, program: New<Arc<Program>>) {
        drop(program);
        Ok(())
    }

    fn kernel(jni, program: &Arc<Program>, name: JString<'_>) -> New<Kernel> {
        new(program.kernel(&jni.read(&name)?)?)
    }

    fn parameters(jni, kernel: &Kernel) -> jobjectArray {
        let pairs = kernel.parameters().iter().flat_map(|it| [it.name.as_deref().unwrap_or_default(), &it.spelling]);
        jni.strings(&pairs.collect::<Vec<_>>())
    }

    fn maxGroupSize(_, kernel: &Kernel) -> jint {
        Ok(kernel.max_group_size() as jint)
    }

    fn launch(jni, kernel: &Kernel, queue: Option<&Queue>, words: *const GridWords, count: jint, other: JString<'_>) {
        // SAFETY: Java has written the grid and so many arguments, and no other thread has the words.
        let (grid, arguments) = unsafe { (&*words, slice::from_raw_parts(words.add(1).cast(), count as usize)) };
        let extent = [Extent::Covering, Extent::Exactly, Extent::Groups][grid.extent];
        let group = (grid.group[0] != 0).then_some(grid.group);
        let grid = Grid { extent, dimensions: grid.dimensions, sides: grid.sides, group };
        let other = if other.is_null() { String::new() } else { jni.read(&other)? };
        Ok(kernel.launch(queue, &grid, arguments, &other)?)
    }

    fn freeKernel(_, kernel: New<Kernel>) {
        drop(kernel);
        Ok(())
    }
}

/// Asks a `NativeProgram.Includes`, since only Java can read a resource.
struct JavaIncludes<'a> {
    jni: Jni,
    includes: &'a JObject<'a>,
}

impl Includes for JavaIncludes<'_> {
    fn find(&mut self, from: &str, name: &str) -> ferrule_engine::Result<Option<File>> {
        let ask = |env: &mut Env<'_>| {
            let (from, name) = (env.new_string(from)?, env.new_string(name)?);
            let signature = jni_sig!("(Ljava/lang/String;Ljava/lang/String;)[Ljava/lang/String;");
            let found =
                env.call_method(self.includes, jni_str!("find"), signature, &[(&from).into(), (&name).into()])?;
            let found = env.cast_local::<JStrings<'_>>(found.l()?)?;
            self.jni.read_pairs::<Vec<_>>(&found)
        };
        // What Java threw stays pending, and is what the caller sees.
        let found =
            self.jni.with(|env| env.with_local_frame(8, ask)).map_err(|error| Error::Host(error.to_string()))?;
        Ok(found.into_iter().next().map(|(name, text)| File { name, text }))
    }
}
