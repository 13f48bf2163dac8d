use std::mem::ManuallyDrop;
use std::slice;
use std::sync::Arc;

use ferrule_engine::{
    Argument, Array, Device, Element, Error, File, Grid, Includes, Kernel, Layout, Member, Parameter, Passing,
    Prepared, Program, Queue, Sequence, Source,
};
use jni::objects::{JByteArray, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jbyteArray, jint, jobjectArray, jstring};
use jni::{Env, jni_sig, jni_str};

use super::{New, new};
use crate::entry::Jni;
use crate::strings::JStrings;

natives! { NativeProgram:
    fn checkWhole(_, address: *const u8, bytes: usize) {
        // SAFETY: Java has just copied `bytes` bytes there.
        Ok(ferrule_engine::check_whole(unsafe { std::slice::from_raw_parts(address, bytes) }).map(drop)?)
    }

    fn source(
        jni, name: JString<'_>, text: JByteArray<'_>,
        defines: JStrings<'_>, declarations: JString<'_>, options: JStrings<'_>, instances: JStrings<'_>,
    ) -> New<Source> {
        new(Source {
            file: File { name: jni.read(&name)?, bytes: jni.with(|env| Ok(env.convert_byte_array(&text)?))? },
            defines: jni.read_pairs(&defines)?,
            declarations: jni.read(&declarations)?,
            options: jni.read_all(&options)?,
            instances: jni.read_all(&instances)?,
        })
    }

    fn compile(jni, device: &Device, source: Box<Source>, includes: JObject<'_>) -> New<Arc<Program>> {
        new(Program::compile(device, *source, &mut JavaIncludes { jni, includes: &includes })?)
    }

    fn precompile(jni, source: Box<Source>, includes: JObject<'_>, architectures: JStrings<'_>, java: JStrings<'_>) -> jbyteArray {
        let (architectures, java) = (jni.read_all(&architectures)?, jni.read_all(&java)?);
        jni.bytes(&ferrule_engine::precompile(&source, &mut JavaIncludes { jni, includes: &includes }, &architectures, java)?)
    }

    fn binary(jni, program: &Arc<Program>, java: JStrings<'_>) -> jbyteArray {
        jni.bytes(&program.binary(jni.read_all(&java)?)?)
    }

    fn javaKernels(jni, program: &Arc<Program>) -> jobjectArray {
        jni.strings(program.java())
    }

    fn load(jni, device: &Device, binary: JByteArray<'_>) -> New<Arc<Program>> {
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

    fn variable(jni, program: &Arc<Program>, name: JString<'_>) -> New<Array> {
        new(program.variable(&jni.read(&name)?)?)
    }

    fn checkVariable(jni, program: &Arc<Program>, name: JString<'_>, paths: JStrings<'_>, numbers: JLongArray<'_>) {
        Ok(program.check_variable(&jni.read(&name)?, &read_layout(jni, &paths, &numbers)?)?)
    }

    /// The handle is the kernel's own address, which saves each launch a step.
    fn kernel(jni, program: &Arc<Program>, name: JString<'_>, title: JString<'_>) -> *const Kernel {
        Ok(Arc::into_raw(Arc::new(Kernel::new(program, &jni.read(&name)?, &jni.read(&title)?)?)))
    }

    fn parameters(jni, kernel: &Kernel) -> jobjectArray {
        let describe = |it: &Parameter| {
            let flags = [it.is_const, it.is_restrict, it.is_volatile].map(|flag| flag.to_string());
            let access = it.access().map(|access| (access as u8).to_string());
            let first = [it.name.clone(), Some(it.spelling.clone()), Some((it.space as u8).to_string()), access];
            first.map(Option::unwrap_or_default).into_iter().chain(flags)
        };
        jni.strings(&kernel.parameters().iter().flat_map(describe).collect::<Vec<_>>())
    }

    fn attributes(jni, kernel: &Kernel) -> jobjectArray {
        let it = kernel.attributes();
        let groups = [it.required_group, it.group_hint].map(|sides| sides.map(|[x, y, z]| format!("{x} {y} {z}")));
        let numbers = [it.most_threads, it.least_groups, it.registers, Some(it.local_memory)];
        let all = groups.into_iter().chain([it.vector_hint.clone()]).chain(numbers.map(|it| Some(it?.to_string())));
        jni.strings(&all.map(Option::unwrap_or_default).collect::<Vec<_>>())
    }

    fn foreseeRecords(jni, kernel: &Kernel, parameters: JLongArray<'_>, paths: JStrings<'_>) {
        let parameters = jni.read_longs(&parameters).into_iter().map(|index| index as usize);
        Ok(kernel.foresee_records(&parameters.zip(jni.read_all(&paths)?).collect::<Vec<_>>())?)
    }

    fn checkRecord(
        jni, kernel: &Kernel, parameter: jint, argument: jint, passing: jint, paths: JStrings<'_>, numbers: JLongArray<'_>,
    ) {
        let passing = Passing::ALL[passing as usize];
        Ok(kernel.check_record(parameter as usize, argument as usize, passing, &read_layout(jni, &paths, &numbers)?)?)
    }

    fn innerSlot(jni, kernel: &Kernel, parameter: jint, path: JString<'_>) -> jint {
        Ok(kernel.inner_slot(parameter as usize, &jni.read(&path)?)?.map_or(-1, |number| number as jint))
    }

    fn checkTypes(jni, kernel: &Kernel, words: *const Grid, count: jint, other: JString<'_>) {
        // SAFETY: Java has written `count` arguments, and no other thread has the words.
        let arguments = unsafe { slice::from_raw_parts(words.add(1).cast(), count as usize) };
        Ok(kernel.check_types(arguments, &read_nullable(jni, &other)?)?)
    }

    fn maxGroupSize(_, kernel: &Kernel) -> jint {
        Ok(kernel.max_group_size() as jint)
    }

    fn launch(jni, kernel: &Kernel, queue: Option<&Queue>, words: *const Grid, count: jint, other: JString<'_>) {
        // SAFETY: Java has written the grid and `count` arguments, and no other thread has the words.
        let (grid, arguments) = unsafe { read_launch(words, count) };
        Ok(kernel.launch(queue, grid, arguments, &read_nullable(jni, &other)?)?)
    }

    fn prepare(jni, kernel: *const Kernel, words: *const Grid, count: jint, other: JString<'_>) -> New<Arc<Prepared>> {
        // SAFETY: as above, and Java holds a use of the kernel.
        let (kernel, (grid, arguments)) = unsafe { (ManuallyDrop::new(Arc::from_raw(kernel)), read_launch(words, count)) };
        new(Arc::new(Prepared::new(Arc::clone(&kernel), grid, arguments, &read_nullable(jni, &other)?)?))
    }

    fn beginSequence(_, queue: &Queue) -> New<Sequence> {
        new(Sequence::new(queue))
    }

    fn addToSequence(_, sequence: &mut Sequence, kernel: *const Kernel, words: *const Grid, count: jint) {
        // SAFETY: as for `prepare`.
        let (kernel, (grid, arguments)) = unsafe { (ManuallyDrop::new(Arc::from_raw(kernel)), read_launch(words, count)) };
        Ok(sequence.add(Arc::clone(&kernel), grid, arguments)?)
    }

    fn runSequence(jni, sequence: &mut Sequence, name: JString<'_>) {
        Ok(sequence.run(&read_nullable(jni, &name)?)?)
    }

    fn freeSequence(_, sequence: New<Sequence>) {
        drop(sequence);
        Ok(())
    }

    fn freeKernel(_, kernel: *const Kernel) {
        // SAFETY: it undoes `kernel`, once.
        drop(unsafe { Arc::from_raw(kernel) });
        Ok(())
    }
}

/// # Safety
/// The grid and `count` arguments stay there for `'a`.
#[inline]
unsafe fn read_launch<'a>(words: *const Grid, count: jint) -> (&'a Grid, &'a [Argument]) {
    // SAFETY: by the contract above.
    unsafe { (&*words, slice::from_raw_parts(words.add(1).cast(), count as usize)) }
}

