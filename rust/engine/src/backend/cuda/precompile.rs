//! Compiles for a named architecture, with no GPU, and decides which such code a GPU can run.

use super::compiler::{self, Compiled};
use super::{nvrtc, signature, toolkit};
use crate::backend::{Interface, Probes};
use crate::model::{Element, Error, Fact, MemberName, Parameter, Result};
use crate::source::{Dialect, Unit};

/// A name such as `sm_90`, `sm_90a` or `compute_80`.
struct Architecture {
    is_ptx: bool,
    capability: i32,
    /// Whether the code uses features that only this very capability has.
    is_specific: bool,
}

impl Architecture {
    fn parse(name: &str) -> Option<Self> {
        let (kind, rest) = name.split_once('_').filter(|(kind, _)| matches!(*kind, "sm" | "compute"))?;
        let digits = rest.strip_suffix('a').unwrap_or(rest);
        let capability = digits.parse().ok().filter(|number: &i32| number.to_string() == digits)?;
        Some(Self { is_ptx: kind == "compute", capability, is_specific: digits != rest })
    }
}

/// How well code for an architecture suits a GPU, or `None` if the GPU cannot run it. Machine code also runs on the later GPUs
/// of its major version. PTX runs on all later ones, but the driver must first compile it.
pub fn rank(architecture: &str, gpu: i32) -> Option<i32> {
    let Architecture { is_ptx, capability, is_specific } = Architecture::parse(architecture)?;
    let runs =
        if is_specific { capability == gpu } else { capability <= gpu && (is_ptx || capability / 10 == gpu / 10) };
    runs.then_some(i32::from(!is_ptx) << 16 | capability << 1 | i32::from(is_specific))
}

pub struct Precompiler {
    name: String,
    capability: i32,
}

impl Precompiler {
    pub fn new(name: &str) -> Result<Self> {
        let known = nvrtc::architectures()?;
        let Some(it) = Architecture::parse(name).filter(|it| known.contains(&it.capability)) else {
            let ((major, minor), known) = (nvrtc::version()?, known.iter().map(|it| format!("sm_{it}")));
            return Err(Error::Argument(format!(
                "NVRTC {major}.{minor} has no architecture {name:?}. It has {}, and the same with compute_ for PTX.",
                known.collect::<Vec<_>>().join(", ")
            )));
        };
        Ok(Self { name: name.to_owned(), capability: it.capability })
    }

    pub(crate) fn dialect() -> Result<Dialect> {
        Ok(Dialect::Cuda(toolkit::header_folders()?))
    }

    /// Returns what `Module::save` and `Module::interface` would.
    pub(crate) fn compile(&self, unit: &Unit) -> Result<(Vec<u8>, Interface)> {
        if let Some(option) = unit.options.iter().find(|option| compiler::is_target(option)) {
            return Err(Error::Argument(format!(
                "{option} cannot be an option here. Give precompile the architectures."
            )));
        } else if compiler::is_relocatable(unit) {
            return Err(Error::Argument(format!(
                "{} is relocatable, and linking it takes a GPU. Compile it on one, and keep Program.binary().",
                unit.name
            )));
        }
        let compiled: Compiled = compiler::compile(&self.targeted(unit), self.capability)?;
        Ok((compiled.save(), compiled.interface()))
    }

    fn targeted(&self, unit: &Unit) -> Unit {
        let mut unit = unit.clone();
        unit.options.push(format!("--gpu-architecture={}", self.name));
        unit
    }
}

impl Probes for Precompiler {
    fn members(&self, unit: &Unit, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
        compiler::members(&self.targeted(unit), self.capability, members)
    }

    fn is_made_of(&self, unit: &Unit, ty: &str, element: Element, count: usize) -> Result<bool> {
        compiler::is_made_of(&self.targeted(unit), self.capability, ty, element, count)
    }

    fn pointer_parameter(&self, spelling: &str) -> Option<Parameter> {
        Some(signature::parameter(spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_gets_the_newest_machine_code_that_it_can_run_and_else_ptx() {
        let all = ["compute_75", "compute_90a", "sm_80", "sm_86", "sm_90", "sm_90a", "sm_+90", "the OpenCL device x"];
        let best = |gpu| all.into_iter().filter(|it| rank(it, gpu).is_some()).max_by_key(|it| rank(it, gpu));
        let expected = [None, Some("compute_75"), Some("sm_80"), Some("sm_86"), Some("sm_90a"), Some("compute_75")];
        assert_eq!([70, 75, 80, 89, 90, 120].map(best), expected);
    }
}
