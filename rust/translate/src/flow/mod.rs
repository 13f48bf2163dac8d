//! Turns a method's jumps into nested blocks and loops, and finds the local variables that are live where they meet.

mod graph;
mod liveness;
mod structure;

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::read::{Damage, Method, Test};

/// Where a jump goes. Both name a basic block by its number in the graph.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Join {
    /// Forward, to the code that follows the `Step::Block` with this join.
    Before(usize),
    /// Back, to the next iteration of the loop with this header.
    Again(usize),
}

/// A piece of structured control flow. No list of steps runs off its end: it jumps, returns or throws.
#[derive(Debug)]
pub enum Step {
    /// Instructions without jumps. The last may be a return or a throw.
    Run(Range<usize>),
    /// Runs `then` if the test at the instruction `at` gives `outcome`, and otherwise goes on.
    If {
        at: usize,
        test: Test,
        outcome: bool,
        then: Vec<Step>,
    },
    /// Runs the case that has the key, and goes on if none has.
    Switch {
        at: usize,
        cases: Vec<(Vec<i32>, Vec<Step>)>,
    },
    Block {
        join: Join,
        body: Vec<Step>,
    },
    /// `stored` has the local variables that the body may change.
    Loop {
        at: usize,
        join: Join,
        stored: FixedBitSet,
        body: Vec<Step>,
    },
    Jump(Join),
}

pub struct Flow {
    pub steps: Vec<Step>,
    live: Vec<FixedBitSet>,
}

impl Flow {
    pub fn of(method: &Method) -> Result<Self, Damage> {
        let code = method.code.as_ref().ok_or("a method has no code")?.as_ref().map_err(Damage::clone)?;
        let graph = graph::Graph::of(code)?;
        let live = liveness::at_entry(code, &graph, &*method.member.name == "<init>")?;
        Ok(Self { steps: structure::of(code, &graph), live })
    }

    /// Returns the local variables that the code after a join may read.
    pub fn live_at(&self, join: Join) -> impl Iterator<Item = usize> {
        let (Join::Before(block) | Join::Again(block)) = join;
        self.live[block].ones()
    }
}
