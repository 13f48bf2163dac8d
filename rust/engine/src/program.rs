//! Compiled and loaded programs.

use std::sync::Arc;
use std::thread;

use crate::backend::Module;
use crate::order::Held;
use crate::source::Unit;
use crate::{Device, Error, Includes, Kernel, Result, Source};

/// Compilers recurse deeply, and the calling thread's stack may be small. Untouched pages cost nothing.
const COMPILER_STACK: usize = 256 << 20;

pub struct Program {
    pub(crate) device: Arc<Device>,
    name: String,
    module: Arc<dyn Module>,
}

impl Program {
    pub fn compile(device: &Arc<Device>, source: Source, includes: &mut dyn Includes) -> Result<Arc<Self>> {
        let unit = Unit::assemble(source, includes)?;
        Self::build(device, &unit.name, || device.backend.compile(&unit))
    }

    pub fn load(device: &Arc<Device>, binary: &[u8]) -> Result<Arc<Self>> {
        if binary.is_empty() {
            return Err(Error::Argument("The binary is empty.".to_owned()));
        }
        Self::build(device, "the binary", || device.backend.load(binary))
    }

    fn build(
        device: &Arc<Device>,
        name: &str,
        build: impl FnOnce() -> Result<Box<dyn Module>> + Send,
    ) -> Result<Arc<Self>> {
        let builder = thread::Builder::new().name("ferrule-compile".to_owned()).stack_size(COMPILER_STACK);
        let module = thread::scope(|scope| {
            let thread = builder.spawn_scoped(scope, build);
            let thread =
                thread.map_err(|error| Error::Host(format!("The compiler's thread did not start: {error}.")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(Arc::new(Self { device: Arc::clone(device), name: name.to_owned(), module: module.into() }))
    }

    pub fn log(&self) -> &str {
        self.module.log()
    }

    pub fn kernel_names(&self) -> Vec<String> {
        let mut names = self.module.kernel_names();
        names.sort();
        names
    }

    pub fn kernel(self: &Arc<Self>, name: &str) -> Result<Kernel> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let mut names = self.module.kernel_names();
        let index = names.iter().position(|known| squeezed(known) == squeezed(name));
        let index = index.ok_or_else(|| self.no_kernel(name))?;
        Ok(Kernel::new(self, names.swap_remove(index), self.module.function(index)?))
    }

    fn no_kernel(&self, name: &str) -> Error {
        let names = self.kernel_names();
        let has = if names.is_empty() { "It has none".to_owned() } else { format!("It has: {}", names.join(", ")) };
        let advice = if name.contains('<') {
            format!(" A template needs Source.instantiate(\"{name}\").")
        } else {
            String::new()
        };
        Error::Argument(format!("No kernel \"{name}\" in {}. {has}.{advice}", self.name))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.device.order.lock().retire(&(Arc::new(Arc::clone(&self.module)) as Held));
    }
}
