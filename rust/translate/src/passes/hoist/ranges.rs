//! Writes code that computes, before a loop, the lowest and highest value that an `int` can have within it.
//!
//! The bounds are longs, so that they do not overflow where the `int` would. Each comes with the condition under which it holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::induction::{Counter, Counters, Definitions};
use crate::builder::Builder;
use crate::ir::{self, Atom, Id, Op, Relation, Stmt, Type, Var};

#[derive(Clone)]
pub struct Proof {
    pub holds: Atom,
    /// The sums and products that cannot overflow if the condition holds.
    pub exact: BTreeSet<Var>,
}

#[derive(Clone)]
struct Range {
    low: Option<Atom>,
    high: Option<Atom>,
    proof: Proof,
}

impl Range {
    fn between(low: Option<Atom>, high: Option<Atom>) -> Self {
        Self { low, high, proof: Proof { holds: Atom::Int(1), exact: BTreeSet::new() } }
    }
}

pub struct Ranges<'a, 'b> {
    out: &'a mut Builder<'b>,
    inside: HashSet<Var>,
    definitions: Definitions<'a>,
    counters: Counters,
    ranges: HashMap<Var, Range>,
    invariants: HashMap<Var, Option<Atom>>,
    scope: Scope,
}

/// Whom the bounds must hold for.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    WorkItem,
    /// All work items of the group, so that they all compute the same ones.
    Group,
    /// All indices from `Id::First` to `Id::Last`.
    Tile,
}

impl<'a, 'b> Ranges<'a, 'b> {
    /// Gives bounds for the whole group. They are computed from the kernel's parameters and the group's place alone.
    pub fn for_group(out: &'a mut Builder<'b>, whole_function: &'a [Stmt]) -> Self {
        Self { scope: Scope::Group, ..Self::new(out, whole_function) }
    }

    pub fn for_tile(out: &'a mut Builder<'b>, lambda: &'a [Stmt]) -> Self {
        Self { scope: Scope::Tile, ..Self::new(out, lambda) }
    }

    pub fn new(out: &'a mut Builder<'b>, nest: &'a [Stmt]) -> Self {
        let (definitions, mut counters) = (ir::definitions(nest), Counters::default());
        for stmt in ir::walk(nest) {
            if let Stmt::Loop(it) = stmt {
                counters.add(it, &definitions);
            }
        }
        let inside = ir::walk(nest).flat_map(Stmt::defined).collect();
        Self {
            out,
            inside,
            definitions,
            counters,
            ranges: HashMap::new(),
            invariants: HashMap::new(),
            scope: Scope::WorkItem,
        }
    }

    /// Returns `None` if the index cannot be shown to be in bounds under any condition.
    pub fn in_bounds(&mut self, [index, length]: [Atom; 2]) -> Option<Proof> {
        let (mut range, length) = (self.range(index), self.range(length));
        let (low, high, least_length) = (range.low?, range.high?, length.low?);
        self.include(&mut range.proof, length.proof);
        self.require(&mut range.proof, low, Relation::Ge, Atom::Long(0));
        self.require(&mut range.proof, high, Relation::Lt, least_length);
        (range.proof.holds != Atom::Int(0)).then_some(range.proof)
    }

    /// Returns the condition under which an index is computed without overflow, if that lets a loop step through addresses.
    pub fn without_overflow(&mut self, index: Atom) -> Option<Proof> {
        let proof = self.range(index).proof;
        let steps = self.counters.by_var.values().any(|counter| proof.exact.contains(&counter.next));
        (steps && proof.holds != Atom::Int(0)).then_some(proof)
    }

    pub fn both(&mut self, first: Atom, second: Atom) -> Atom {
        match (first, second) {
            (Atom::Int(1), other) | (other, Atom::Int(1)) => other,
            (Atom::Int(0), _) | (_, Atom::Int(0)) => Atom::Int(0),
            _ if first == second => first,
            _ => self.out.apply(Op::And, &[first, second]),
        }
    }

    fn range(&mut self, atom: Atom) -> Range {
        let unknown = Range::between(None, None);
        if self.out.type_of(atom) != Type::Int {
            return unknown;
        } else if let Some(value) = self.invariant(atom) {
            let wide = Some(self.out.apply(Op::Convert(Type::Long), &[value]));
            return Range::between(wide, wide);
        }
        let Some(var) = atom.var() else { return unknown };
        if !self.ranges.contains_key(&var) {
            // A counter's limit may depend on the counter.
            self.ranges.insert(var, unknown.clone());
            let range = match (self.counters.by_var.get(&var), self.definitions.get(&var)) {
                (Some(counter), _) => self.of_counter(*counter),
                (_, Some((op, operands))) => self.of_operation(var, *op, operands),
                _ => None,
            };
            self.ranges.insert(var, range.unwrap_or(unknown));
        }
        self.ranges[&var].clone()
    }

