//! The passes over the inlined function.

mod barriers;
mod checks_first;
mod hoist;
mod prune;
mod refusals;
mod tidy;
mod uniformity;

use crate::interface::{Refusal, Request};
use crate::ir::Function;

pub fn run(function: &mut Function, request: &Request) -> Result<(), Refusal> {
    prune::run(function);
    refusals::check(function, &request.target)?;
    tidy::run(function);
    hoist::run(function, request.relax_checks);
    prune::run(function);
    checks_first::run(&mut function.body);
    barriers::run(function);
    Ok(())
}
