//! Appends statements to a function. An operation is folded where it can be, and computed once within its scope.

mod constants;
mod simplify;

use std::collections::HashMap;
use std::mem;

use crate::ir::{Atom, Expr, Failure, Function, Op, Stmt, Type, Var};
use crate::sites::Site;

/// Something that holds from one statement to the end of its list.
#[derive(Clone, Eq, Hash, PartialEq)]
enum Fact {
    /// The value of an operation.
    Computed(Op, Vec<Atom>),
    /// The value of a condition that has been tested.
    Tested(Var),
    /// An index has passed its check against a length.
    Checked([Atom; 2]),
}

/// A list of statements that is waiting for a nested one to be finished.
pub struct Outer {
    list: Vec<Stmt>,
    facts: usize,
}

pub struct Builder<'a> {
    pub function: &'a mut Function,
    /// The place in the source that new statements come from.
    pub site: Site,
    relax_rounding: bool,
    list: Vec<Stmt>,
    definitions: HashMap<Var, (Op, Vec<Atom>)>,
    facts: HashMap<Fact, Atom>,
    /// The keys of `facts`, from the oldest on.
    learnt: Vec<Fact>,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, relax_rounding: bool) -> Self {
        let (definitions, facts) = (HashMap::new(), HashMap::new());
        Self {
            site: function.entry,
            function,
            relax_rounding,
            list: Vec::new(),
            definitions,
            facts,
            learnt: Vec::new(),
        }
    }

    pub fn type_of(&self, atom: Atom) -> Type {
        self.function.type_of(atom)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.list.push(stmt);
    }

    pub fn define(&mut self, ty: Type, expr: Expr) -> Atom {
        let var = self.function.new_var(ty, self.site);
        self.push(Stmt::Let(var, expr));
        Atom::Var(var)
    }

    pub fn apply(&mut self, op: Op, operands: &[Atom]) -> Atom {
        if let Some(folded) = constants::fold(op, operands).or_else(|| self.simplify(op, operands)) {
            return folded;
        }
        let fact = Fact::Computed(op, operands.to_vec());
        if let Some(known) = self.facts.get(&fact) {
            return self.known(*known);
        }
        let ty = match op {
            Op::Compare(_) | Op::Below | Op::Not | Op::Order { .. } | Op::CountBits(_) | Op::Id(..) => Type::Int,
            Op::Convert(ty) | Op::Reinterpret(ty) => ty,
            Op::Select => self.type_of(operands[1]),
            _ => self.type_of(operands[0]),
        };
        let result = self.define(ty, Expr::Apply(op, operands.to_vec()));
        self.definitions.extend(result.var().map(|var| (var, (op, operands.to_vec()))));
        self.learn(fact, result);
        result
    }

    /// Checks an index, unless it is sure to pass.
    pub fn check_index(&mut self, values: [Atom; 2], check: impl FnOnce(&mut Function) -> usize) {
        let is_safe = constants::fold(Op::Below, &values) == Some(Atom::Int(1));
        if !is_safe && !self.facts.contains_key(&Fact::Checked(values)) {
            let check = check(self.function);
            self.push(Stmt::CheckIndex(Failure { check, values }));
            self.learn(Fact::Checked(values), Atom::Int(1));
        }
    }

    /// Notes that a condition has this value for the rest of the current list.
    pub fn assume(&mut self, condition: Atom, holds: bool) {
        if let Atom::Var(var) = condition {
            self.learn(Fact::Tested(var), Atom::Int(holds.into()));
            match self.definition(condition) {
                Some((Op::Not, operands)) => self.assume(operands[0], !holds),
                Some((Op::Compare(relation), operands)) if self.type_of(operands[0]).is_integer() => {
                    let inverse = Fact::Computed(Op::Compare(relation.inverse()), operands);
                    self.learn(inverse, Atom::Int((!holds).into()));
                }
                _ => {}
            }
        }
    }

    /// Returns a condition's value if that has been assumed, and otherwise the condition itself.
    pub fn known(&self, condition: Atom) -> Atom {
        condition.var().and_then(|var| self.facts.get(&Fact::Tested(var)).copied()).unwrap_or(condition)
    }

    /// Starts a nested list.
    pub fn open(&mut self) -> Outer {
        Outer { list: mem::take(&mut self.list), facts: self.learnt.len() }
    }

    /// Returns the nested list, and forgets what was learnt in it.
    pub fn close(&mut self, outer: Outer) -> Vec<Stmt> {
        for fact in self.learnt.drain(outer.facts..) {
            self.facts.remove(&fact);
        }
        mem::replace(&mut self.list, outer.list)
    }

    /// Makes the nested list part of the outer one.
    pub fn splice(&mut self, outer: Outer) {
        let nested = mem::replace(&mut self.list, outer.list);
        self.list.extend(nested);
    }

    pub fn current_list(&mut self) -> &mut Vec<Stmt> {
        &mut self.list
    }

    fn learn(&mut self, fact: Fact, value: Atom) {
        if !self.facts.contains_key(&fact) {
            self.facts.insert(fact.clone(), value);
            self.learnt.push(fact);
        }
    }

    fn definition(&self, atom: Atom) -> Option<(Op, Vec<Atom>)> {
        self.definitions.get(&atom.var()?).cloned()
    }
}
