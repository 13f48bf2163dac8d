//! Removes the variables on which no store, check or branch depends.

use std::collections::HashMap;

use crate::ir::{self, Atom, Expr, Function, Label, Stmt, Var};

pub fn run(function: &mut Function) {
    let results: HashMap<Label, Vec<Var>> = ir::walk(&function.body)
        .filter_map(
            |stmt| if let Stmt::Block { label, results, .. } = stmt { Some((*label, results.clone())) } else { None },
        )
        .collect();
    let needed = needed(function, &results);
    sweep(&mut function.body, &needed, &results);
}

fn needed(function: &Function, results: &HashMap<Label, Vec<Var>>) -> Vec<bool> {
    let mut sources = vec![Vec::<Atom>::new(); function.variables.len()];
    let mut pending = Vec::new();
    for stmt in ir::walk(&function.body) {
        match stmt {
            Stmt::Let(var, Expr::Apply(..) | Expr::Load(_)) => sources[var.0] = stmt.operands(),
            Stmt::Let(var, _) => pending.extend(stmt.operands().into_iter().chain([Atom::Var(*var)])),
            Stmt::Jump(label, atoms) => {
                results[label].iter().zip(atoms).for_each(|(var, atom)| sources[var.0].push(*atom))
            }
            Stmt::Loop(it) => it.carried.iter().for_each(|it| sources[it.var.0] = vec![it.first, it.next]),
            _ => pending.extend(stmt.operands()),
        }
    }
    let mut needed = vec![false; sources.len()];
    while let Some(atom) = pending.pop() {
        if let Atom::Var(var) = atom {
            needed[var.0] = true;
            pending.append(&mut sources[var.0]);
        }
    }
    needed
}

fn sweep(list: &mut Vec<Stmt>, needed: &[bool], results: &HashMap<Label, Vec<Var>>) {
    list.retain(|stmt| !matches!(stmt, Stmt::Let(var, _) if !needed[var.0]));
    for stmt in list {
        match stmt {
            Stmt::Block { results, .. } => results.retain(|var| needed[var.0]),
            Stmt::Loop(it) => it.carried.retain(|it| needed[it.var.0]),
            Stmt::Jump(label, atoms) => {
                *atoms = atoms.iter().zip(&results[label]).filter(|(_, var)| needed[var.0]).map(|it| *it.0).collect();
            }
            _ => {}
        }
        if let Some(body) = stmt.body_mut() {
            sweep(body, needed, results);
        }
    }
}
