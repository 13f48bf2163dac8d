//! Finds out how a function uses its variables and arrays.

use std::collections::{BTreeMap, BTreeSet};

use crate::interface::{Entry, Request};
use crate::ir::{self, ArrayId, Atom, Expr, Function, Id, Op, Stmt, Var};

#[derive(Clone, Copy, Default)]
pub struct Access {
    pub is_read: bool,
    pub is_written: bool,
    /// Whether each work item of a loop stores to the element with its own index, unless it fails.
    pub is_covered: bool,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    /// The number of loops around the definition, and around the deepest use.
    defined_in: usize,
    used_in: usize,
}

pub struct Usage {
    pub arrays: BTreeMap<ArrayId, Access>,
    pub inputs: BTreeSet<Var>,
    /// Whether a failed work item goes on to the next barrier.
    pub has_reports: bool,
    uses: Vec<Uses>,
}

impl Usage {
    /// `body` is the function's own, or that of some of its lambdas.
    pub fn of(function: &Function, body: &[Stmt], request: &Request) -> Self {
        let mut usage = Self {
            arrays: BTreeMap::new(),
            inputs: function.kept.iter().copied().collect(),
            has_reports: ir::walk(body).any(|stmt| matches!(stmt, Stmt::Report(_))),
            uses: vec![Uses::default(); function.variables.len()],
        };
        usage.count(body, 0);
        let is_input = |var: &usize| usage.uses[*var].count > 0 && function.variables[*var].input.is_some();
        usage.inputs.extend((0..usage.uses.len()).filter(is_input).map(Var));
        if matches!(request.entry, Entry::Loop { dimensions: 1, .. }) {
            usage.find_covered(body);
        }
        usage
    }

    /// Returns whether a variable's expression can stand where it is used, and be computed no more often for that.
    pub fn is_used_once(&self, var: Var) -> bool {
        let uses = self.uses[var.0];
        uses.count == 1 && uses.used_in == uses.defined_in
    }

    fn count(&mut self, list: &[Stmt], loops: usize) {
        for stmt in list {
            let inner = loops + usize::from(matches!(stmt, Stmt::Loop(_)));
            match stmt {
                Stmt::Loop(it) => it.carried.iter().for_each(|it| self.note(&[(it.first, loops), (it.next, inner)])),
                // The index is written twice, in the test and in the report.
                Stmt::CheckIndex(failure) => failure.values.into_iter().for_each(|atom| self.note(&[(atom, loops); 2])),
                _ => stmt.operands().into_iter().for_each(|atom| self.note(&[(atom, loops)])),
            }
            stmt.defined().into_iter().for_each(|var| self.uses[var.0].defined_in = inner);
            let (array, is_read, is_written) = match stmt {
                Stmt::Let(_, Expr::Load(place)) => (place.array, true, false),
                Stmt::Let(_, Expr::Atomic(_, place, _)) => (place.array, true, true),
                Stmt::Store(ir::Place { array, .. }, ..) | Stmt::Clear(array) => (*array, false, true),
                _ => {
                    self.count(stmt.body(), inner);
                    continue;
                }
            };
            let access = self.arrays.entry(array).or_default();
            access.is_read |= is_read;
            access.is_written |= is_written;
        }
    }

    fn note(&mut self, uses: &[(Atom, usize)]) {
        for (var, loops) in uses.iter().filter_map(|(atom, loops)| Some((atom.var()?, *loops))) {
            let uses = &mut self.uses[var.0];
            (uses.count, uses.used_in) = (uses.count + 1, uses.used_in.max(loops));
        }
    }

    /// The body of a loop is one block, which starts with the test of its index. Every `return` goes to a block within it.
    fn find_covered(&mut self, body: &[Stmt]) {
        let statements = body.iter().filter(|stmt| matches!(stmt, Stmt::Block { .. })).flat_map(Stmt::body);
        let mut index = None;
        for stmt in statements {
            match stmt {
                Stmt::Let(var, Expr::Apply(Op::Id(Id::Global, 0), _)) => index = index.or(Some(Atom::Var(*var))),
                Stmt::Store(place, ..) if Some(place.index) == index => {
                    self.arrays.entry(place.array).or_default().is_covered = true;
                }
                _ => {}
            }
        }
    }
}
