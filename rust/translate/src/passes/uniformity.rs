//! Finds out which values and which branches can differ between work items.

use crate::ir::{self, Atom, Collective, Expr, Function, Id, Label, Op, Space, Stmt, Var};

/// The largest set of work items that are sure to agree.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Level {
    Grid,
    Group,
    Item,
}

pub struct Uniformity {
    variables: Vec<Level>,
    /// Who agrees on whether a statement runs, for each in the order of `ir::walk`. That of a loop is about its iterations.
    pub control: Vec<Level>,
}

struct OpenBlock<'a> {
    label: Label,
    results: &'a [Var],
    /// Who agrees on having jumped to its end so far.
    left: Level,
}

struct Analysis<'a> {
    function: &'a Function,
    found: Uniformity,
    open: Vec<OpenBlock<'a>>,
    position: usize,
    has_changed: bool,
}

impl Uniformity {
    pub fn of(function: &Function) -> Self {
        let control = vec![Level::Grid; ir::walk(&function.body).count()];
        let found = Self { variables: vec![Level::Grid; function.variables.len()], control };
        let mut analysis = Analysis { function, found, open: Vec::new(), position: 0, has_changed: true };
        while analysis.has_changed {
            (analysis.position, analysis.has_changed) = (0, false);
            analysis.list(&function.body, Level::Grid);
        }
        analysis.found
    }

    pub fn level(&self, atom: Atom) -> Level {
        atom.var().map_or(Level::Grid, |var| self.variables[var.0])
    }

    pub fn of_operands(&self, stmt: &Stmt) -> Level {
        stmt.operands().into_iter().map(|atom| self.level(atom)).fold(Level::Grid, Level::max)
    }
}

impl<'a> Analysis<'a> {
    fn list(&mut self, list: &'a [Stmt], enclosing: Level) {
        for stmt in list {
            let position = self.position;
            let here = self.after_jumps(enclosing).max(self.found.control[position]);
            self.found.control[position] = here;
            self.position += 1;
            match stmt {
                Stmt::Let(var, Expr::Collective(Collective::Sum, _)) => self.raise(*var, Level::Group),
                Stmt::Let(var, expr) => self.raise(*var, self.own_level(expr).max(self.found.of_operands(stmt))),
                Stmt::If(condition, arm) => self.list(arm, here.max(self.found.level(*condition))),
                Stmt::Block { label, results, body } => {
                    self.open.push(OpenBlock { label: *label, results, left: Level::Grid });
                    self.list(body, here);
                    let left = self.open.pop().map_or(Level::Item, |block| block.left);
                    results.iter().for_each(|var| self.raise(*var, left));
                }
                Stmt::Jump(label, atoms) => {
                    let Some(block) = self.open.iter_mut().rfind(|block| block.label == *label) else { continue };
                    block.left = block.left.max(here);
                    block.results.iter().zip(atoms).for_each(|(var, atom)| self.raise(*var, self.found.level(*atom)));
                }
                Stmt::Loop(it) => {
                    for it in &it.carried {
                        self.raise(it.var, self.found.level(it.first).max(self.found.level(it.next)));
                    }
                    self.list(&it.body, here);
                    // Those who have left the loop take no part in its next iteration.
                    let next = self.after_jumps(here);
                    self.has_changed |= next > here;
                    self.found.control[position] = next;
                }
                _ => {}
            }
        }
    }

    fn own_level(&self, expr: &Expr) -> Level {
        match expr {
            Expr::Apply(Op::Id(Id::Global | Id::Local, _), _) => Level::Item,
            Expr::Apply(Op::Id(Id::Group, _), _) => Level::Group,
            Expr::Apply(..) => Level::Grid,
            // Work items that load from one place get one value, unless they race with a store.
            Expr::Load(place) => match self.function.arrays[place.array.0].space {
                Space::Global(_) | Space::GlobalPresence(_) => Level::Grid,
                Space::Local(_) => Level::Group,
                Space::Private(_) | Space::Parameter(_) => Level::Item,
            },
            Expr::Atomic(..) | Expr::Collective(..) | Expr::HasFailed => Level::Item,
        }
    }

    fn after_jumps(&self, enclosing: Level) -> Level {
        self.open.iter().map(|block| block.left).fold(enclosing, Level::max)
    }

    fn raise(&mut self, var: Var, level: Level) {
        self.has_changed |= level > self.found.variables[var.0];
        self.found.variables[var.0] = self.found.variables[var.0].max(level);
    }
}
