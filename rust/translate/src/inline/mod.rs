//! Follows a kernel's code through every call, with symbolic values in place of real ones, and writes down what is computed.
//! The result is one function in SSA form without calls or objects.
//!
//! Only code that can be reached is followed, so a branch that constants rule out may hold anything.

mod arrays;
mod calls;
mod captured;
mod control;
mod dynamic;
mod elements;
mod instructions;
mod intrinsics;
mod lambdas;
mod merge;
mod objects;
mod steps;
mod value;
mod work;

use std::collections::HashMap;
use std::rc::Rc;

use self::value::{Tags, Value};
use crate::builder::Builder;
use crate::flow::Flow;
use crate::host::{Host, Path};
use crate::interface::{Entry, Parameter, Refusal, Request};
use crate::ir::{ArrayId, Atom, Function, Id, Lambda, Op, Primitive, Stmt};
use crate::read::{Classes, Dispatch, Member, Method, Signature};
use crate::sites::Site;

/// The most bytecode instructions in a kernel, where a method counts once for each place that calls it.
const MOST_INSTRUCTIONS: usize = 200_000;
/// Merging one field of one object where paths meet counts as this fraction of an instruction.
const MERGES_PER_INSTRUCTION: usize = 100;
/// How often the translation may start again because a loop has turned out to carry more kinds of objects.
const MOST_ROUNDS: usize = 12;

/// Why the code that is being followed does not go on.
enum Stop {
    /// It has jumped, returned or thrown. Whoever opened the current list of statements goes on from there.
    Ended,
    Refused(Refusal),
}

type Result<T> = std::result::Result<T, Stop>;

/// The result of code that always ends in a jump, a return or a throw.
type Ending = Result<std::convert::Infallible>;

struct Inliner<'a> {
    request: &'a Request,
    classes: Classes<'a>,
    out: Builder<'a>,
    tags: Tags,
    flows: HashMap<*const Method, Rc<Flow>>,
    /// The values of the host that have been described.
    captured: HashMap<Path, Value>,
    inputs: Vec<(Parameter, Atom)>,
    /// Statements that depend only on the inputs, and come before all others.
    prologue: Vec<Stmt>,
    shapes: HashMap<ArrayId, arrays::Shape>,
    /// The array that each `new` or `Work.local` makes.
    allocated: HashMap<Site, ArrayId>,
    /// What earlier rounds have seen a loop carry in a local variable, by the loop's site and the variable's slot.
    carried: HashMap<(Site, usize), Value>,
    round: Round,
}

/// The state of one pass over the kernel.
#[derive(Default)]
struct Round {
    /// It is set when an assumption has proved wrong. The next round will know better.
    is_outdated: bool,
    spent: usize,
    blocks: Vec<control::OpenBlock>,
    nesting: usize,
    loops: usize,
    /// The arrays that have been made, in order.
    allocations: Vec<ArrayId>,
}

pub fn run(request: &Request, host: &mut dyn Host) -> std::result::Result<Function, Refusal> {
    let mut function = Function::default();
    let mut inliner = Inliner {
        request,
        classes: Classes::new(host),
        out: Builder::new(&mut function, request.relax_rounding),
        tags: Tags::new(),
        flows: HashMap::new(),
        captured: HashMap::new(),
        inputs: Vec::new(),
        prologue: Vec::new(),
        shapes: HashMap::new(),
        allocated: HashMap::new(),
        carried: HashMap::new(),
        round: Round::default(),
    };
    for _ in 0..MOST_ROUNDS {
        (inliner.round, inliner.out.site) = (Round::default(), Site::default());
        match inliner.entry() {
            Err(Stop::Refused(refusal)) => return Err(refusal),
            Ok((body, mut lambdas)) if !inliner.round.is_outdated => {
                let prologue = inliner.prologue;
                if lambdas.is_empty() {
                    function.body = [&prologue[..], &body].concat();
                }
                lambdas.iter_mut().for_each(|lambda| lambda.body = [&prologue[..], &lambda.body].concat());
                function.lambdas = lambdas;
                return Ok(function);
            }
            _ => {}
        }
    }
    let reason = "A loop builds ever larger objects, such as a linked list. Keep the data in an array.";
    Err(function.sites.refusal(function.entry, reason))
}

