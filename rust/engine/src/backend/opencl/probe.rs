//! Asks the compiler about types. The driver reports only their names, so a probe kernel, compiled after the source and
//! then dropped, writes their sizes and offsets, and which built-in type each is.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::built::Built;
use super::context::Context;
use crate::model::{Element, Error, Fact, MemberName, Number, Result, Type};
use crate::source::Unit;

pub type Typedefs = BTreeMap<String, Type>;

const PROBE: &str = "ferrule_probe";

pub fn typedefs(context: &Arc<Context>, unit: &Unit, names: BTreeSet<&str>) -> Result<Typedefs> {
    if names.is_empty() {
        return Ok(Typedefs::new());
    }
    let questions: Vec<_> = names.iter().map(|name| format!("FERRULE_WHICH({name})")).collect();
    let Some(answers) = ask(context, unit, &questions)? else {
        log::warn!("The compiler does not tell what {names:?} in {} are, so they go unchecked.", unit.name);
        return Ok(Typedefs::new());
    };
    Ok(names.into_iter().map(str::to_owned).zip(answers.into_iter().map(|answer| built_in(answer).0)).collect())
}

/// Returns `None` if one of the members does not exist.
pub fn members(context: &Arc<Context>, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
    let about = |MemberName { ty, path }: &MemberName| {
        let (offset, of) = match path.as_str() {
            "" => ("0".to_owned(), ty.to_owned()),
            _ => (format!("__builtin_offsetof({ty}, {path})"), format!("__typeof__((({ty}*) 0)->{path})")),
        };
        [offset, format!("sizeof({of})"), format!("__alignof__({of})"), format!("FERRULE_WHICH({of})")]
    };
    let fact = |answers: &[i64]| {
        let (ty, spelling) = built_in(answers[3]);
        Fact { offset: answers[0] as usize, size: answers[1] as usize, align: answers[2] as usize, ty, spelling }
    };
    let answers = ask(context, unit, &members.iter().flat_map(about).collect::<Vec<_>>())?;
    Ok(answers.map(|answers| answers.chunks(4).map(fact).collect()))
}

/// C cannot list a type's fields. So the type is initialised from `count` values of the primitive, whose bytes then show
/// whether each has stayed what it was.
pub fn is_made_of(context: &Arc<Context>, unit: &Unit, ty: &str, element: Element, count: usize) -> Result<bool> {
    let (primitive, value) = match element {
        Element::Boolean | Element::Byte => ("char", "1"),
        Element::Short | Element::Char => ("short", "0x0102"),
        Element::Int => ("int", "0x01020304"),
        Element::Long => ("long", "0x0102030405060708L"),
        Element::Float => ("float", "1.5f"),
        Element::Double => ("double", "1.5"),
    };
    let values = format!("{value}, ").repeat(count);
    // The type has exactly `count` fields if that many values make one element of an array, and one more starts a second.
    let elements = |values: &str| format!("sizeof((__typeof__({ty})[]) {{{values}}}) / sizeof({ty})");
    let has_count = format!("{} == 1 && {} == 2", elements(&values), elements(&format!("{values}{value}")));
    // Mesa 22.3 crashes on constants that begin with several chars, so none is made. As many fields as bytes are all bytes.
    if element.size() == 1 {
        return Ok(ask(context, unit, &[has_count])? == Some(vec![1]));
    }
    // A union of the two arrays will not do: NVIDIA's compiler refuses `__typeof__` for a field.
    let function = format!(
        "static int ferrule_is_made_of(void) {{
            if ({has_count}) {{
                __typeof__({ty}) ferrule_whole[] = {{{values}}};
                {primitive} ferrule_parts[] = {{{values}}};
                int ferrule_same = sizeof(ferrule_whole) == sizeof(ferrule_parts);
                for (size_t ferrule_at = 0; ferrule_same && ferrule_at < sizeof(ferrule_parts); ferrule_at++)
                    ferrule_same = ((char*) ferrule_whole)[ferrule_at] == ((char*) ferrule_parts)[ferrule_at];
                return ferrule_same;
            }}
            return 0;
        }}\n"
    );
    Ok(ask(context, &unit.between("", &function), &["ferrule_is_made_of()".to_owned()])? == Some(vec![1]))
}

/// Mesa lays a packed struct out correctly, but reads the fields of one that is passed by value from aligned addresses.
pub fn reads_packed_arguments(context: &Arc<Context>) -> Result<bool> {
    let text = format!(
        "struct __attribute__((packed)) Packed {{ char a; int b; short c; }};
         kernel void {PROBE}(global long* answers, struct Packed value) {{ answers[0] = value.b; answers[1] = value.c; }}"
    );
    match run(&Built::of_source(context, &Unit::of_text(PROBE, &text))?, 2, &[1, 2, 3, 4, 5, 6, 7]) {
        Err(Error::Driver(error)) if error.code() == Some(CL_INVALID_ARG_SIZE) => Ok(false),
        answers => Ok(answers? == [0x0504_0302, 0x0706]),
    }
}

