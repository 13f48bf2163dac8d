//! Programs and their kernels.

use std::sync::Arc;
use std::thread;

use crate::backend::{Function, Module};
use crate::launch::{self, Call};
use crate::order::{DEFAULT_QUEUE, Held, Work};
use crate::source::Unit;
use crate::{Argument, Device, Error, Grid, Includes, Parameter, Queue, Result, Source};

/// Compilers recurse deeply, and the calling thread's stack may be small. Untouched pages cost nothing.
const COMPILER_STACK: usize = 256 << 20;

pub struct Program {
    device: Arc<Device>,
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
        Ok(Kernel { function: self.module.function(index)?, name: names.swap_remove(index), program: Arc::clone(self) })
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

pub struct Kernel {
    /// Before `program`, so that it is dropped first.
    function: Box<dyn Function>,
    name: String,
    program: Arc<Program>,
}

impl Kernel {
    pub fn parameters(&self) -> &[Parameter] {
        self.function.parameters()
    }

    pub fn max_group_size(&self) -> usize {
        self.function.limits().group_size
    }

    /// Without a queue, the launch goes to the default one.
    pub fn launch(&self, queue: Option<&Queue>, grid: &Grid, arguments: &[Argument<'_>]) -> Result<()> {
        let device = &*self.program.device;
        queue.map_or(Ok(()), |queue| device.expect_own(&queue.device, "The queue"))?;
        let queue = queue.map_or(DEFAULT_QUEUE, |queue| queue.id);
        let (parameters, limits) = (self.function.parameters(), self.function.limits());
        let mut call = Call::default();
        let geometry = call.bind(device, parameters, limits, arguments).and_then(|()| launch::geometry(grid, limits));
        let Some(geometry) = geometry.map_err(|problem| self.refusal(&problem))? else { return Ok(()) };
        device
            .submit(queue, Work::Launch, &call.accesses, |stream| self.function.launch(stream, &geometry, &call.values))
    }

    #[cold]
    fn refusal(&self, problem: &str) -> Error {
        let parameters: Vec<_> = self.parameters().iter().map(ToString::to_string).collect();
        Error::Argument(format!("{}({}): {problem}", self.name, parameters.join(", ")))
    }
}
