//! Writes blocks, branches and failures.

use std::rc::Rc;

use super::merge::Joint;
use super::value::{Case, Kind, NULL_TAG, Reference, Value};
use super::{Ending, Inliner, Result, Stop};
use crate::interface::Check;
use crate::ir::{self, Atom, Failure, Label, Op, Relation, Stmt, Var};

/// It bounds the recursion of all passes. Far less nesting is left in the text.
const MOST_NESTING: usize = 1000;
/// The most operations that are computed in vain so that a branch can become a choice between two values.
const MOST_SPECULATED: usize = 4;

pub struct OpenBlock {
    label: Label,
    /// The values that each jump to the block's end brings, in the order of the text.
    arrivals: Vec<Vec<Value>>,
}

impl Inliner<'_> {
    /// Returns the statements that `write` adds, as a list of their own.
    pub(super) fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<Vec<Stmt>> {
        let outer = self.out.open();
        self.deeper(write)?;
        Ok(self.out.close(outer))
    }

    /// Writes `arm` under a condition, and goes on with the case that the condition is false.
    pub(super) fn when(&mut self, condition: Atom, arm: impl FnOnce(&mut Self) -> Ending) -> Result<()> {
        match self.out.known(condition) {
            Atom::Int(0) => {}
            Atom::Int(_) => match arm(self)? {},
            _ => {
                let site = self.out.site;
                let body = self.nested(|this| {
                    this.out.assume(condition, true);
                    arm(this)
                })?;
                self.out.site = site;
                self.out.push(Stmt::If(condition, body));
                self.out.assume(condition, false);
            }
        }
        Ok(())
    }

    /// Writes a block, and returns the merged values of the jumps to its end.
    pub(super) fn block(&mut self, body: impl FnOnce(&mut Self, Label) -> Ending) -> Result<Vec<Value>> {
        let (label, site) = (self.out.function.new_label(), self.out.site);
        let first_inside = Var(self.out.function.variables.len());
        let outer = self.out.open();
        self.round.blocks.push(OpenBlock { label, arrivals: Vec::new() });
        self.deeper(|this| body(this, label))?;
        self.out.site = site;
        let mut arrivals = self.round.blocks.pop().map(|it| it.arrivals).unwrap_or_default();
        let list = self.out.current_list();
        let ends_here = |list: &[Stmt]| matches!(list.last(), Some(Stmt::Jump(target, _)) if *target == label);
        if arrivals.is_empty() {
            self.out.splice(outer);
            return Err(Stop::Ended);
        } else if arrivals.len() == 1 && ends_here(list) {
            list.pop();
            self.out.splice(outer);
            return Ok(arrivals.remove(0));
        }
        let mut body = self.out.close(outer);
        if arrivals.len() == 2
            && let Some((condition, operations)) = as_choice(&body, label)
        {
            self.out.current_list().extend(operations);
            return self.merge_all(&arrivals, &mut Joint::Choice(condition));
        }
        let (mut results, mut passed) = (Vec::new(), vec![Vec::new(); arrivals.len()]);
        let merged =
            self.merge_all(&arrivals, &mut Joint::Block { first_inside, results: &mut results, passed: &mut passed })?;
        if !results.is_empty() {
            let mut passed = passed.into_iter();
            ir::walk_mut(&mut body, &mut |stmt| match stmt {
                Stmt::Jump(target, atoms) if *target == label => *atoms = passed.next().unwrap_or_default(),
                _ => {}
            });
        }
        self.out.push(Stmt::Block { label, results, body });
        Ok(merged)
    }

    pub(super) fn jump(&mut self, label: Label, values: Vec<Value>) -> Ending {
        match self.round.blocks.iter_mut().rfind(|block| block.label == label) {
            Some(block) => block.arrivals.push(values),
            None => return Err(self.damaged("a jump leads into another block")),
        }
        self.out.push(Stmt::Jump(label, Vec::new()));
        Err(Stop::Ended)
    }

    pub(super) fn throw(&mut self, class: &str, constructor: &str, message: Option<&str>) -> Ending {
        let function = &mut self.out.function;
        function.checks.push(Check {
            class: class.replace('/', "."),
            constructor: constructor.to_owned(),
            message: message.map(str::to_owned),
            is_of_index: false,
            trace: function.sites.trace(self.out.site),
        });
        let failure = Failure { check: function.checks.len() - 1, values: [Atom::Int(0); 2] };
        self.out.push(Stmt::Fail(failure));
        Err(Stop::Ended)
    }

    /// Throws an exception of the package `java.lang` if a condition holds.
    pub(super) fn throw_if(&mut self, condition: Atom, class: &str, message: &str) -> Result<()> {
        self.when(condition, |this| this.throw(&format!("java/lang/{class}"), "(Ljava/lang/String;)V", Some(message)))
    }

    /// `class` is an exception of the package `java.lang`.
    pub(super) fn check_index(&mut self, index: Atom, length: Atom, class: &str) {
        let site = self.out.site;
        self.out.check_index([index, length], |function| {
            function.checks.push(Check {
                class: format!("java.lang.{class}"),
                constructor: "(Ljava/lang/String;)V".to_owned(),
                message: None,
                is_of_index: true,
                trace: function.sites.trace(site),
            });
            function.checks.len() - 1
        });
    }

    pub(super) fn reference(&self, value: &Value) -> Result<Rc<Reference>> {
        if let Value::Reference(it) = value { Ok(Rc::clone(it)) } else { Err(self.damaged("an object is expected")) }
    }

    /// Returns the condition that a reference is one of the cases with these tags.
    pub(super) fn is_among(&mut self, reference: &Reference, tags: &[i32]) -> Atom {
        if tags.len() == reference.cases.len() {
            return Atom::Int(1);
        }
        self.equals_any(reference.tag, tags)
    }

    pub(super) fn equals_any(&mut self, value: Atom, keys: &[i32]) -> Atom {
        keys.iter().fold(Atom::Int(0), |so_far, key| {
            let equal = self.out.apply(Op::Compare(Relation::Eq), &[value, Atom::Int(*key)]);
            self.out.apply(Op::Or, &[so_far, equal])
        })
    }

    pub(super) fn is_null(&mut self, value: &Value) -> Result<Atom> {
        let reference = self.reference(value)?;
        if let Some(Kind::Unusable(reason)) =
            reference.cases.iter().map(|it| &*it.kind).find(|it| matches!(it, Kind::Unusable(_)))
        {
            return self.refuse(reason);
        }
        Ok(if value.may_be_null() { self.is_among(&reference, &[NULL_TAG]) } else { Atom::Int(0) })
    }

    /// Throws if a reference is null, and returns it without that case. `action` completes "Cannot ...".
    pub(super) fn non_null(&mut self, value: &Value, action: &str) -> Result<Value> {
        let (is_null, reference) = (self.is_null(value)?, self.reference(value)?);
        if !value.may_be_null() {
            return Ok(value.clone());
        }
        self.throw_if(is_null, "NullPointerException", &format!("Cannot {action} because the reference is null"))?;
        Ok(Value::among(reference.tag, reference.cases[1..].to_vec()))
    }

    /// Writes one branch for each case of a reference that must not be null, and returns their merged results.
    pub(super) fn split(
        &mut self,
        value: &Value,
        action: &str,
        mut each: impl FnMut(&mut Self, &Case) -> Result<Value>,
    ) -> Result<Value> {
        let value = self.non_null(value, action)?;
        let reference = self.reference(&value)?;
        let Some((last, others)) = reference.cases.split_last() else {
            return Err(self.damaged("a reference has no value"));
        };
        if others.is_empty() {
            return each(self, last);
        }
        let mut merged = self.block(|this, end| {
            let mut arm = |this: &mut Self, case| {
                let result = each(this, case)?;
                this.jump(end, vec![result])
            };
            for case in others {
                this.spend(super::MERGES_PER_INSTRUCTION)?;
                let applies = this.equals_any(reference.tag, &[case.tag]);
                this.when(applies, |this| arm(this, case))?;
            }
            arm(this, last)
        })?;
        Ok(merged.remove(0))
    }

    fn deeper<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<()> {
        self.round.nesting += 1;
        if self.round.nesting > MOST_NESTING {
            return self.refuse("The kernel's blocks and calls are nested too deeply. Split it.");
        }
        let result = write(self);
        self.round.nesting -= 1;
        if let Err(refused @ Stop::Refused(_)) = result { Err(refused) } else { Ok(()) }
    }
}

/// If a block only chooses between two values, it returns the condition for the first and the operations that compute both.
fn as_choice(body: &[Stmt], label: Label) -> Option<(Atom, Vec<Stmt>)> {
    let at = body.iter().rposition(|stmt| matches!(stmt, Stmt::If(..)))?;
    let Stmt::If(condition, arm) = &body[at] else {
        return None;
    };
    let is_cheap = |arm: &[Stmt]| match arm.split_last() {
        Some((Stmt::Jump(target, _), rest)) => {
            *target == label && rest.len() <= MOST_SPECULATED && rest.iter().all(Stmt::can_speculate)
        }
        _ => false,
    };
    let all = body[..at].iter().chain(arm).chain(&body[at + 1..]).filter(|stmt| !matches!(stmt, Stmt::Jump(..)));
    let is_straight = |stmt: &Stmt| stmt.body().is_empty();
    (is_cheap(arm) && is_cheap(&body[at + 1..]) && body[..at].iter().all(is_straight))
        .then(|| (*condition, all.cloned().collect()))
}