/// The built-in types, each with the preprocessor's condition for the device having it.
fn candidates() -> Vec<(String, &'static str)> {
    let mut candidates = vec![("void".to_owned(), "1"), ("bool".to_owned(), "1")];
    for base in ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"] {
        for lanes in ["", "2", "3", "4", "8", "16"] {
            let condition = match Type::built_in(base, 8) {
                Some(Type::Number(Number::Float(2))) if !lanes.is_empty() => "defined(cl_khr_fp16)",
                Some(Type::Number(Number::Float(8))) => "defined(cl_khr_fp64)",
                _ => "1",
            };
            candidates.push((format!("{base}{lanes}"), condition));
        }
    }
    candidates
}

/// Reads an answer of `FERRULE_WHICH`.
fn built_in(answer: i64) -> (Type, String) {
    let name = candidates().into_iter().nth(answer as usize).map(|(name, _)| name);
    let known = name.and_then(|name| Some((Type::built_in(&name, 8)?, name)));
    known.unwrap_or_else(|| (Type::Other, "a struct, an array or a pointer".to_owned()))
}

/// Evaluates integer expressions, or returns `None` if they do not compile. In them, `FERRULE_WHICH(type)` is the index
/// among the candidates, or else -1. An enum counts as its integer.
fn ask(context: &Arc<Context>, unit: &Unit, questions: &[String]) -> Result<Option<Vec<i64>>> {
    let mut text = format!("#line 1 \"{PROBE}\"\n");
    for extension in ["cl_khr_fp16", "cl_khr_fp64"] {
        let _ = writeln!(text, "#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif");
    }
    let mut which = String::new();
    for (index, (name, condition)) in candidates().iter().enumerate() {
        let is = format!("#define FERRULE_IS_{index}(ferrule_t)");
        let same = |name| format!("__builtin_types_compatible_p(ferrule_t, {name})");
        // OpenCL's char is signed, but is still another type than signed char.
        let test = if name == "char" { format!("{} || {}", same("char"), same("signed char")) } else { same(name) };
        let _ = writeln!(text, "#if {condition}\n{is} ({test})\n#else\n{is} 0\n#endif");
        let _ = write!(which, "FERRULE_IS_{index}(ferrule_t) ? {index} : ");
    }
    let _ = writeln!(text, "#define FERRULE_WHICH(ferrule_t) ({which}-1)");
    let _ = writeln!(text, "kernel void {PROBE}(global long* ferrule_answers) {{");
    for (index, question) in questions.iter().enumerate() {
        let _ = writeln!(text, "ferrule_answers[{index}] = {question};");
    }
    match Built::of_source(context, &unit.between("", &(text + "}\n"))) {
        Err(Error::Compile { log, .. }) => {
            log::debug!("A question about {} does not compile:\n{log}", unit.name);
            Ok(None)
        }
        probe => run(&probe?, questions.len(), &[]).map(Some),
    }
}

/// Launches a probe, and returns the `count` answers that it writes. `value` is its second argument, unless it is empty.
fn run(probe: &Built, count: usize, value: &[u8]) -> Result<Vec<i64>> {
    let (context, cl) = (&probe.context, probe.context.cl);
    let mut answers = vec![0i64; count];
    let (bytes, to) = (size_of_val(&answers[..]), answers.as_mut_ptr().cast());
    let (kernel, stream, mem) =
        (probe.kernel(PROBE)?, context.new_stream(false)?, context.new_mem(CL_MEM_WRITE_ONLY, bytes)?);
    let raw: cl_mem = mem.raw();
    // SAFETY: the kernel's one work item writes `count` longs, and the read blocks.
    unsafe {
        cl.clSetKernelArg(kernel.raw(), 0, size_of::<cl_mem>(), (&raw const raw).cast())?;
        if !value.is_empty() {
            cl.clSetKernelArg(kernel.raw(), 1, value.len(), value.as_ptr().cast())?;
        }
        cl.clEnqueueNDRangeKernel(stream.raw(), kernel.raw(), 1, null(), &1, &1, 0, null(), null_mut())?;
        cl.clEnqueueReadBuffer(stream.raw(), raw, CL_TRUE, 0, bytes, to, 0, null(), null_mut())?;
    }
    Ok(answers)
}
