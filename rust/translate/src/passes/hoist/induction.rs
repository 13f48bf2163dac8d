//! Recognises the counters of loops such as `for (int k = first; k < limit; k += step)`.

use std::collections::{HashMap, HashSet};

use crate::ir::{Atom, Expr, Label, Loop, Op, Relation, Stmt, Var};

pub type Definitions<'a> = HashMap<Var, (Op, &'a [Atom])>;

#[derive(Clone, Copy)]
pub struct Counter {
    pub first: Atom,
    /// The loop goes on while the counter has this relation to the limit.
    pub relation: Relation,
    pub limit: Atom,
    /// The variable that holds the next value, which is the counter plus or minus the step.
    pub next: Var,
    pub step: Atom,
    pub subtracts: bool,
}

#[derive(Default)]
pub struct Counters {
    pub by_var: HashMap<Var, Counter>,
    /// What a loop computes before its test. That also runs once with a counter that is past its limit.
    pub before_tests: HashSet<Var>,
}

impl Counters {
    pub fn add(&mut self, it: &Loop, definitions: &Definitions<'_>) {
        let Some(exit) = self.first_exit(&it.body, &mut Vec::new()) else {
            return;
        };
        let mut tests = Vec::new();
        comparisons(exit, definitions, &mut tests);
        for carried in &it.carried {
            let (own, Atom::Var(next)) = (Atom::Var(carried.var), carried.next) else { continue };
            let (step, subtracts) = match definitions.get(&next) {
                Some((Op::Add | Op::ExactAdd, [counter, step])) if *counter == own => (*step, false),
                Some((Op::Sub | Op::ExactSub, [counter, step])) if *counter == own => (*step, true),
                _ => continue,
            };
            let mirrored = tests.iter().map(|&(left, relation, right)| (right, relation.mirrored(), left));
            if let Some((_, relation, limit)) = tests.iter().copied().chain(mirrored).find(|test| test.0 == own) {
                self.by_var
                    .insert(carried.var, Counter { first: carried.first, relation, limit, next, step, subtracts });
            }
        }
    }

    /// Returns the condition under which a loop is left before it does anything else.
    fn first_exit(&mut self, list: &[Stmt], inner: &mut Vec<Label>) -> Option<Atom> {
        for stmt in list {
            match (stmt, stmt.body()) {
                (Stmt::Let(var, Expr::Apply(..)), _) => _ = self.before_tests.insert(*var),
                (Stmt::If(condition, _), [Stmt::Jump(label, _)]) if !inner.contains(label) => return Some(*condition),
                (Stmt::Block { label, .. }, body) => {
                    inner.push(*label);
                    return self.first_exit(body, inner);
                }
                _ => break,
            }
        }
        None
    }
}

/// Lists comparisons that hold if the loop is not left.
fn comparisons(exit: Atom, definitions: &Definitions<'_>, found: &mut Vec<(Atom, Relation, Atom)>) {
    match exit.var().and_then(|var| definitions.get(&var)) {
        Some((Op::Compare(relation), [left, right])) => found.push((*left, relation.inverse(), *right)),
        Some((Op::Or, either)) if found.len() < 8 => either.iter().for_each(|it| comparisons(*it, definitions, found)),
        _ => {}
    }
}