#[inline]
fn read_nullable(jni: Jni, text: &JString<'_>) -> crate::exceptions::Result<String> {
    if text.is_null() { Ok(String::new()) } else { jni.read(text) }
}

/// Reads the two arrays of `org.ferrule.internal.layout.Description`.
fn read_layout(jni: Jni, paths: &JStrings<'_>, numbers: &JLongArray<'_>) -> crate::exceptions::Result<Layout> {
    let (mut paths, numbers) = (jni.read_all(paths)?, jni.read_longs(numbers));
    let name = std::mem::take(&mut paths[0]);
    let member = |(path, it): (String, &[i64])| {
        let leaf = (it[3] > 0).then(|| (Element::of(it[2] as usize), it[3] as usize));
        Member { path, offset: it[0] as usize, size: it[1] as usize, leaf, is_pointer: it[3] < 0 }
    };
    Ok(Layout {
        name,
        align: numbers[0] as usize,
        is_declared: numbers[1] != 0,
        members: paths.into_iter().zip(numbers[2..].chunks(4)).map(member).collect(),
    })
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
            let signature = jni_sig!("(Ljava/lang/String;Ljava/lang/String;)[[B");
            let found =
                env.call_method(self.includes, jni_str!("find"), signature, &[(&from).into(), (&name).into()])?;
            let found = env.cast_local::<JObjectArray<'_, JByteArray<'_>>>(found.l()?)?;
            if found.is_null() {
                return Ok(None);
            }
            let (name, bytes) = (found.get_element(env, 0)?, found.get_element(env, 1)?);
            let name = String::from_utf8_lossy(&env.convert_byte_array(name)?).into_owned();
            Ok(Some(File { name, bytes: env.convert_byte_array(bytes)? }))
        };
        // What Java threw stays pending, and is what the caller sees.
        self.jni.with(|env| env.with_local_frame(8, ask)).map_err(|error| Error::Host(error.to_string()))
    }
}
