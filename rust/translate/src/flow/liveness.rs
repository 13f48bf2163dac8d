//! Finds the local variables whose values are still needed at the start of each basic block.

use fixedbitset::FixedBitSet;

use super::graph::Graph;
use crate::read::{Code, Damage, Instruction};

/// A constructor's result is its local variable 0, so its returns read that.
pub fn at_entry(code: &Code, graph: &Graph, is_constructor: bool) -> Result<Vec<FixedBitSet>, Damage> {
    use Instruction::{Increment, Load, Return, Store};
    let is_beyond =
        |it: &Instruction| matches!(it, Load(n) | Store(n) | Increment(n, _) if usize::from(*n) >= code.locals);
    if code.instructions.iter().any(is_beyond) || (is_constructor && code.locals == 0) {
        return Err("a method uses more local variables than it declares".into());
    }
    let mut live = vec![FixedBitSet::with_capacity(code.locals); graph.blocks.len()];
    loop {
        let mut has_changed = false;
        for (number, block) in graph.blocks.iter().enumerate().rev() {
            let mut needed = FixedBitSet::with_capacity(code.locals);
            block.successors.iter().for_each(|next| needed.union_with(&live[*next]));
            for instruction in code.instructions[block.instructions.clone()].iter().rev() {
                match *instruction {
                    Store(slot) => needed.remove(slot.into()),
                    Load(slot) | Increment(slot, _) => needed.insert(slot.into()),
                    Return { .. } if is_constructor => needed.insert(0),
                    _ => {}
                }
            }
            has_changed |= needed != live[number];
            live[number] = needed;
        }
        if !has_changed {
            return Ok(live);
        }
    }
}
