//! Moves index checks out of loops.
//!
//! A check in a loop keeps the device's compiler from unrolling it and from starting loads early. So the lowest and highest value
//! of each index are computed before the loop. If all are in bounds, a version of the loop without those checks runs. If not, the
//! loop runs as it was written, and fails exactly where the JVM would, if it does at all. If the loop has barriers, the
//! bounds cover the whole group, so that all of its work items choose the same version.
//!
//! The version without checks also computes its indices with operations that cannot overflow. That is worth having even where the
//! user has relaxed the checks, so they are only dropped after this pass has seen them.

mod induction;
mod ranges;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::{mem, slice};

use self::ranges::{Proof, Ranges};
use crate::builder::Builder;
use crate::ir::{self, Atom, Element, Expr, Function, Lambda, Loop, Op, Place, Primitive, Role, Stmt, Var};

/// A loop with more statements than this is not copied.
const MOST_STATEMENTS: usize = 2000;
/// A compiler for processors copies all the code that follows a barrier in a branch, so each such loop can double the kernel.
const MOST_BARRIER_LOOPS: usize = 2;

struct Hoister<'a> {
    function: &'a mut Function,
    relax_checks: bool,
    /// The function as it came, from which the bounds for a loop with barriers are computed.
    whole: Vec<Stmt>,
    barrier_loops_left: usize,
}

pub fn run(function: &mut Function, relax_checks: bool) {
    let mut body = mem::take(&mut function.body);
    let splits_barriers = !relax_checks && is_small(&body) && ir::has_barrier(&body);
    let (whole, barrier_loops_left) =
        if splits_barriers { (body.clone(), MOST_BARRIER_LOOPS) } else { (Vec::new(), 0) };
    Hoister { function, relax_checks, whole, barrier_loops_left }.visit(&mut body, true);
    if relax_checks {
        trust(&mut body, &|_| true, &BTreeSet::new());
    }
    function.body = body;
}

/// Does the same for an algorithm's lambda, whose loop over a tile of indices is written in C. It returns a version of the lambda
/// without checks, and the test that allows it. The algorithm unrolls that version, so a long lambda gets none.
pub fn out_of_tiles(function: &mut Function) -> Vec<Lambda> {
    if !ir::is_cheap(&function.body) {
        return Vec::new();
    }
    let (mut unchecked, site) = (function.body.clone(), function.entry);
    let array = function.new_parameter("result", Element::Primitive(Primitive::Int));
    let (original, mut out) = (unchecked.clone(), Builder::new(function, false));
    let holds = remove_checks(&mut unchecked, &mut Ranges::for_tile(&mut out, &original), Ranges::in_bounds);
    out.push(Stmt::Store(Place { array, index: Atom::Int(0), leaf: None }, holds, site));
    let test = mem::take(out.current_list());
    vec![Lambda { role: Role::UncheckedElement, body: unchecked }, Lambda { role: Role::IsSafe, body: test }]
}

/// Removes the checks that `prove` has a proof for, and returns the condition under which all those proofs hold.
fn remove_checks<'a, 'b>(
    list: &mut Vec<Stmt>,
    ranges: &mut Ranges<'a, 'b>,
    prove: impl Fn(&mut Ranges<'a, 'b>, [Atom; 2]) -> Option<Proof>,
) -> Atom {
    let (mut proven, mut exact, mut holds) = (HashSet::new(), BTreeSet::new(), Atom::Int(1));
    for stmt in ir::walk(list) {
        if let Stmt::CheckIndex(failure) = stmt
            && let Some(proof) = prove(ranges, failure.values)
        {
            proven.insert(failure.values);
            exact.extend(proof.exact);
            holds = ranges.both(holds, proof.holds);
        }
    }
    trust(list, &|values| proven.contains(values), &exact);
    holds
}

fn is_small(list: &[Stmt]) -> bool {
    ir::walk(list).nth(MOST_STATEMENTS).is_none()
}

