//! Moves index checks out of loops.
//!
//! A check in a loop keeps the device's compiler from unrolling it and from starting loads early. So the lowest and highest value
//! of each index are computed before the loop. If all are in bounds, a version of the loop without those checks runs. If not, the
//! loop runs as it was written, and fails exactly where the JVM would, if it does at all.
//!
//! The version without checks also computes its indices with operations that cannot overflow. That is worth having even where the
//! user has relaxed the checks, so they are only dropped after this pass has seen them.

mod induction;
mod ranges;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;

use self::ranges::Ranges;
use crate::builder::Builder;
use crate::ir::{self, Atom, Expr, Function, Op, Stmt, Var};

/// A loop with more statements than this is not copied.
const MOST_STATEMENTS: usize = 2000;

pub fn run(function: &mut Function, relax_checks: bool) {
    let mut body = mem::take(&mut function.body);
    visit(function, &mut body, relax_checks, true);
    if relax_checks {
        trust(&mut body, &|_| true, &BTreeSet::new());
    }
    function.body = body;
}

/// Only the outermost and the innermost loops of a nest get two versions, so the code grows at most fourfold.
fn visit(function: &mut Function, list: &mut Vec<Stmt>, relax_checks: bool, is_outermost: bool) {
    let is_candidate = |stmt: &Stmt| {
        let all = || ir::walk(stmt.body());
        matches!(stmt, Stmt::Loop(_))
            && all().nth(MOST_STATEMENTS).is_none()
            && !all().any(Stmt::is_barrier)
            && (is_outermost || !all().any(|inner| matches!(inner, Stmt::Loop(_))))
    };
    let mut last = list.pop_if(|stmt| is_candidate(stmt));
    list.iter_mut().filter_map(Stmt::body_mut).for_each(|body| visit(function, body, relax_checks, is_outermost));
    if let Some(fast) = &mut last {
        let (guard, may_fail, mut checked) = split(function, fast, relax_checks);
        for body in checked.iter_mut().chain([fast]).filter_map(Stmt::body_mut) {
            visit(function, body, relax_checks, false);
        }
        list.extend(guard);
        list.extend(checked.map(|checked| Stmt::If(may_fail, vec![checked])));
    }
    list.extend(last);
}

/// Removes checks from a loop. Returns the statements that come before it, and the condition under which the original loop
/// must run instead, with a copy of that.
fn split(function: &mut Function, fast: &mut Stmt, relax_checks: bool) -> (Vec<Stmt>, Atom, Option<Stmt>) {
    let original = fast.clone();
    let mut out = Builder::new(function, false);
    let mut ranges = Ranges::new(&mut out, &original);
    let (mut proven, mut exact, mut holds) = (HashSet::new(), BTreeSet::new(), Atom::Int(1));
    for stmt in ir::walk(original.body()) {
        if let Stmt::CheckIndex(failure) = stmt
            && let Some(proof) =
                if relax_checks { ranges.without_overflow(failure.values[0]) } else { ranges.in_bounds(failure.values) }
        {
            proven.insert(failure.values);
            exact.extend(proof.exact);
            holds = ranges.both(holds, proof.holds);
        }
    }
    let may_fail = out.apply(Op::Not, &[holds]);
    let guard = mem::take(out.current_list());
    if let Some(body) = fast.body_mut() {
        trust(body, &|values| proven.contains(values), &exact);
    }
    (guard, may_fail, (may_fail != Atom::Int(0)).then(|| renamed(function, original)))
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
