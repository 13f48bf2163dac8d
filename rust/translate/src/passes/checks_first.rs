//! Moves index checks ahead of the loads and arithmetic around them.
//!
//! A device's compiler does not start a load before the check that guards it, nor a check before the code in front of it. So with
//! checks in between, a work item waits for its loads one after the other. Loads and arithmetic have no effects, and the checks
//! keep their order, so the same one still fails first.

use std::collections::HashSet;
use std::mem;

use crate::ir::{Atom, Expr, Stmt};

pub fn run(list: &mut Vec<Stmt>) {
    list.iter_mut().filter_map(Stmt::body_mut).for_each(run);
    // Whether each statement goes to the front of its stretch: a check does, and so does all that a check reads.
    let (mut is_first, mut needed) = (vec![false; list.len()], HashSet::new());
    for (stmt, is_first) in list.iter().zip(&mut is_first).rev() {
        *is_first = match stmt {
            Stmt::CheckIndex(_) => true,
            Stmt::Let(var, Expr::Apply(..) | Expr::Load(_)) => needed.contains(var),
            _ => {
                needed = HashSet::new();
                false
            }
        };
        if *is_first {
            needed.extend(stmt.operands().into_iter().filter_map(Atom::var));
        }
    }
    let mut later = Vec::new();
    for (stmt, is_first) in mem::take(list).into_iter().zip(is_first) {
        match stmt {
            _ if is_first => list.push(stmt),
            Stmt::Let(_, Expr::Apply(..) | Expr::Load(_)) => later.push(stmt),
            _ => list.extend(later.drain(..).chain([stmt])),
        }
    }
    list.append(&mut later);
}