    /// Returns the same value for use before the loop, if the loop does not change it.
    fn invariant(&mut self, atom: Atom) -> Option<Atom> {
        let Some(var) = atom.var().filter(|var| self.inside.contains(var)) else {
            return Some(atom);
        };
        if !self.invariants.contains_key(&var) {
            let (op, operands) = *self.definitions.get(&var)?;
            // An operation that was exact within the loop may overflow where the loop does not run.
            let op = match op {
                Op::ExactAdd => Op::Add,
                Op::ExactSub => Op::Sub,
                Op::ExactMul => Op::Mul,
                Op::Id(Id::Global | Id::Local, _) if self.scope != Scope::WorkItem => return None,
                _ => op,
            };
            let is_safe = op.can_speculate() || matches!(operands, [_, Atom::Int(1..)]);
            let operands: Option<Vec<_>> = operands.iter().map(|operand| self.invariant(*operand)).collect();
            let value = operands.filter(|_| is_safe).map(|operands| self.out.apply(op, &operands));
            self.invariants.insert(var, value);
        }
        self.invariants[&var]
    }

    fn of_counter(&mut self, counter: Counter) -> Option<Range> {
        let (first, limit, step) = (self.range(counter.first), self.range(counter.limit), self.range(counter.step));
        let (mut least_step, mut most_step) = (step.low?, step.high?);
        if counter.subtracts {
            (least_step, most_step) = (self.out.apply(Op::Neg, &[most_step]), self.out.apply(Op::Neg, &[least_step]));
        }
        let gap = Atom::Long(matches!(counter.relation, Relation::Lt | Relation::Gt).into());
        let mut proof = first.proof;
        self.include(&mut proof, limit.proof);
        self.include(&mut proof, step.proof);
        let (low, high) = match counter.relation {
            Relation::Lt | Relation::Le => {
                let mut high = self.out.apply(Op::Sub, &[limit.high?, gap]);
                if let (Some(start), Atom::Long(2..)) = (first.low, least_step)
                    && (first.low, least_step) == (first.high, most_step)
                {
                    // A loop over tiles stops short of its limit, and the indices within its last tile rely on that.
                    let distance = self.out.apply(Op::Sub, &[high, start]);
                    let short_by = self.out.apply(Op::Rem, &[distance, least_step]);
                    high = self.out.apply(Op::Sub, &[high, short_by]);
                }
                let beyond = self.out.apply(Op::Add, &[high, most_step]);
                self.require(&mut proof, least_step, Relation::Ge, Atom::Long(0));
                self.require(&mut proof, beyond, Relation::Le, Atom::Long(i32::MAX.into()));
                (first.low, Some(high))
            }
            Relation::Gt | Relation::Ge => {
                let low = self.out.apply(Op::Add, &[limit.low?, gap]);
                let beyond = self.out.apply(Op::Add, &[low, least_step]);
                self.require(&mut proof, most_step, Relation::Le, Atom::Long(0));
                self.require(&mut proof, beyond, Relation::Ge, Atom::Long(i32::MIN.into()));
                (Some(low), first.high)
            }
            Relation::Eq | Relation::Ne => return None,
        };
        self.mark_exact(&mut proof, counter.next);
        Some(Range { low, high, proof })
    }

