//! Asks NVRTC about types, by appending empty template kernels to a source. PTX cannot tell a pointer from a `long`, but the
//! symbol of a template spells the types and numbers that it is instantiated on.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::nvrtc::Run;
use super::signature::{self, Entry};
use crate::model::{Element, Error, Fact, MemberName, Result};
use crate::source::{Unit, guess};

const PROBE: &str = include_str!("probe.cuh");
const HANDLES: &str = include_str!("handles.cuh");

/// The type of a variable, or of its elements.
pub fn element_of(variable: &str) -> String {
    format!("ferrule_probe::ferrule_element<decltype(::{variable})>::ferrule_type")
}

/// Compiles a unit together with questions about the kernels that its text seems to have. NVRTC runs one compile at a time, and
/// even an empty one takes tens of milliseconds, so this halves the time for a small source.
///
/// It returns the answer for each name, or `None` if a guess was wrong or the source itself does not compile.
pub fn compile_and_foresee(unit: &Unit, options: &[String]) -> Option<(Run, HashMap<String, String>)> {
    let text = unit.all_text();
    let names: BTreeSet<_> = guess::kernels(&text).into_iter().collect();
    if names.is_empty() {
        return None;
    }
    let questions: Vec<_> = names.iter().map(|name| signature_of(&format!("::{name}"))).collect();
    let run = Run::compile(&unit.between("", PROBE), options, &[&unit.instances[..], &questions].concat()).ok()?;
    let answers = questions.iter().map(|question| run.symbol(question).ok()).collect::<Option<Vec<_>>>()?;
    Some((run, names.into_iter().map(str::to_owned).zip(answers).collect()))
}

/// Replaces what the PTX told of these kernels' parameters by their real types.
pub fn signatures(
    unit: &Unit,
    options: &[String],
    foreseen: &HashMap<String, String>,
    entries: &mut [Entry],
) -> Result<()> {
    let mut others = Vec::new();
    for entry in entries {
        match foreseen.get(&entry.name) {
            Some(answer) => entry.learn(answer),
            None => others.push(entry),
        }
    }
    ask_signatures(unit, options, &mut others)
}

fn ask_signatures(unit: &Unit, options: &[String], entries: &mut [&mut Entry]) -> Result<()> {
    if entries.iter().all(|entry| entry.parameters.is_empty()) {
        return Ok(());
    }
    let questions: Vec<_> = entries.iter().map(|entry| signature_of(&entry.expression())).collect();
    match ask(unit, options, "", "", &questions)? {
        Some(answers) => entries.iter_mut().zip(answers).for_each(|(entry, answer)| entry.learn(&answer)),
        // One kernel cannot be named from outside, so find it, and keep the others' checks.
        None if entries.len() > 1 => {
            let (first, second) = entries.split_at_mut(entries.len() / 2);
            ask_signatures(unit, options, first)?;
            ask_signatures(unit, options, second)?;
        }
        None => log::warn!(
            "The compiler does not tell the parameter types of {} in {}, so only what its binary reveals is checked. \
             An extern \"C\" kernel belongs outside any namespace.",
            entries[0].name,
            unit.name
        ),
    }
    Ok(())
}

/// Textures and surfaces are typedefs of one integer, so the source is compiled with a type of its own for each.
pub fn handles(unit: &Unit, options: &[String], entries: &mut [Entry]) -> Result<()> {
    let text = unit.all_text();
    if !["cudaTextureObject_t", "cudaSurfaceObject_t"].iter().any(|name| text.contains(name)) {
        return Ok(());
    }
    let mut entries: Vec<_> = entries.iter_mut().filter(|entry| entry.may_take_handles()).collect();
    let questions: Vec<_> = entries.iter().map(|entry| signature_of(&format!("&::{}", entry.name))).collect();
    let answers = if questions.is_empty() { None } else { ask(unit, options, HANDLES, "", &questions)? };
    for (index, entry) in entries.iter_mut().enumerate() {
        entry.learn_handles(answers.as_ref().map(|answers| answers[index].as_str()));
    }
    Ok(())
}

/// Returns `None` if one of the members does not exist.
pub fn members(unit: &Unit, options: &[String], members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
    let mut text = String::new();
    for (index, MemberName { ty, path }) in members.iter().enumerate() {
        let whole = format!("ferrule_whole_{index}");
        text += &alias(&whole, ty);
        let member = if path.is_empty() { format!("*({whole}*) 0") } else { format!("(({whole}*) 0)->{path}") };
        let _ = writeln!(text, "constexpr unsigned long long ferrule_offset_{index} = __INTADDR__(&{member});");
        let _ = writeln!(
            text,
            "typedef ferrule_probe::ferrule_bare<decltype({member})>::ferrule_type ferrule_type_{index};"
        );
    }
    let question = |index| {
        let ty = format!("ferrule_type_{index}");
        format!("ferrule_probe::ferrule_fact<ferrule_offset_{index}, sizeof({ty}), alignof({ty}), {ty}>")
    };
    let answers = ask(unit, options, "", &text, &(0..members.len()).map(question).collect::<Vec<_>>())?;
    Ok(answers.and_then(|answers| answers.iter().map(|symbol| signature::fact(symbol)).collect()))
}

/// Tries to initialise a type from `count` values that convert to one primitive and to nothing else. That also takes a class
/// with such a constructor, as an atomic or a complex number has.
pub fn is_made_of(unit: &Unit, options: &[String], ty: &str, element: Element, count: usize) -> Result<bool> {
    // `long` is listed twice, because its size depends on the host. The probe takes it only where the size is right.
    let types = match element {
        Element::Boolean => "bool, char, signed char, unsigned char",
        Element::Byte => "char, signed char, unsigned char",
        Element::Short | Element::Char => "short, unsigned short",
        Element::Int => "int, unsigned, long, unsigned long",
        Element::Long => "long long, unsigned long long, long, unsigned long",
        Element::Float => "float",
        Element::Double => "double",
    };
    let values = "ferrule_value(), ".repeat(count);
    let text = format!(
        "{}typedef ferrule_probe::ferrule_only<{types}> ferrule_value;
        static_assert(sizeof(ferrule_whole{{{values}}}), \"\");\n",
        alias("ferrule_whole", ty)
    );
    Ok(ask(unit, options, "", &text, &[])?.is_some())
}

fn alias(name: &str, ty: &str) -> String {
    format!("using {name} = {};\n", ty.replace("(anonymous namespace)::", ""))
}

fn signature_of(kernel: &str) -> String {
    format!("ferrule_probe::ferrule_signature<decltype(ferrule_probe::ferrule_of({kernel}))>")
}

/// Compiles the source with extra text before and after it, and returns the symbols of some template instances. It
/// returns `None` if that does not compile.
fn ask(
    unit: &Unit,
    options: &[String],
    before: &str,
    after: &str,
    questions: &[String],
) -> Result<Option<Vec<String>>> {
    match Run::compile(&unit.between(before, &format!("{PROBE}{after}")), options, questions) {
        Err(Error::Compile { log, .. }) => {
            log::debug!("A question about {} does not compile:\n{log}", unit.name);
            Ok(None)
        }
        Err(other) => Err(other),
        Ok(run) => questions.iter().map(|question| run.symbol(question)).collect::<Result<_>>().map(Some),
    }
}
