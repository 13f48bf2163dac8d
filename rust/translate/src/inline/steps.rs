//! Follows the structured control flow of one call.

use std::collections::HashMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use noak::AccessFlags;

use super::merge::{self, Joint};
use super::value::Value;
use super::{Ending, Inliner, MERGES_PER_INSTRUCTION, Result, Stop};
use crate::flow::{Flow, Join, Step};
use crate::ir::{Atom, Label, Loop, Op, Relation, Stmt, Type};
use crate::read::{Code, Method, Test};
use crate::sites::Site;

const MOST_CALL_DEPTH: usize = 64;

/// One inlined call.
pub struct Call<'a> {
    pub method: &'a Rc<Method>,
    pub code: &'a Code,
    /// The block that a return jumps out of.
    pub end: Label,
    flow: &'a Flow,
    caller: Site,
    labels: HashMap<Join, Label>,
}

/// The JVM's frame. A long or a double takes one entry of the stack, and two slots of the local variables.
#[derive(Clone)]
pub struct Frame {
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
}

impl Inliner<'_> {
    /// Writes a method's body, and returns its result. That of a constructor is the finished object.
    pub(super) fn inline(&mut self, method: &Rc<Method>, arguments: Vec<Value>) -> Result<Value> {
        let (caller, name) = (self.out.site, &method.member);
        let callers = || self.out.function.sites.methods(caller);
        // A helper may run again within a lambda that it was given. That ends, unlike recursion.
        let takes_lambda = arguments.iter().any(Self::has_lambda);
        let is_repeated = callers().any(|it| Rc::ptr_eq(it, method));
        let is_too_deep = callers().count() >= MOST_CALL_DEPTH;
        if is_repeated && (is_too_deep || !takes_lambda && !method.is_of_platform()) {
            return self.refuse(format!("{name} is called recursively, which a kernel cannot do. Write it as a loop."));
        } else if is_too_deep {
            return self.refuse(format!("Calls are nested more than {MOST_CALL_DEPTH} deep. Flatten some of them."));
        } else if method.flags.contains(AccessFlags::SYNCHRONIZED) {
            self.out.site = self.out.function.sites.at(caller, method, 0);
            return self.refuse(format!(
                "{name} is synchronized, but a kernel has no locks. Use Work.atomicAdd and its like."
            ));
        }
        let code = match &method.code {
            Some(Ok(code)) => code,
            Some(Err(damage)) => return Err(self.damaged(&format!("{}, in {name}", damage.0))),
            None => {
                return self
                    .refuse(format!("{name} is native or abstract, so it has no Java code to run on a device."));
            }
        };
        let flow = self.flow_of(method)?;
        let mut frame = Frame { locals: Vec::new(), stack: Vec::new() };
        for argument in arguments {
            self.name(&argument, code.name_of(frame.locals.len(), 0));
            let words = self.words(&argument);
            frame.locals.extend([argument, Value::Nothing].into_iter().take(words));
        }
        self.spend(code.locals)?;
        frame.locals.resize(code.locals.max(frame.locals.len()), Value::Nothing);
        if caller == Site::default() {
            self.out.function.entry = self.out.function.sites.at(caller, method, 0);
        }
        let mut result = self.block(|this, end| {
            let mut call = Call { method, code, end, flow: &flow, caller, labels: HashMap::new() };
            this.steps(&mut call, &flow.steps, &mut frame)
        })?;
        Ok(result.remove(0))
    }

    pub(super) fn words(&self, value: &Value) -> usize {
        match value {
            Value::Number(atom) if matches!(self.out.type_of(*atom), Type::Long | Type::Double) => 2,
            _ => 1,
        }
    }

    pub(super) fn pop(&self, frame: &mut Frame) -> Result<Value> {
        frame.stack.pop().ok_or_else(|| self.damaged("the stack is empty"))
    }

    pub(super) fn pop_many(&self, frame: &mut Frame, count: usize) -> Result<Vec<Value>> {
        let start = frame.stack.len().checked_sub(count).ok_or_else(|| self.damaged("the stack is empty"))?;
        Ok(frame.stack.split_off(start))
    }

    fn flow_of(&mut self, method: &Rc<Method>) -> Result<Rc<Flow>> {
        if !self.flows.contains_key(&Rc::as_ptr(method)) {
            let flow =
                Flow::of(method).map_err(|damage| self.damaged(&format!("{}, in {}", damage.0, method.member)))?;
            self.flows.insert(Rc::as_ptr(method), Rc::new(flow));
        }
        Ok(Rc::clone(&self.flows[&Rc::as_ptr(method)]))
    }

    fn steps(&mut self, call: &mut Call<'_>, steps: &[Step], frame: &mut Frame) -> Ending {
        for step in steps {
            match step {
                Step::Run(range) => {
                    for at in range.clone() {
                        self.reach(call, at)?;
                        self.instruction(call, at, frame)?;
                    }
                }
                Step::If { at, test, outcome, then } => {
                    self.reach(call, *at)?;
                    let condition = self.test(*test, *outcome, frame)?;
                    if !then.is_empty() {
                        self.when(condition, |this| this.branch(call, then, frame))?;
                    }
                }
                Step::Switch { at, cases } => {
                    self.reach(call, *at)?;
                    let key = self.pop(frame).and_then(|it| self.number(&it))?;
                    for (keys, body) in cases {
                        self.spend(keys.len() * MERGES_PER_INSTRUCTION)?;
                        let condition = self.equals_any(key, keys);
                        self.when(condition, |this| this.branch(call, body, frame))?;
                    }
                }
                Step::Block { join, body } => self.run_to(*join, call, body, frame)?,
                Step::Loop { at, join, stored, body } => {
                    self.reach(call, *at)?;
                    return self.repeat(*at, *join, stored, call, body, frame);
                }
                Step::Jump(join) => return self.go(*join, call, frame),
            }
        }
        Err(self.damaged("a method's code runs off its end"))
    }

    /// Follows one side of a branch, and leaves the frame as it is for the other.
    fn branch(&mut self, call: &mut Call<'_>, steps: &[Step], frame: &Frame) -> Ending {
        match steps {
            [Step::Jump(join)] => self.go(*join, call, frame),
            _ => self.steps(call, steps, &mut frame.clone()),
        }
    }

    fn go(&mut self, join: Join, call: &Call<'_>, frame: &Frame) -> Ending {
        let label = *call.labels.get(&join).ok_or_else(|| self.damaged("a jump leads into another block"))?;
        let live = call.flow.live_at(join).map(|slot| &frame.locals[slot]);
        self.jump(label, live.chain(&frame.stack).cloned().collect())
    }

    /// Follows steps that jump to a join, and leaves the frame as it is there.
    fn run_to(&mut self, join: Join, call: &mut Call<'_>, body: &[Step], frame: &mut Frame) -> Result<()> {
        let merged = self.block(|this, label| {
            call.labels.insert(join, label);
            this.steps(call, body, frame)
        })?;
        let mut merged = merged.into_iter();
        for (slot, value) in call.flow.live_at(join).zip(merged.by_ref()) {
            frame.locals[slot] = value;
        }
        frame.stack = merged.collect();
        Ok(())
    }

    /// Writes a loop. Its head assumes that each variable keeps the cases that it has been seen with so far.
    fn repeat(
        &mut self,
        at: usize,
        join: Join,
        stored: &FixedBitSet,
        call: &mut Call<'_>,
        body: &[Step],
        frame: &mut Frame,
    ) -> Ending {
        let site = self.out.site;
        let (mut heads, mut carried) = (Vec::new(), Vec::new());
        let (mut first, mut next) = (HashMap::new(), HashMap::new());
        for slot in call.flow.live_at(join).filter(|slot| stored.contains(*slot)) {
            let seen = self.carried.get(&(site, slot)).cloned();
            let shape = self.merge(&[Some(&frame.locals[slot]), seen.as_ref()], &mut Joint::Shape)?;
            let head = self.carry(&shape, &mut carried)?;
            merge::assign(&head, &frame.locals[slot], &mut |var, atom| _ = first.insert(var, atom));
            self.name(&head, call.code.name_of(slot, at));
            frame.locals[slot] = head.clone();
            heads.push((slot, head));
        }
        let allocations = self.round.allocations.len();
        self.round.loops += 1;
        let body = self.nested(|this| {
            this.run_to(join, call, body, frame)?;
            for (slot, head) in &heads {
                let value = &frame.locals[*slot];
                let wider = this.merge(&[Some(head), Some(value)], &mut Joint::Shape)?;
                if merge::holds_any(value, &this.round.allocations[allocations..]) {
                    return this.refuse(
                        "This loop keeps an array that one of its iterations has made for the next. Make the array before \
                         the loop, and change its elements.",
                    );
                } else if !merge::assign(head, value, &mut |var, atom| _ = next.insert(var, atom)) {
                    this.carried.insert((site, *slot), wider);
                    this.round.is_outdated = true;
                }
            }
            Ok(())
        })?;
        self.round.loops -= 1;
        for it in &mut carried {
            it.first = first.get(&it.var).copied().unwrap_or(it.first);
            it.next = next.get(&it.var).copied().unwrap_or(it.next);
        }
        self.out.push(Stmt::Loop(Loop { carried, body }));
        Err(Stop::Ended)
    }

    fn reach(&mut self, call: &Call<'_>, at: usize) -> Result<()> {
        self.out.site = self.out.function.sites.at(call.caller, call.method, at);
        if call.code.guarded.iter().any(|range| range.contains(&at)) {
            return self.refuse(
                "A kernel cannot use try, catch or finally. Test the condition with if, or let the exception reach the host.",
            );
        }
        self.spend(MERGES_PER_INSTRUCTION)
    }

    /// Returns the condition that a branch's test has this outcome.
    fn test(&mut self, test: Test, outcome: bool, frame: &mut Frame) -> Result<Atom> {
        let right = self.pop(frame)?;
        let wanted = |relation: Relation| if outcome { relation } else { relation.inverse() };
        let (relation, operands) = match test {
            Test::AgainstZero(relation) => (relation, [self.number(&right)?, Atom::Int(0)]),
            Test::Integers(relation) => {
                (relation, [self.pop(frame).and_then(|it| self.number(&it))?, self.number(&right)?])
            }
            Test::AgainstNull(relation) => (relation.inverse(), [self.is_null(&right)?, Atom::Int(0)]),
            Test::References(relation) => {
                let left = self.pop(frame)?;
                (relation.inverse(), [self.is_same(&left, &right)?, Atom::Int(0)])
            }
        };
        Ok(self.out.apply(Op::Compare(wanted(relation)), &operands))
    }
}
