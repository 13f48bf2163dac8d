//! Merges the values that reach one point by different paths. This is where SSA form gets its phi functions.

use std::collections::BTreeMap;

use super::value::{Case, Kind, Value};
use super::{Inliner, Result};
use crate::ir::{ArrayId, Atom, Carried, Op, Var};

/// How different numbers become one.
pub enum Joint<'a> {
    /// There are two paths, and the first is taken if the condition holds.
    Choice(Atom),
    /// The paths jump to the end of a block. Each difference becomes a result, and each path passes a number for it.
    Block { first_inside: Var, results: &'a mut Vec<Var>, passed: &'a mut [Vec<Atom>] },
    /// Only the cases and the types of the merged value matter.
    Shape,
}

impl Inliner<'_> {
    pub(super) fn merge_all(&mut self, arrivals: &[Vec<Value>], joint: &mut Joint<'_>) -> Result<Vec<Value>> {
        let count = arrivals[0].len();
        if arrivals.iter().any(|values| values.len() != count) {
            return Err(self.damaged("paths meet with stacks of different heights"));
        }
        (0..count).map(|at| self.merge(&arrivals.iter().map(|it| it.get(at)).collect::<Vec<_>>(), joint)).collect()
    }

    /// A path has no value for a part of a case that does not occur on it.
    pub(super) fn merge(&mut self, values: &[Option<&Value>], joint: &mut Joint<'_>) -> Result<Value> {
        self.spend(values.len())?;
        match values.iter().flatten().next() {
            Some(Value::Number(_)) => {
                let atoms = values.iter().map(|it| it.map(|value| self.number(value)).transpose());
                self.join(&atoms.collect::<Result<Vec<_>>>()?, joint).map(Value::Number)
            }
            Some(Value::Reference(_)) => self.merge_references(values, joint),
            first => Ok(first.map_or(Value::Nothing, |it| (*it).clone())),
        }
    }

    fn merge_references(&mut self, values: &[Option<&Value>], joint: &mut Joint<'_>) -> Result<Value> {
        let mut by_tag = BTreeMap::<i32, Vec<Option<&Case>>>::new();
        let mut tags = vec![None; values.len()];
        for (path, value) in values.iter().enumerate().filter_map(|(path, it)| Some((path, (*it)?))) {
            tags[path] = Some(self.reference(value)?.tag);
            for case in value.cases() {
                by_tag.entry(case.tag).or_insert_with(|| vec![None; values.len()])[path] = Some(case);
            }
        }
        let mut cases = Vec::new();
        for alike in by_tag.values() {
            self.spend(alike.len())?;
            let Some(first) = alike.iter().flatten().next() else { continue };
            let part = |at: usize| alike.iter().map(|case| (*case)?.parts.get(at)).collect::<Vec<_>>();
            let parts = (0..first.parts.len()).map(|at| self.merge(&part(at), joint)).collect::<Result<_>>()?;
            cases.push(Case { tag: first.tag, kind: first.kind.clone(), parts });
        }
        let tag = self.join(&tags, joint)?;
        Ok(Value::among(tag, cases))
    }

    fn join(&mut self, atoms: &[Option<Atom>], joint: &mut Joint<'_>) -> Result<Atom> {
        let first = atoms.iter().flatten().next().copied().unwrap_or(Atom::Int(0));
        let (ty, is_same) = (self.out.type_of(first), atoms.iter().flatten().all(|atom| *atom == first));
        let function = &mut *self.out.function;
        Ok(match joint {
            Joint::Choice(_) | Joint::Shape if is_same => first,
            Joint::Choice(condition) => self.out.apply(Op::Select, &[*condition, first, atoms[1].unwrap_or(first)]),
            Joint::Shape => Atom::Var(function.new_var(ty, self.out.site)),
            Joint::Block { first_inside, .. }
                if is_same
                    && first
                        .var()
                        .is_none_or(|var| var < *first_inside || function.variables[var.0].input.is_some()) =>
            {
                first
            }
            Joint::Block { results, passed, .. } => {
                let var = function.new_var(ty, self.out.site);
                let name = atoms.iter().flatten().find_map(|atom| function.variables[atom.var()?.0].name.clone());
                function.variables[var.0].name = name;
                results.push(var);
                passed.iter_mut().zip(atoms).for_each(|(list, atom)| list.push(atom.unwrap_or(ty.zero())));
                Atom::Var(var)
            }
        })
    }

    /// Returns a value of this shape for the head of a loop, with a new carried variable for each number in it.
    pub(super) fn carry(&mut self, shape: &Value, carried: &mut Vec<Carried>) -> Result<Value> {
        self.spend(1)?;
        let mut fresh = |this: &mut Self, like: Atom| {
            let ty = this.out.type_of(like);
            let var = this.out.function.new_var(ty, this.out.site);
            carried.push(Carried { var, first: ty.zero(), next: ty.zero() });
            Atom::Var(var)
        };
        Ok(match shape {
            Value::Number(atom) => Value::Number(fresh(self, *atom)),
            Value::Reference(reference) => {
                let tag = if reference.cases.len() > 1 { fresh(self, reference.tag) } else { reference.tag };
                let mut cases = reference.cases.clone();
                for part in cases.iter_mut().flat_map(|case| &mut case.parts) {
                    *part = self.carry(part, carried)?;
                }
                Value::among(tag, cases)
            }
            other => other.clone(),
        })
    }
}

/// Pairs each carried variable of `head` with its number in `value`. Returns false if `value` has a case that `head` lacks.
pub fn assign(head: &Value, value: &Value, pair: &mut impl FnMut(Var, Atom)) -> bool {
    let mut numbers = |to: Atom, from: Atom| to.var().into_iter().for_each(|var| pair(var, from));
    match (head, value) {
        (Value::Number(to), Value::Number(from)) => numbers(*to, *from),
        (Value::Reference(to), Value::Reference(from)) => {
            numbers(to.tag, from.tag);
            return from.cases.iter().all(|case| match to.cases.binary_search_by_key(&case.tag, |it| it.tag) {
                Ok(at) => to.cases[at].parts.iter().zip(&case.parts).all(|(to, from)| assign(to, from, pair)),
                Err(_) => false,
            });
        }
        _ => {}
    }
    true
}

/// Returns whether a value refers to one of these arrays, at any depth.
pub fn holds_any(value: &Value, arrays: &[ArrayId]) -> bool {
    value.cases().iter().any(|case| {
        matches!(&*case.kind, Kind::Array { array, .. } if arrays.contains(array))
            || case.parts.iter().any(|part| holds_any(part, arrays))
    })
}
