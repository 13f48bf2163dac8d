//! Puts back the `&&` and `||` that the Java compiler has turned into jumps, and removes the blocks that this leaves unneeded.

use std::collections::HashMap;
use std::mem;

use crate::ir::{self, Atom, Expr, Function, Label, Op, Stmt, Type, Var};

/// The most operations of a second condition that are computed although the first has decided.
const MOST_SPECULATED: usize = 6;

struct Tidier<'a> {
    function: &'a mut Function,
    jumps: HashMap<Label, usize>,
}

pub fn run(function: &mut Function) {
    let body = mem::take(&mut function.body);
    let mut jumps = HashMap::new();
    for stmt in ir::walk(&body) {
        if let Stmt::Jump(label, _) = stmt {
            *jumps.entry(*label).or_default() += 1;
        }
    }
    function.body = Tidier { function, jumps }.list(body);
}

impl Tidier<'_> {
    fn list(&mut self, list: Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::new();
        for mut stmt in list {
            if let Some(body) = stmt.body_mut() {
                *body = self.list(mem::take(body));
            }
            match stmt {
                Stmt::If(condition, arm) => self.branch(condition, arm, &mut out),
                Stmt::Block { label, results, body } => self.block(label, results, body, &mut out),
                other => out.push(other),
            }
        }
        out
    }

    /// Joins a conditional jump with one before it that goes to the same place.
    fn branch(&mut self, mut condition: Atom, arm: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let between = out.iter().rev().take(MOST_SPECULATED).take_while(|stmt| stmt.can_speculate()).count();
        if let Some(at) = out.len().checked_sub(between + 1)
            && let Stmt::If(earlier, earlier_arm) = &out[at]
            && let ([Stmt::Jump(label, atoms)], [Stmt::Jump(other, others)]) = (arm.as_slice(), earlier_arm.as_slice())
            && (label, atoms) == (other, others)
        {
            let both = vec![*earlier, condition];
            out.remove(at);
            self.jumps.entry(*label).and_modify(|count| *count -= 1);
            condition = self.condition(Op::Or, both, out);
        }
        out.push(Stmt::If(condition, arm));
    }

    /// If a block's only exit is one conditional jump, the rest of the block becomes the arm of the opposite condition.
    fn block(&mut self, label: Label, results: Vec<Var>, mut body: Vec<Stmt>, out: &mut Vec<Stmt>) {
        let exit = |(at, stmt): (usize, &Stmt)| match (stmt, stmt.body()) {
            (Stmt::If(condition, _), [Stmt::Jump(target, atoms)]) if *target == label => {
                Some((at, *condition, atoms.clone()))
            }
            _ => None,
        };
        let Some((at, condition, atoms)) = body.iter().enumerate().find_map(exit).filter(|_| self.jumps[&label] == 1)
        else {
            return out.push(Stmt::Block { label, results, body });
        };
        let rest = body.split_off(at + 1);
        body.pop();
        out.extend(body);
        let opposite = self.condition(Op::Not, vec![condition], out);
        out.push(Stmt::If(opposite, rest));
        out.extend(results.into_iter().zip(atoms).map(|(var, atom)| Stmt::Let(var, Expr::Apply(Op::Copy, vec![atom]))));
    }

    fn condition(&mut self, op: Op, operands: Vec<Atom>, out: &mut Vec<Stmt>) -> Atom {
        let var = self.function.new_var(Type::Int, self.function.entry);
        out.push(Stmt::Let(var, Expr::Apply(op, operands)));
        Atom::Var(var)
    }
}
