//! Nests basic blocks along the dominator tree, after Norman Ramsey's "Beyond Relooper" (2022).
//!
//! A basic block with one entry is written where the branch to it stands. Any other one *follows* a `Step::Block` around its
//! dominator, so that a jump to it is a jump out of that step. The code after a loop follows a step around the whole loop.

use fixedbitset::FixedBitSet;

use super::graph::Graph;
use super::{Join, Step};
use crate::read::{Code, Instruction};

#[derive(Clone, Default)]
struct Placement {
    /// The header of the innermost loop that the block is written in, other than one that it heads itself.
    within: Option<usize>,
    is_follower: bool,
    /// The blocks that follow this one, and those that follow the loop that it heads.
    followers: Vec<usize>,
    loop_followers: Vec<usize>,
    /// The number of instructions in the blocks that it dominates.
    weight: usize,
    always_throws: bool,
}

struct Structurer<'a> {
    code: &'a Code,
    graph: &'a Graph,
    placements: Vec<Placement>,
}

pub fn of(code: &Code, graph: &Graph) -> Vec<Step> {
    let mut structurer = Structurer { code, graph, placements: vec![Placement::default(); graph.blocks.len()] };
    (1..graph.blocks.len()).for_each(|block| structurer.place(block));
    (0..graph.blocks.len()).rev().for_each(|block| structurer.weigh(block));
    let mut steps = Vec::new();
    structurer.tree(0, &mut steps);
    steps
}

impl Structurer<'_> {
    fn place(&mut self, block: usize) {
        let dominator = self.graph.blocks[block].dominator;
        let left = self.loops_around(dominator).take_while(|header| !self.belongs_in(block, *header)).last();
        let within = match left {
            Some(header) => self.placements[header].within,
            None => self.loops_around(dominator).next(),
        };
        let is_follower = left.is_some() || self.graph.blocks[block].entries.len() > 1;
        match left {
            Some(header) => self.placements[header].loop_followers.push(block),
            None if is_follower => self.placements[dominator].followers.push(block),
            None => {}
        }
        self.placements[block] = Placement { within, is_follower, ..Placement::default() };
    }

    /// Returns the headers of the loops that a block is written in, from the innermost outwards.
    fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        let first = if self.graph.loops.contains_key(&block) { Some(block) } else { self.placements[block].within };
        std::iter::successors(first, |header| self.placements[*header].within)
    }

    /// Code that ends in `break` or `return` is not part of a loop, but it is kept there if the source has it there.
    fn belongs_in(&self, block: usize, header: usize) -> bool {
        let (blocks, members) = (&self.graph.blocks, &self.graph.loops[&header]);
        let start = |block: usize| blocks[block].instructions.start;
        members.contains(block)
            || (start(header) < start(block)
                && members.maximum().is_some_and(|last| start(block) < start(last))
                && blocks[block].entries.iter().all(|entry| self.loops_around(*entry).any(|it| it == header)))
    }

    fn weigh(&mut self, number: usize) {
        let block = &self.graph.blocks[number];
        self.placements[number].always_throws = match self.code.instructions[block.instructions.end - 1] {
            Instruction::Return { .. } => false,
            _ => block.successors.iter().all(|next| self.placements[*next].always_throws),
        };
        self.placements[number].weight += block.instructions.len();
        self.placements[block.dominator].weight += self.placements[number].weight;
    }

    /// Writes a basic block and all that it dominates.
    fn tree(&self, block: usize, out: &mut Vec<Step>) {
        let placement = &self.placements[block];
        let inside = |out: &mut Vec<Step>| self.followed(&placement.followers, out, &|out| self.basic(block, out));
        let Some(members) = self.graph.loops.get(&block) else {
            return inside(out);
        };
        self.followed(&placement.loop_followers, out, &|out| {
            let (at, mut body) = (self.graph.blocks[block].instructions.start, Vec::new());
            inside(&mut body);
            out.push(Step::Loop { at, join: Join::Again(block), stored: self.stored_in(members), body });
        });
    }

    fn followed(&self, followers: &[usize], out: &mut Vec<Step>, first: &dyn Fn(&mut Vec<Step>)) {
        let Some((last, earlier)) = followers.split_last() else {
            return first(out);
        };
        let mut body = Vec::new();
        self.followed(earlier, &mut body, first);
        out.push(Step::Block { join: Join::Before(*last), body });
        self.tree(*last, out);
    }

    fn basic(&self, block: usize, out: &mut Vec<Step>) {
        let range = self.graph.blocks[block].instructions.clone();
        let at = range.end - 1;
        let arm = |target: usize| {
            let mut steps = Vec::new();
            self.go(block, target, &mut steps);
            steps
        };
        let (end, test, next) = match &self.code.instructions[at] {
            Instruction::Return { .. } | Instruction::Throw => return out.push(Step::Run(range)),
            Instruction::Goto(target) => (at, None, *target),
            Instruction::Branch(test, target) if *target == at + 1 => {
                (at, Some(Step::If { at, test: *test, outcome: true, then: Vec::new() }), *target)
            }
            Instruction::Branch(test, target) => {
                let outcome = self.cost_of_nesting(block, *target) < self.cost_of_nesting(block, at + 1);
                let (nested, next) = if outcome { (*target, at + 1) } else { (at + 1, *target) };
                (at, Some(Step::If { at, test: *test, outcome, then: arm(nested) }), next)
            }
            Instruction::Switch { cases, default } => {
                let cases = cases.iter().map(|(target, keys)| (keys.clone(), arm(*target))).collect();
                (at, Some(Step::Switch { at, cases }), *default)
            }
            _ => (range.end, None, range.end),
        };
        out.push(Step::Run(range.start..end));
        out.extend(test);
        self.go(block, next, out);
    }

    /// Nesting the smaller arm keeps a chain of conditions flat. An arm that throws is always the one that is nested, so that a
    /// barrier in the other does not seem to depend on the condition.
    fn cost_of_nesting(&self, from: usize, target: usize) -> (bool, usize) {
        let to = self.graph.block_at(target);
        let placement = &self.placements[to];
        (!placement.always_throws, if to <= from || placement.is_follower { 0 } else { placement.weight })
    }

    fn go(&self, from: usize, target: usize, out: &mut Vec<Step>) {
        match self.graph.block_at(target) {
            to if to <= from => out.push(Step::Jump(Join::Again(to))),
            to if self.placements[to].is_follower => out.push(Step::Jump(Join::Before(to))),
            to => self.tree(to, out),
        }
    }

    fn stored_in(&self, members: &FixedBitSet) -> FixedBitSet {
        let instructions =
            members.ones().flat_map(|it| &self.code.instructions[self.graph.blocks[it].instructions.clone()]);
        let slot = |instruction: &Instruction| match instruction {
            Instruction::Store(slot) | Instruction::Increment(slot, _) => Some(usize::from(*slot)),
            _ => None,
        };
        instructions.filter_map(slot).collect()
    }
}
