//! Keeps a work item that has failed a check in step with its group.
//!
//! Without barriers, a failed work item just returns. With them it may not, since the others would wait for it. So it reports
//! the failure and goes on to the next barrier, where the whole group returns. On the way it follows the branches on which the
//! group agrees, and skips every store and every load of its own, because their indices may be wrong.

use std::{mem, slice};

use super::uniformity::{Level, Uniformity};
use crate::ir::{self, Atom, Expr, Failure, Function, Label, Op, Stmt, Type, Var};

struct Rewriter<'a> {
    function: &'a mut Function,
    uniformity: Uniformity,
    /// The number of the next statement in the order of `ir::walk`.
    position: usize,
}

pub fn run(function: &mut Function) {
    if !ir::has_barrier(&function.body) || !can_fail(&function.body) {
        return;
    }
    let (uniformity, label) = (Uniformity::of(function), function.new_label());
    let (body, end) = (mem::take(&mut function.body), Stmt::Jump(label, Vec::new()));
    let mut body = Rewriter { function, uniformity, position: 0 }.list(body, &end, true);
    if !matches!(body.last(), Some(Stmt::Fail(_) | Stmt::Jump(..) | Stmt::Loop(_))) {
        body.push(end);
    }
    function.body = vec![Stmt::Block { label, results: Vec::new(), body }];
}

