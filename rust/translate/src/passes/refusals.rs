//! Refuses code that is right for one work item, but not for many together or not on this device.

use std::collections::{HashMap, HashSet};

use super::uniformity::{Level, Uniformity};
use crate::interface::{Refusal, Target};
use crate::ir::{self, Atom, Expr, Function, Id, Op, Place, Relation, Space, Stmt, Type, Var};
use crate::sites::Site;

pub fn check(function: &Function, target: &Target) -> Result<(), Refusal> {
    let uniformity = Uniformity::of(function);
    let refuse = |site, reason: &str| Err(function.sites.refusal(site, reason));
    if let Some(site) = divergent_barrier(function, &uniformity) {
        return refuse(
            site,
            "Work.barrier, Work.local and the group functions must be reached by all work items of a group, but here a \
             condition depends on the work item. Move the call out of that condition or loop, or before the early return.",
        );
    } else if let Some(site) = Updates::new(function, &uniformity).first_shared(&function.body, false) {
        return refuse(
            site,
            "All work items update the same element here, so their updates would overwrite each other. Use \
             Parallel.reduce for a sum or a maximum, or Work.atomicAdd.",
        );
    }
    match first_double(function).filter(|_| !target.has_double) {
        Some(site) => refuse(
            site,
            &format!(
                "{} has no double. Compute in float, as with 0.5f for 0.5, and allow Relax.ROUNDING for Math's functions.",
                target.name
            ),
        ),
        None => Ok(()),
    }
}

fn site_of(function: &Function, stmt: &Stmt) -> Option<Site> {
    match stmt {
        Stmt::Barrier(site) | Stmt::Store(_, _, site) => Some(*site),
        _ => stmt.defined().first().map(|var| function.variables[var.0].site),
    }
}

fn divergent_barrier(function: &Function, uniformity: &Uniformity) -> Option<Site> {
    let mut all = ir::walk(&function.body).zip(&uniformity.control);
    all.find(|(stmt, control)| stmt.is_barrier() && **control == Level::Item).and_then(|it| site_of(function, it.0))
}

fn first_double(function: &Function) -> Option<Site> {
    let is_double = |atom: Atom| function.type_of(atom) == Type::Double;
    let uses_double =
        |stmt: &&Stmt| stmt.operands().into_iter().chain(stmt.defined().into_iter().map(Atom::Var)).any(is_double);
    let used = ir::walk(&function.body).filter(uses_double).find_map(|stmt| site_of(function, stmt));
    used.or(function.kept.iter().any(|var| is_double(Atom::Var(*var))).then_some(function.entry))
}

/// Looks for an element that every work item reads and then changes.
struct Updates<'a> {
    function: &'a Function,
    uniformity: &'a Uniformity,
    definitions: HashMap<Var, (Op, &'a [Atom])>,
    loaded: HashSet<Place>,
}

impl<'a> Updates<'a> {
    fn new(function: &'a Function, uniformity: &'a Uniformity) -> Self {
        Self { function, uniformity, definitions: ir::definitions(&function.body), loaded: HashSet::new() }
    }

    fn first_shared(&mut self, list: &[Stmt], mut is_alone: bool) -> Option<Site> {
        for stmt in list {
            let mut is_alone_inside = is_alone;
            match stmt {
                Stmt::Let(_, Expr::Load(place)) if !is_alone => _ = self.loaded.insert(*place),
                Stmt::Store(place, Atom::Var(value), site) if !is_alone && self.is_shared(*place, *value) => {
                    return Some(*site);
                }
                Stmt::If(condition, _) => {
                    is_alone_inside |= self.singles_out(*condition, true);
                    is_alone |= self.singles_out(*condition, false);
                }
                _ => {}
            }
            if let Some(site) = self.first_shared(stmt.body(), is_alone_inside) {
                return Some(site);
            }
        }
        None
    }

    /// Storing a constant or an argument is no update, since all work items agree on the outcome.
    fn is_shared(&self, place: Place, value: Var) -> bool {
        matches!(self.function.arrays[place.array.0].space, Space::Global(_))
            && self.uniformity.level(place.index) == Level::Grid
            && self.loaded.contains(&place)
            && self.function.variables[value.0].input.is_none()
    }

    /// Returns whether this outcome of a condition picks one work item, as `i == 0` and `i < 1` do.
    fn singles_out(&self, condition: Atom, outcome: bool) -> bool {
        match condition.var().and_then(|var| self.definitions.get(&var)) {
            Some((Op::Compare(relation), [left, right])) => {
                match (if outcome { *relation } else { relation.inverse() }, right) {
                    (Relation::Eq, _) => self.counts_items(*left, 4) || self.counts_items(*right, 4),
                    (Relation::Lt, Atom::Int(1)) | (Relation::Le, Atom::Int(0)) => self.counts_items(*left, 4),
                    _ => false,
                }
            }
            Some((Op::Not, [inner])) => self.singles_out(*inner, !outcome),
            _ => false,
        }
    }

    /// Returns whether a value is a work item's index, or comes from one in at most `steps` sums and products.
    fn counts_items(&self, atom: Atom, steps: u32) -> bool {
        match atom.var().and_then(|var| self.definitions.get(&var)) {
            Some((Op::Id(Id::Global | Id::Local, _), _)) => true,
            Some((Op::Add | Op::Sub | Op::Mul | Op::Or, operands)) if steps > 0 => {
                operands.iter().any(|operand| self.counts_items(*operand, steps - 1))
            }
            _ => false,
        }
    }
}