impl Inliner<'_> {
    /// Returns a kernel's body, or else an algorithm's lambdas.
    fn entry(&mut self) -> Result<(Vec<Stmt>, Vec<Lambda>)> {
        let body = match &self.request.entry {
            Entry::Loop { interface, method, dimensions } => {
                let descriptor = format!("({})V", "I".repeat(usize::from(*dimensions)));
                self.nested(|this| this.loop_kernel(&Member::new(interface, method, &descriptor), *dimensions))
            }
            Entry::Kernel { class, method, descriptor } => {
                self.nested(|this| this.method_kernel(&Member::new(class, method, descriptor)))
            }
            Entry::Lambdas { interface, method, descriptor } => {
                return Ok((Vec::new(), self.lambdas(&Member::new(interface, method, descriptor))?));
            }
        };
        Ok((body?, Vec::new()))
    }

    fn loop_kernel(&mut self, body: &Member, dimensions: u8) -> Result<Vec<Value>> {
        self.block(|this, end| {
            let mut arguments = vec![this.captured(Path::Argument(0), 0)?];
            for dimension in 0..dimensions {
                let index = this.out.apply(Op::Id(Id::Global, dimension), &[]);
                let count = this.input(Parameter::Count(dimension), Primitive::Int);
                let is_inside = this.out.apply(Op::Below, &[index, count]);
                let is_outside = this.out.apply(Op::Not, &[is_inside]);
                this.when(is_outside, |this| this.jump(end, Vec::new()))?;
                arguments.push(Value::Number(index));
            }
            this.invoke(Dispatch::Virtual, body, arguments)?;
            this.jump(end, Vec::new())
        })
    }

    fn method_kernel(&mut self, method: &Member) -> Result<Vec<Value>> {
        self.block(|this, end| {
            let count = this.signature(&method.descriptor)?.parameters.len();
            let arguments: Vec<_> =
                (0..count).map(|index| this.captured(Path::Argument(index), 0)).collect::<Result<_>>()?;
            let scalar = |it: &Value| if let Value::Number(atom) = it { atom.var() } else { None };
            this.out.function.kept = arguments.iter().filter_map(scalar).collect();
            this.invoke(Dispatch::Static, method, arguments)?;
            this.jump(end, Vec::new())
        })
    }

    /// Returns the variable for one of the kernel's scalar parameters.
    fn input(&mut self, parameter: Parameter, primitive: Primitive) -> Atom {
        if let Some((_, known)) = self.inputs.iter().find(|it| it.0 == parameter) {
            return *known;
        }
        let var = self.out.function.new_var(primitive.computed_as(), self.out.site);
        self.out.function.variables[var.0].input = Some((parameter, primitive));
        self.inputs.push((parameter, Atom::Var(var)));
        Atom::Var(var)
    }

    fn spend(&mut self, merges: usize) -> Result<()> {
        self.round.spent += merges;
        if self.round.spent > MOST_INSTRUCTIONS * MERGES_PER_INSTRUCTION {
            return self.refuse(format!(
                "The kernel is too large. With each method counted once for every call, it has more than \
                 {MOST_INSTRUCTIONS} bytecode instructions. Split it, or call its helpers from a loop."
            ));
        }
        Ok(())
    }

    fn refusal(&self, reason: impl Into<String>) -> Stop {
        Stop::Refused(self.out.function.sites.refusal(self.out.site, reason))
    }

    fn refuse<T>(&self, reason: impl Into<String>) -> Result<T> {
        Err(self.refusal(reason))
    }

    /// For code that the JVM would not have loaded either.
    fn damaged(&self, what: &str) -> Stop {
        self.refusal(format!("The class file is damaged: {what}."))
    }

    /// Asks about classes, and turns an error into a refusal.
    fn ask<T>(&mut self, question: impl FnOnce(&mut Classes<'_>) -> std::result::Result<T, String>) -> Result<T> {
        question(&mut self.classes).map_err(|reason| self.refusal(reason))
    }

    fn signature<'d>(&self, descriptor: &'d str) -> Result<Signature<'d>> {
        Signature::parse(descriptor).map_err(|damage| self.damaged(&damage.0))
    }

    fn number(&self, value: &Value) -> Result<Atom> {
        if let Value::Number(atom) = value { Ok(*atom) } else { Err(self.damaged("a number is expected")) }
    }

    fn numbers(&self, values: &[Value]) -> Result<Vec<Atom>> {
        values.iter().map(|value| self.number(value)).collect()
    }
}
