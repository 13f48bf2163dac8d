//! A method's basic blocks, with their dominators and loops.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::read::{Code, Damage, Instruction};

pub struct Block {
    pub instructions: Range<usize>,
    pub successors: Vec<usize>,
    /// The predecessors, without those that jump back to this block.
    pub entries: Vec<usize>,
    /// The nearest block through which all paths to this one lead. The first block has itself.
    pub dominator: usize,
}

/// The blocks that can be reached, in reverse postorder. So an edge to a lower or equal number closes a loop.
pub struct Graph {
    pub blocks: Vec<Block>,
    /// The blocks of each loop, by its header.
    pub loops: BTreeMap<usize, FixedBitSet>,
    by_start: HashMap<usize, usize>,
}

impl Graph {
    pub fn of(code: &Code) -> Result<Self, Damage> {
        let ranges = reverse_postorder(code)?;
        let by_start: HashMap<_, _> = ranges.iter().enumerate().map(|(block, it)| (it.start, block)).collect();
        let block = |instructions: Range<usize>| Block {
            successors: successors(code, instructions.end - 1).iter().map(|start| by_start[start]).collect(),
            instructions,
            entries: Vec::new(),
            dominator: 0,
        };
        let mut graph = Self { blocks: ranges.into_iter().map(block).collect(), loops: BTreeMap::new(), by_start };
        let mut latches = BTreeMap::<usize, Vec<usize>>::new();
        for from in 0..graph.blocks.len() {
            let entries = graph.blocks[from].entries.iter().rev().copied();
            graph.blocks[from].dominator = entries.reduce(|a, b| graph.common_dominator(a, b)).unwrap_or(0);
            for to in graph.blocks[from].successors.clone() {
                if to > from { &mut graph.blocks[to].entries } else { latches.entry(to).or_default() }.push(from);
            }
        }
        for (header, latches) in latches.into_iter().rev() {
            let members = graph.loop_members(header, latches)?;
            graph.loops.insert(header, members);
        }
        Ok(graph)
    }

    pub fn block_at(&self, instruction: usize) -> usize {
        self.by_start[&instruction]
    }

    fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.blocks[a.max(b)].dominator);
        }
        a
    }

    /// The loops within this one must be known already.
    fn loop_members(&self, header: usize, mut pending: Vec<usize>) -> Result<FixedBitSet, Damage> {
        let mut members = FixedBitSet::with_capacity(self.blocks.len());
        members.insert(header);
        while let Some(block) = pending.pop() {
            if block < header {
                return Err("a jump leads into the middle of a loop".into());
            } else if !members.put(block) {
                pending.extend(&self.blocks[block].entries);
                pending.extend(self.loops.get(&block).into_iter().flat_map(FixedBitSet::ones));
            }
        }
        Ok(members)
    }
}

/// Returns the instructions that can follow one, each once and in ascending order.
fn successors(code: &Code, at: usize) -> Vec<usize> {
    let all: BTreeSet<usize> = match &code.instructions[at] {
        Instruction::Goto(target) => [*target].into(),
        Instruction::Branch(_, target) => [at + 1, *target].into(),
        Instruction::Switch { cases, default } => cases.keys().chain([default]).copied().collect(),
        Instruction::Return { .. } | Instruction::Throw => [].into(),
        _ => [at + 1].into(),
    };
    all.into_iter().collect()
}

/// Where the order is free, it is that of the source.
fn reverse_postorder(code: &Code) -> Result<Vec<Range<usize>>, Damage> {
    let length = code.instructions.len();
    let mut starts = BTreeSet::from([0, length]);
    for (at, instruction) in code.instructions.iter().enumerate() {
        use Instruction::{Branch, Goto, Return, Switch, Throw};
        if matches!(instruction, Goto(_) | Branch(..) | Switch { .. } | Return { .. } | Throw) {
            starts.extend(successors(code, at).into_iter().chain([at + 1]));
        }
    }
    let visit = |start: usize| {
        let end = *starts.range(start + 1..).next().ok_or("a method's code runs off its end")?;
        Ok::<_, Damage>((start..end, successors(code, end - 1)))
    };
    let mut seen = FixedBitSet::with_capacity(length + 1);
    seen.insert(0);
    let (mut path, mut order) = (vec![visit(0)?], Vec::new());
    while let Some((range, pending)) = path.last_mut() {
        match pending.pop() {
            Some(next) if seen.put(next) => {}
            Some(next) => path.push(visit(next)?),
            None => {
                order.push(range.clone());
                path.pop();
            }
        }
    }
    order.reverse();
    Ok(order)
}
