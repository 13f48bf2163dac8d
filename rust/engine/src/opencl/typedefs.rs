//! Finds out what typedefs stand for. The driver reports only their names, so a probe kernel, compiled after the
//! source and then dropped, compares each with the built-in types.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use ferrule_drivers::opencl::*;

use super::context::Context;
use super::program::Built;
use crate::signature::{Number, Type};
use crate::source::Unit;
use crate::{Error, Result};

pub type Typedefs = BTreeMap<String, Type>;

const PROBE: &str = "ferrule_probe";

pub fn resolve(context: &Arc<Context>, unit: &Unit, names: BTreeSet<&str>) -> Result<Typedefs> {
    if names.is_empty() {
        return Ok(Typedefs::new());
    }
    let candidates = candidates();
    let text = format!("{}\n{}", unit.text, source(&names, &candidates));
    let probe = match Built::of_source(context, &unit.name, &text, &unit.options) {
        Err(Error::Compile { log, .. }) => {
            log::warn!("The compiler does not tell what {names:?} in {} are, so they go unchecked.\n{log}", unit.name);
            return Ok(Typedefs::new());
        }
        outcome => outcome?,
    };
    let type_of = |answer: usize| candidates.get(answer).and_then(|(name, _)| Type::built_in(name, 8));
    let types = run(&probe, names.len())?.into_iter().map(|answer| type_of(answer as usize).unwrap_or(Type::Other));
    Ok(names.into_iter().map(str::to_owned).zip(types).collect())
}

/// The built-in types, each with the preprocessor's condition for the device having it.
fn candidates() -> Vec<(String, &'static str)> {
    let mut candidates = vec![("void".to_owned(), "1")];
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

/// A kernel that writes, for each name, its index among the candidates or else -1. An enum counts as its integer.
fn source(names: &BTreeSet<&str>, candidates: &[(String, &str)]) -> String {
    let mut text = format!("#line 1 \"{PROBE}\"\n");
    for extension in ["cl_khr_fp16", "cl_khr_fp64"] {
        let _ = writeln!(text, "#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif");
    }
    let _ = writeln!(text, "kernel void {PROBE}(global int* ferrule_answers) {{");
    for (index, name) in names.iter().enumerate() {
        let _ = writeln!(text, "ferrule_answers[{index}] =");
        for (answer, (candidate, condition)) in candidates.iter().enumerate() {
            let _ = writeln!(
                text,
                "#if {condition}\n__builtin_types_compatible_p({name}, {candidate}) ? {answer} :\n#endif"
            );
        }
        text.push_str("-1;\n");
    }
    text + "}\n"
}

fn run(probe: &Built, count: usize) -> Result<Vec<i32>> {
    let (context, cl) = (&probe.context, probe.context.cl);
    let mut answers = vec![0i32; count];
    let bytes = size_of_val(&answers[..]);
    let (kernel, stream, mem) =
        (probe.kernel(PROBE)?, context.new_stream(false)?, context.new_mem(CL_MEM_WRITE_ONLY, bytes)?);
    let raw: cl_mem = mem.raw();
    // SAFETY: the kernel's one work item writes `count` ints, and the read blocks.
    unsafe {
        cl.clSetKernelArg(kernel.raw(), 0, size_of::<cl_mem>(), (&raw const raw).cast())?;
        cl.clEnqueueNDRangeKernel(stream.raw(), kernel.raw(), 1, null(), &1, &1, 0, null(), null_mut())?;
        cl.clEnqueueReadBuffer(
            stream.raw(),
            raw,
            CL_TRUE,
            0,
            bytes,
            answers.as_mut_ptr().cast(),
            0,
            null(),
            null_mut(),
        )?;
    }
    Ok(answers)
}