impl Hoister<'_> {
    /// Only the outermost and the innermost loops of a nest get two versions, so the code grows at most fourfold.
    fn visit(&mut self, list: &mut Vec<Stmt>, is_outermost: bool) {
        let Some((last, earlier)) = list.split_last_mut() else { return };
        earlier.iter_mut().filter_map(Stmt::body_mut).for_each(|body| self.visit(body, is_outermost));
        if !self.is_candidate(last, is_outermost) {
            return last.body_mut().into_iter().for_each(|body| self.visit(body, is_outermost));
        }
        let (mut guard, may_fail, mut checked) = self.split(last);
        for body in checked.iter_mut().chain([last]).filter_map(Stmt::body_mut) {
            self.visit(body, false);
        }
        guard.extend(checked.map(|checked| Stmt::If(may_fail, vec![checked])));
        let place = list.len() - 1;
        list.splice(place..place, guard);
    }

    fn is_candidate(&self, stmt: &Stmt, is_outermost: bool) -> bool {
        let Stmt::Loop(Loop { body, .. }) = stmt else { return false };
        if !is_small(body) {
            false
        } else if ir::has_barrier(body) {
            is_outermost && self.barrier_loops_left > 0
        } else {
            is_outermost || !ir::walk(body).any(|inner| matches!(inner, Stmt::Loop(_)))
        }
    }

    /// Removes checks from a loop. Returns the statements that come before it, and the condition under which the original loop
    /// must run instead, with a copy of that.
    fn split(&mut self, fast: &mut Stmt) -> (Vec<Stmt>, Atom, Option<Stmt>) {
        let (original, relax_checks) = (fast.clone(), self.relax_checks);
        let has_barrier = ir::has_barrier(original.body());
        let mut out = Builder::new(self.function, false);
        let mut ranges = if has_barrier {
            Ranges::for_group(&mut out, &self.whole)
        } else {
            Ranges::new(&mut out, slice::from_ref(&original))
        };
        let prove = |ranges: &mut Ranges<'_, '_>, values: [Atom; 2]| {
            if relax_checks { ranges.without_overflow(values[0]) } else { ranges.in_bounds(values) }
        };
        let holds = fast.body_mut().map_or(Atom::Int(1), |body| remove_checks(body, &mut ranges, prove));
        let may_fail = out.apply(Op::Not, &[holds]);
        let guard = mem::take(out.current_list());
        let checked = (may_fail != Atom::Int(0)).then(|| renamed(self.function, original));
        self.barrier_loops_left -= usize::from(has_barrier && checked.is_some());
        (guard, may_fail, checked)
    }
}

fn trust(list: &mut Vec<Stmt>, is_proven: &dyn Fn(&[Atom; 2]) -> bool, exact: &BTreeSet<Var>) {
    list.retain(|stmt| !matches!(stmt, Stmt::CheckIndex(failure) if is_proven(&failure.values)));
    for stmt in list {
        match stmt {
            Stmt::Let(var, Expr::Apply(op @ Op::Add, _)) if exact.contains(var) => *op = Op::ExactAdd,
            Stmt::Let(var, Expr::Apply(op @ Op::Sub, _)) if exact.contains(var) => *op = Op::ExactSub,
            Stmt::Let(var, Expr::Apply(op @ Op::Mul, _)) if exact.contains(var) => *op = Op::ExactMul,
            _ => stmt.body_mut().into_iter().for_each(|body| trust(body, is_proven, exact)),
        }
    }
}

/// Gives everything that a statement defines a new variable or label.
fn renamed(function: &mut Function, stmt: Stmt) -> Stmt {
    let mut copy = [stmt];
    let vars: HashMap<_, _> = ir::walk(&copy).flat_map(Stmt::defined).map(|var| (var, function.copy_of(var))).collect();
    let mut labels = HashMap::new();
    ir::walk_mut(&mut copy, &mut |stmt| {
        for atom in stmt.operands_mut() {
            *atom = atom.var().and_then(|var| vars.get(&var)).map_or(*atom, |var| Atom::Var(*var));
        }
        match stmt {
            Stmt::Let(var, _) => *var = vars[var],
            Stmt::Loop(it) => it.carried.iter_mut().for_each(|it| it.var = vars[&it.var]),
            Stmt::Jump(label, _) => *label = *labels.get(label).unwrap_or(label),
            Stmt::Block { label, results, .. } => {
                *label = *labels.entry(*label).or_insert(function.new_label());
                results.iter_mut().for_each(|var| *var = vars[var]);
            }
            _ => {}
        }
    });
    let [copy] = copy;
    copy
}