    fn of_operation(&mut self, var: Var, op: Op, operands: &[Atom]) -> Option<Range> {
        let up_to = |high: i64| Some(Range::between(Some(Atom::Long(0)), Some(Atom::Long(high))));
        if let Some(range) = self.of_clamp(op, operands) {
            return Some(range);
        }
        let (left, right) = match (op, operands) {
            (Op::Id(id, dimension), _) => return Some(self.of_id(id, dimension)),
            (Op::Copy, &[value]) => return Some(self.range(value)),
            (Op::And, &[_, Atom::Int(mask @ 0..)] | &[Atom::Int(mask @ 0..), _]) => return up_to(mask.into()),
            (Op::UnsignedShr, &[_, Atom::Int(distance @ 1..32)]) => return up_to((u32::MAX >> distance).into()),
            (Op::Shl, &[value, Atom::Int(distance @ 0..31)]) => {
                return self.of_operation(var, Op::Mul, &[value, Atom::Int(1 << distance)]);
            }
            (Op::Mul | Op::ExactMul, &[factor @ Atom::Int(_), value]) => (value, factor),
            (_, &[left, right]) => (left, right),
            _ => return None,
        };
        let (a, b) = (self.range(left), self.range(right));
        let mut proof = a.proof;
        self.include(&mut proof, b.proof);
        let mut apply = |op: Op, a: Option<Atom>, b: Option<Atom>| Some(self.out.apply(op, &[a?, b?]));
        let (low, high) = match (op, right) {
            (Op::Min, _) => (apply(op, a.low, b.low), apply(op, a.high, b.high).or(a.high).or(b.high)),
            (Op::Max, _) => (apply(op, a.low, b.low).or(a.low).or(b.low), apply(op, a.high, b.high)),
            (Op::Div, Atom::Int(1..)) => (apply(op, a.low, b.low), apply(op, a.high, b.high)),
            (Op::Shr, Atom::Int(0..32)) => (apply(op, a.low, Some(right)), apply(op, a.high, Some(right))),
            (Op::Add | Op::ExactAdd, _) => (apply(Op::Add, a.low, b.low), apply(Op::Add, a.high, b.high)),
            (Op::Sub | Op::ExactSub, _) => (apply(Op::Sub, a.low, b.high), apply(Op::Sub, a.high, b.low)),
            (Op::Mul | Op::ExactMul, Atom::Int(..0)) => (apply(Op::Mul, a.high, b.low), apply(Op::Mul, a.low, b.low)),
            (Op::Mul | Op::ExactMul, _) => {
                let bounds = (apply(Op::Mul, a.low, b.low), apply(Op::Mul, a.high, b.high));
                if right.var().is_some() {
                    self.require(&mut proof, a.low?, Relation::Ge, Atom::Long(0));
                    self.require(&mut proof, b.low?, Relation::Ge, Atom::Long(0));
                }
                bounds
            }
            (Op::Rem, _) => {
                let high = apply(Op::Sub, b.high, Some(Atom::Long(1)));
                self.require(&mut proof, a.low?, Relation::Ge, Atom::Long(0));
                self.require(&mut proof, b.low?, Relation::Ge, Atom::Long(1));
                (Some(Atom::Long(0)), high)
            }
            _ => return None,
        };
        if !matches!(op, Op::Min | Op::Max | Op::Div | Op::Shr | Op::Rem) {
            self.require(&mut proof, low?, Relation::Ge, Atom::Long(i32::MIN.into()));
            self.require(&mut proof, high?, Relation::Le, Atom::Long(i32::MAX.into()));
            self.mark_exact(&mut proof, var);
        }
        Some(Range { low, high, proof })
    }

    /// Returns the range of a global or local id within the scope.
    fn of_id(&mut self, id: Id, dimension: u8) -> Range {
        let mut wide = |id| {
            let value = self.out.apply(Op::Id(id, dimension), &[]);
            self.out.apply(Op::Convert(Type::Long), &[value])
        };
        if self.scope == Scope::Tile {
            return Range::between(Some(wide(Id::First)), Some(wide(Id::Last)));
        }
        let [size, group] = [Id::GroupSize, Id::Group].map(wide);
        let low = if id == Id::Global { self.out.apply(Op::Mul, &[group, size]) } else { Atom::Long(0) };
        let end = self.out.apply(Op::Add, &[low, size]);
        let high = self.out.apply(Op::Sub, &[end, Atom::Long(1)]);
        let mut range = Range::between(Some(low), Some(high));
        self.require(&mut range.proof, high, Relation::Le, Atom::Long(i32::MAX.into()));
        range
    }

    /// The bounds of `min(max(value, low), high)` say enough, and cost far less than the range of the value.
    fn of_clamp(&mut self, outer: Op, operands: &[Atom]) -> Option<Range> {
        let (value, outer_bound) = self.value_and_bound(operands).filter(|_| matches!(outer, Op::Min | Op::Max))?;
        let (inner, operands) = *self.definitions.get(&value.var()?)?;
        let (_, inner_bound) =
            self.value_and_bound(operands).filter(|_| matches!(inner, Op::Min | Op::Max) && inner != outer)?;
        let [outer_bound, inner_bound] =
            [outer_bound, inner_bound].map(|it| self.out.apply(Op::Convert(Type::Long), &[it]));
        let other = self.out.apply(outer, &[inner_bound, outer_bound]);
        let (low, high) = if outer == Op::Min { (other, outer_bound) } else { (outer_bound, other) };
        Some(Range::between(Some(low), Some(high)))
    }

    /// Of two operands, it returns one that the loop changes and one that it does not.
    fn value_and_bound(&mut self, operands: &[Atom]) -> Option<(Atom, Atom)> {
        let &[left, right] = operands else { return None };
        self.invariant(right).map(|bound| (left, bound)).or_else(|| Some((right, self.invariant(left)?)))
    }

    fn mark_exact(&self, proof: &mut Proof, var: Var) {
        proof.exact.extend(Some(var).filter(|var| !self.counters.before_tests.contains(var)));
    }

    fn include(&mut self, proof: &mut Proof, other: Proof) {
        proof.holds = self.both(proof.holds, other.holds);
        proof.exact.extend(other.exact);
    }

    fn require(&mut self, proof: &mut Proof, left: Atom, relation: Relation, right: Atom) {
        let condition = self.out.apply(Op::Compare(relation), &[left, right]);
        proof.holds = self.both(proof.holds, condition);
    }
}
