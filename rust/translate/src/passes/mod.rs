//! The passes over the inlined function.

mod barriers;
mod checks_first;
mod hoist;
mod prune;
mod refusals;
mod tidy;
mod uniformity;

use std::mem;

use crate::interface::{Refusal, Request};
use crate::ir::{Function, Lambda, Role};

pub fn run(function: &mut Function, request: &Request) -> Result<(), Refusal> {
    if function.lambdas.is_empty() {
        check(function, request)?;
        improve(function, request);
    }
    for Lambda { role, body } in mem::take(&mut function.lambdas) {
        function.body = body;
        check(function, request)?;
        let shortcut = if role == Role::Element { hoist::out_of_tiles(function) } else { Vec::new() };
        let whole = Lambda { role, body: mem::take(&mut function.body) };
        for Lambda { role, body } in [whole].into_iter().chain(shortcut) {
            function.body = body;
            improve(function, request);
            function.lambdas.push(Lambda { role, body: mem::take(&mut function.body) });
        }
    }
    Ok(())
}

fn check(function: &mut Function, request: &Request) -> Result<(), Refusal> {
    prune::run(function);
    refusals::check(function, &request.target)?;
    tidy::run(function);
    Ok(())
}

fn improve(function: &mut Function, request: &Request) {
    hoist::run(function, request.relax_checks);
    prune::run(function);
    checks_first::run(&mut function.body);
    barriers::run(function);
}