impl Rewriter<'_> {
    /// `escape` is a jump out of the innermost block. Where work items disagree, no barrier comes before that block's end.
    /// `is_sound` says that no work item that gets here has failed. Until one can, the code stays as it is.
    fn list(&mut self, list: Vec<Stmt>, escape: &Stmt, mut is_sound: bool) -> Vec<Stmt> {
        let mut out = Vec::new();
        for stmt in list {
            let alone = slice::from_ref(&stmt);
            let is_barrier_loop = matches!(stmt, Stmt::Loop(_)) && ir::has_barrier(alone);
            if (is_sound || is_barrier_loop) && !can_fail(alone) {
                self.position += ir::walk(alone).count();
                out.extend((!is_sound).then_some(Stmt::BarrierOrReturn));
                out.push(stmt);
                continue;
            }
            let control = self.uniformity.control[self.position];
            let is_own = control.max(self.uniformity.of_operands(&stmt)) == Level::Item;
            self.position += 1;
            let was_sound = is_sound;
            // On a test that the group agrees on, all of it takes the way out or none does.
            is_sound = stmt.is_barrier() || is_sound && !is_own && matches!(stmt, Stmt::If(..) | Stmt::CheckIndex(_));
            match stmt {
                Stmt::Barrier(_) => out.push(Stmt::BarrierOrReturn),
                Stmt::Let(_, Expr::Collective(..)) => out.extend([Stmt::BarrierOrReturn, stmt]),
                Stmt::Let(_, Expr::Load(_) | Expr::Apply(Op::Div | Op::Rem, _)) if is_own => {
                    out.push(self.unless_failed(stmt))
                }
                Stmt::Let(_, Expr::Atomic(..)) | Stmt::Store(..) => out.push(self.unless_failed(stmt)),
                Stmt::CheckIndex(failure) if is_own => out.push(self.around(|this, end| this.check(failure, end))),
                Stmt::Fail(failure) if is_own => out.extend([Stmt::Report(failure), escape.clone()]),
                Stmt::If(condition, arm) if is_own => {
                    out.push(self.around(|this, end| vec![Stmt::If(condition, this.list(arm, end, was_sound))]));
                }
                Stmt::If(condition, arm) => out.push(Stmt::If(condition, self.list(arm, escape, was_sound))),
                Stmt::Block { label, results, body } => out.push(self.block(label, results, body, was_sound)),
                Stmt::Loop(mut it) => {
                    let may_spin = control == Level::Item || !(ir::has_barrier(&it.body) || leaves(&it.body, None));
                    let test = if may_spin { self.skip_if_failed(escape) } else { Vec::new() };
                    it.body = [test, self.list(it.body, escape, false)].concat();
                    out.push(Stmt::Loop(it));
                }
                _ => out.push(stmt),
            }
        }
        out
    }

    /// A block on which nothing depends that the group agrees on is skipped as a whole, so its loops run at full speed.
    fn block(&mut self, label: Label, results: Vec<Var>, body: Vec<Stmt>, is_sound: bool) -> Stmt {
        let end = self.jump_with_zeros(label, &results);
        let is_own = |var: &Var| self.uniformity.level(Atom::Var(*var)) == Level::Item;
        if ir::has_barrier(&body) || leaves(&body, Some(label)) || !results.iter().all(is_own) {
            return Stmt::Block { label, results, body: self.list(body, &end, is_sound) };
        }
        self.position += ir::walk(&body).count();
        Stmt::Block { label, results, body: [self.skip_if_failed(&end), self.abandoning(body, &end)].concat() }
    }

    /// Makes every failure take the jump `end`.
    fn abandoning(&mut self, list: Vec<Stmt>, end: &Stmt) -> Vec<Stmt> {
        let mut out = Vec::new();
        for mut stmt in list {
            if let Some(body) = stmt.body_mut() {
                *body = self.abandoning(mem::take(body), end);
            }
            match stmt {
                Stmt::CheckIndex(failure) => out.extend(self.check(failure, end)),
                Stmt::Fail(failure) => out.extend([Stmt::Report(failure), end.clone()]),
                _ => out.push(stmt),
            }
        }
        out
    }

    fn check(&mut self, failure: Failure, end: &Stmt) -> Vec<Stmt> {
        let [is_inside, is_outside] = [(); 2].map(|()| self.function.new_var(Type::Int, self.function.entry));
        vec![
            Stmt::Let(is_inside, Expr::Apply(Op::Below, failure.values.to_vec())),
            Stmt::Let(is_outside, Expr::Apply(Op::Not, vec![Atom::Var(is_inside)])),
            Stmt::If(Atom::Var(is_outside), vec![Stmt::Report(failure), end.clone()]),
        ]
    }

    /// Wraps statements that may run off their end into a block.
    fn around(&mut self, write: impl FnOnce(&mut Self, &Stmt) -> Vec<Stmt>) -> Stmt {
        let label = self.function.new_label();
        let end = Stmt::Jump(label, Vec::new());
        Stmt::Block { label, results: Vec::new(), body: [write(self, &end), vec![end]].concat() }
    }

    /// A variable that the statement defines is zero for a failed work item.
    fn unless_failed(&mut self, mut stmt: Stmt) -> Stmt {
        let (label, results, mut passed) = (self.function.new_label(), stmt.defined(), Vec::new());
        if let Stmt::Let(var, _) = &mut stmt {
            *var = self.function.copy_of(*var);
            passed.push(Atom::Var(*var));
        }
        let mut body = self.skip_if_failed(&self.jump_with_zeros(label, &results));
        body.extend([stmt, Stmt::Jump(label, passed)]);
        Stmt::Block { label, results, body }
    }

    fn skip_if_failed(&mut self, jump: &Stmt) -> Vec<Stmt> {
        let has_failed = self.function.new_var(Type::Int, self.function.entry);
        vec![Stmt::Let(has_failed, Expr::HasFailed), Stmt::If(Atom::Var(has_failed), vec![jump.clone()])]
    }

    fn jump_with_zeros(&self, label: Label, results: &[Var]) -> Stmt {
        Stmt::Jump(label, results.iter().map(|var| self.function.variables[var.0].ty.zero()).collect())
    }
}

fn can_fail(list: &[Stmt]) -> bool {
    ir::walk(list).any(|stmt| matches!(stmt, Stmt::Fail(_) | Stmt::CheckIndex(_)))
}

/// Returns whether a jump goes to a block outside the list, other than `own`.
fn leaves(list: &[Stmt], own: Option<Label>) -> bool {
    let mut inside = std::collections::HashSet::from([own]);
    ir::walk(list).any(|stmt| match stmt {
        Stmt::Block { label, .. } => !inside.insert(Some(*label)),
        Stmt::Jump(label, _) => !inside.contains(&Some(*label)),
        _ => false,
    })
}
