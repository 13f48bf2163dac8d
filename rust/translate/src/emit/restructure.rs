//! Turns jumps out of blocks into what C has without `goto`, which has broken some drivers' compilers.
//!
//! Most jumps vanish, because they stand where control would reach the block's end anyway once an `if` has an `else`. The others
//! leave a loop, or a `do { } while (0)` that is put around their block.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ir::{self, Atom, Label, Loop, Stmt, Var};

/// After this many levels of `else`, jumps are used, so that a long chain of conditions stays flat.
const MOST_ELSES: usize = 8;

/// Stands for the whole kernel. The function's own labels count up from 1.
const KERNEL: Label = Label(0);

pub enum Item<'a> {
    /// A statement that holds no others and is no jump.
    Plain(&'a Stmt),
    Declare(&'a [Var]),
    Assign(Var, Atom),
    If {
        condition: Atom,
        then: Vec<Item<'a>>,
        otherwise: Vec<Item<'a>>,
    },
    /// Something that `break` leaves: a loop, or else a body that runs once.
    Scope {
        label: Label,
        repeats: Option<&'a Loop>,
        body: Vec<Item<'a>>,
    },
    Leave(Label),
    Return,
}

#[derive(Default)]
struct Restructurer<'a> {
    results: HashMap<Label, &'a [Var]>,
    /// The blocks after which the kernel ends.
    final_blocks: HashSet<Label>,
    /// For each block, the loop that it ends with, while that loop is being written.
    ending_loops: HashMap<Label, Label>,
    left: HashSet<Label>,
    loops: usize,
}

pub fn run(body: &[Stmt]) -> Vec<Item<'_>> {
    Restructurer::default().list(body, Some(KERNEL), 0)
}

/// Returns the scopes outside these items that they leave.
pub fn escapes(items: &[Item<'_>]) -> BTreeSet<Label> {
    let of_one = |item: &Item<'_>| match item {
        Item::Leave(label) => BTreeSet::from([*label]),
        Item::If { then, otherwise, .. } => &escapes(then) | &escapes(otherwise),
        Item::Scope { label, body, .. } => &escapes(body) - &BTreeSet::from([*label]),
        _ => BTreeSet::new(),
    };
    items.iter().flat_map(of_one).collect()
}

/// Returns whether the items leave a scope from within another one, which takes a flag.
pub fn leaves_from_within(items: &[Item<'_>], scope: Label) -> bool {
    items.iter().any(|item| match item {
        Item::If { then, otherwise, .. } => leaves_from_within(then, scope) || leaves_from_within(otherwise, scope),
        Item::Scope { body, .. } => escapes(body).contains(&scope),
        _ => false,
    })
}

impl<'a> Restructurer<'a> {
    /// `end` is the block whose end comes right after this list, if there is one.
    fn list(&mut self, list: &'a [Stmt], end: Option<Label>, elses: usize) -> Vec<Item<'a>> {
        let mut out = Vec::new();
        for (at, stmt) in list.iter().enumerate() {
            let rest = &list[at + 1..];
            match stmt {
                Stmt::If(condition, arm) if elses < MOST_ELSES && self.reaches(arm, end) => {
                    let (then, otherwise) = (self.list(arm, end, elses + 1), self.list(rest, end, elses + 1));
                    out.push(Item::If { condition: *condition, then, otherwise });
                    break;
                }
                Stmt::If(condition, arm) => {
                    out.push(Item::If { condition: *condition, then: self.list(arm, None, 0), otherwise: Vec::new() });
                }
                Stmt::Block { label, results, body } => {
                    let is_last = match rest {
                        [] => end == Some(KERNEL),
                        [Stmt::Jump(next, _)] => self.final_blocks.contains(next),
                        _ => false,
                    };
                    self.block(*label, results, body, is_last, &mut out);
                }
                Stmt::Jump(label, atoms) => {
                    out.extend(self.results[label].iter().zip(atoms).map(|(var, atom)| Item::Assign(*var, *atom)));
                    if end == Some(*label) {
                        break;
                    } else if self.final_blocks.contains(label) {
                        out.push(Item::Return);
                    } else {
                        let scope = *self.ending_loops.get(label).unwrap_or(label);
                        self.left.insert(scope);
                        out.push(Item::Leave(scope));
                    }
                }
                Stmt::Loop(it) => out.push(self.repeat(it, end)),
                _ => out.push(Item::Plain(stmt)),
            }
        }
        out
    }

    fn block(&mut self, label: Label, results: &'a [Var], body: &'a [Stmt], is_last: bool, out: &mut Vec<Item<'a>>) {
        self.results.insert(label, results);
        if is_last {
            self.final_blocks.insert(label);
        }
        let body = self.list(body, Some(label), 0);
        out.push(Item::Declare(results));
        if self.left.contains(&label) {
            out.push(Item::Scope { label, repeats: None, body });
        } else {
            out.extend(body);
        }
    }

    fn repeat(&mut self, it: &'a Loop, end: Option<Label>) -> Item<'a> {
        self.loops += 1;
        let label = Label(usize::MAX - self.loops);
        self.ending_loops.extend(end.map(|end| (end, label)));
        let body = self.list(&it.body, None, 0);
        self.ending_loops.retain(|_, scope| *scope != label);
        Item::Scope { label, repeats: Some(it), body }
    }

    fn reaches(&self, arm: &[Stmt], end: Option<Label>) -> bool {
        let is_end = |label: &Label| end == Some(*label) && !self.final_blocks.contains(label);
        ir::walk(arm).any(|stmt| matches!(stmt, Stmt::Jump(label, _) if is_end(label)))
    }
}
