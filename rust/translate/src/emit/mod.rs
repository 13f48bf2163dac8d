//! Writes a function as CUDA C or OpenCL C. The two differ little, because `prelude.h` gives them the same helpers.

mod declarations;
mod expressions;
mod lambdas;
mod names;
mod restructure;
mod statements;
mod usage;

use std::collections::HashMap;

use self::names::Names;
use self::usage::Usage;
use crate::interface::{Frame, Language, Refusal, Request, Target, Translation};
use crate::ir::{self, Function, Label, Space, Stmt, Var};

/// The helpers that every translated kernel uses.
pub const PRELUDE: &str = include_str!("prelude.h");

/// Clang refuses more than 256 levels of brackets, and expressions need some of those.
const MOST_NESTING: usize = 200;

struct Writer<'a> {
    function: &'a Function,
    request: &'a Request,
    usage: Usage,
    names: Names,
    /// The text of each variable that is written where it is used, until it is.
    pending: HashMap<Var, expressions::Text>,
    /// The loops and `do` statements that a `break` could leave here, from the outermost on.
    scopes: Vec<Label>,
    /// The variable that is set to leave a scope from within another.
    flags: HashMap<Label, String>,
    /// The new number of each check that is left, by its old one.
    checks: HashMap<usize, usize>,
    text: String,
    indent: usize,
    deepest: usize,
}

pub fn run(function: &Function, request: &Request) -> Result<Translation, Refusal> {
    let (mut numbers, mut checks) = (HashMap::new(), Vec::new());
    let lambdas: Vec<_> = function.lambdas.iter().flat_map(|lambda| lambda.body.iter().cloned()).collect();
    let all = if function.lambdas.is_empty() { &function.body } else { &lambdas };
    for stmt in ir::walk(all) {
        if let Stmt::CheckIndex(failure) | Stmt::Fail(failure) | Stmt::Report(failure) = stmt {
            numbers.entry(failure.check).or_insert_with(|| {
                checks.push(function.checks[failure.check].clone());
                checks.len() - 1
            });
        }
    }
    let usage = Usage::of(function, all, request);
    let mut writer = Writer {
        function,
        request,
        names: Names::of(function, &usage),
        usage,
        pending: HashMap::new(),
        scopes: Vec::new(),
        flags: HashMap::new(),
        checks: numbers,
        text: String::new(),
        indent: 0,
        deepest: 0,
    };
    writer.structs();
    let private = writer.usage.arrays.keys().map(|array| &function.arrays[array.0]).map(|array| match array.space {
        Space::Private(count) => u64::from(count) * u64::from(array.element.size()),
        _ => 0,
    });
    let (private_bytes, declared) = (private.sum(), writer.parameters());
    match &function.element {
        Some(element) => writer.lambdas(element, &declared),
        None => {
            writer.kernel_head(&declared);
            writer.body(&function.body);
        }
    }
    if writer.deepest > MOST_NESTING {
        let reason = format!("The kernel's blocks are nested more than {MOST_NESTING} deep. Split it.");
        return Err(function.sites.refusal(function.entry, reason));
    }
    let parameters = declared.into_iter().map(|it| it.parameter).collect();
    let place = function.sites.trace(function.entry).first().map(Frame::place).unwrap_or_default();
    Ok(Translation { private_bytes, place, text: writer.text, parameters, checks })
}

/// Returns the options that the device's compiler needs for the prelude, and in order to compute as the JVM does.
pub fn options(target: &Target, relax_rounding: bool) -> Vec<&'static str> {
    let is_cuda = target.language == Language::Cuda;
    let all = [
        (target.has_double, "-DHAS_DOUBLE"),
        (target.has_long_atomics, "-DHAS_LONG_ATOMICS"),
        (target.has_exact_division, "-DHAS_EXACT_DIVISION"),
        (relax_rounding, "-DRELAX_ROUNDING"),
        (is_cuda && !relax_rounding, "--fmad=false"),
        (!is_cuda && target.has_exact_division, "-cl-fp32-correctly-rounded-divide-sqrt"),
        // A warning about generated code is of no use to anybody. On OpenCL the prelude turns them off.
        (is_cuda, "-w"),
    ];
    all.into_iter().filter(|it| it.0).map(|it| it.1).collect()
}

impl Writer<'_> {
    fn is_cuda(&self) -> bool {
        self.request.target.language == Language::Cuda
    }

    /// Writes the rest of a function whose head has been written.
    fn body(&mut self, body: &[Stmt]) {
        self.indented(|this| {
            this.locals();
            this.list(&restructure::run(body));
        });
        self.line("}");
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("    ", self.indent.min(MOST_NESTING)));
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 1;
        self.deepest = self.deepest.max(self.indent);
        write(self);
        self.indent -= 1;
    }
}
