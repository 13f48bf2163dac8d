//! Programs, with what their compiler has said about their kernels.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::built::Built;
use super::context::Context;
use super::kernel::Kernel;
use super::probe::{self, Typedefs};
use super::signature::{self, Declared};
use crate::backend::{Function, Interface, Module, Variable, decode};
use crate::model::{Attributes, Error, Result, Type};
use crate::source::{Unit, guess};

pub struct Program {
    built: Arc<Built>,
    told: Told,
}

/// What the compiler has said about a kernel. It is cached with the binary, which may not tell it again.
#[derive(Deserialize, Serialize)]
struct Told {
    kernels: Vec<Declaration>,
    typedefs: Typedefs,
    log: String,
}

#[derive(Deserialize, Serialize)]
struct Declaration {
    symbol: String,
    parameters: Vec<Declared>,
    hints: Attributes,
}

impl Program {
    pub fn compile(context: &Arc<Context>, unit: &Unit) -> Result<Self> {
        if let Some(instance) = unit.instances.first() {
            return Err(Error::Argument(format!(
                "{instance} cannot be instantiated, since OpenCL C has no templates."
            )));
        }
        signature::check_byte_order(unit)?;
        let built = Built::of_source(context, unit)?;
        let mut kernels = declarations(&built)?;
        let padded = built.is_untold.then(|| pad(unit, &kernels));
        if let Some(padded) = &padded {
            retell(context, padded, &mut kernels)?;
        }
        let unresolved = kernels.iter().flat_map(|kernel| &kernel.parameters).filter_map(Declared::unresolved);
        // What is passed for a struct is checked by the compiler later, so a wrong guess lets no mistake through.
        let (text, names) = (unit.all_text(), unresolved.collect::<BTreeSet<_>>());
        let (structs, others): (BTreeSet<_>, _) =
            names.into_iter().partition(|name| guess::is_struct_typedef(&text, name));
        let mut typedefs = probe::typedefs(context, unit, others)?;
        typedefs.extend(structs.into_iter().map(|name| (name.to_owned(), Type::Other)));
        Ok(Self { told: Told { kernels, typedefs, log: built.log.clone() }, built: Arc::new(built) })
    }

    pub fn restore(context: &Arc<Context>, saved: &[u8]) -> Result<Self> {
        let (binary, told): (Vec<u8>, _) = decode(saved)?;
        Ok(Self { built: Arc::new(Built::of_binary(context, &binary)?), told })
    }

    pub fn load(context: &Arc<Context>, binary: &[u8]) -> Result<Self> {
        let built = Arc::new(Built::of_binary(context, binary)?);
        Ok(Self {
            told: Told { kernels: declarations(&built)?, typedefs: Typedefs::new(), log: built.log.clone() },
            built,
        })
    }
}

fn declarations(built: &Built) -> Result<Vec<Declaration>> {
    let declare = |symbol: String| {
        let (cl, kernel) = (built.context.cl, built.kernel(&symbol)?);
        Ok(Declaration { symbol, parameters: signature::declared(cl, &kernel)?, hints: signature::hints(cl, &kernel) })
    };
    built.symbols()?.into_iter().map(declare).collect()
}

/// Gives a parameter to each kernel that has none, in a unit that is compiled only to be asked about.
fn pad(unit: &Unit, kernels: &[Declaration]) -> Unit {
    let bare = kernels.iter().filter(|kernel| kernel.parameters.is_empty()).map(|kernel| &kernel.symbol);
    let macros: String =
        bare.map(|name| format!("#define {name}(ferrule_void) {name}(int ferrule_unused)\n")).collect();
    unit.between(&macros, "")
}

fn retell(context: &Arc<Context>, padded: &Unit, kernels: &mut [Declaration]) -> Result<()> {
    match Built::of_source(context, padded) {
        Ok(probe) if !probe.is_untold => {
            for kernel in kernels.iter_mut().filter(|kernel| !kernel.parameters.is_empty()) {
                kernel.parameters = signature::declared(context.cl, &probe.kernel(&kernel.symbol)?)?;
            }
        }
        _ => {
            log::warn!("The types in {} go unchecked on this driver, unless every kernel has a parameter.", padded.name)
        }
    }
    Ok(())
}

impl Module for Program {
    fn log(&self) -> &str {
        &self.told.log
    }

    fn kernel_names(&self) -> Vec<String> {
        // PoCL renames whatever is called like a built-in function, kernels too.
        self.told.kernels.iter().map(|it| it.symbol.strip_prefix("_cl_").unwrap_or(&it.symbol).to_owned()).collect()
    }

    fn function(&self, index: usize) -> Result<Box<dyn Function>> {
        let Declaration { symbol, parameters, hints } = &self.told.kernels[index];
        let parameters = parameters.iter().map(|parameter| parameter.resolve(&self.told.typedefs)).collect();
        Ok(Box::new(Kernel::new(&self.built, symbol, parameters, hints.clone())?))
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        Err(Error::Argument(format!("OpenCL lets the host reach no variable such as {name}. Make it a parameter.")))
    }

    fn interface(&self) -> Interface {
        let declared = self.told.kernels.iter().flat_map(|kernel| &kernel.parameters);
        Interface {
            parameters: declared.map(|it| it.resolve(&self.told.typedefs)).collect(),
            variable_types: Vec::new(),
        }
    }

    /// To make a binary, PoCL compiles every kernel once more, for any size of group.
    fn is_slow_to_save(&self) -> bool {
        self.built.context.target.platform_name() == "Portable Computing Language"
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_stdvec(&(self.built.binary().ok().filter(|binary| !binary.is_empty())?, &self.told)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A whole binary would load only on the driver that made it. This is the part of one that is Ferrule's own.
    #[test]
    fn the_signatures_of_format_1_are_read() {
        let told: Told = decode(include_bytes!("../../../tests/opencl-signatures-1.bin")).unwrap();
        let [kernel] = &told.kernels[..] else { panic!() };
        let parameters: Vec<_> = kernel.parameters.iter().map(|it| it.resolve(&told.typedefs).to_string()).collect();
        assert_eq!(parameters, ["global const Colour* a", "local int* b", "read_only image2d_t c", "short d"]);
        assert_eq!(told.typedefs["Colour"], Type::Vector(crate::model::Number::Float(4), 4));
    }
}
