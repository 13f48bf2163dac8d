//! Compiled and loaded programs.

mod cache;
mod oracle;
mod record;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

use self::cache::Key;
pub(crate) use self::oracle::Oracle;
pub use self::record::{Layout, Member};
use crate::backend::{Function, Module};
use crate::memory::{Array, DeviceMemory, retry_after_trim};
use crate::model::{Buffer, Error, Fact, MemberName, Result, Type, lanes, log_failure};
use crate::order::Access;
use crate::source::{Includes, Source, Unit, missing_name};
use crate::system::threads;
use crate::system::tripwire::{self, Place};

pub struct Program {
    pub(crate) device: Arc<DeviceMemory>,
    module: Arc<dyn Module>,
    /// Each kernel's index and name, by its name without spaces.
    kernels: HashMap<String, (usize, String)>,
    /// A binary has none.
    unit: Option<Unit>,
    key: Option<Key>,
    is_unsaved: bool,
    /// What the compiler has said so far about each member. `None` stands for one that does not exist.
    facts: Mutex<HashMap<MemberName, Option<Fact>>>,
    /// The variables that the program has been asked for. A kernel may touch them without an argument for it.
    variables: Mutex<Vec<Access>>,
    variable_count: AtomicUsize,
}

struct Built {
    module: Box<dyn Module>,
    key: Option<Key>,
    /// Whether the module goes into the cache only when its program is closed.
    is_unsaved: bool,
}

impl Program {
    pub fn compile(device: &Arc<DeviceMemory>, source: Source, includes: &mut dyn Includes) -> Result<Arc<Self>> {
        let mut collector = Unit::collect(source, includes, device.backend.dialect()?)?;
        loop {
            let outcome = Self::build(device, &collector.unit);
            if let Err(Error::Compile { log, .. }) = &outcome
                && (collector.unit.drop_failed_assertions(log)
                    || missing_name(log).map_or(Ok(false), |name| collector.add_missing(name))?)
            {
                continue;
            }
            return outcome.map(|built| Self::new(device, built, Some(collector.unit)));
        }
    }

    /// Takes a unit's module from the cache, or else from the compiler.
    fn build(device: &DeviceMemory, unit: &Unit) -> Result<Built> {
        let backend = &device.backend;
        let key = Key::new(|| Some((backend.compiler_identity()?, unit, unit.headers(), unit.outside_files()?)));
        with_deep_stack(|| {
            match key.and_then(Key::read::<Vec<u8>>).map(|saved| retry_after_trim(|| backend.restore(&saved))) {
                Some(Ok(module)) => return Ok(Built { module, key, is_unsaved: false }),
                Some(Err(error)) => log::debug!("The cached {} does not load: {error}", unit.name),
                None => {}
            }
            let module = retry_after_trim(|| backend.compile(unit))?;
            let is_unsaved = module.is_slow_to_save();
            if !is_unsaved {
                save(&*module, key);
            }
            Ok(Built { module, key, is_unsaved })
        })
    }

    pub fn load(device: &Arc<DeviceMemory>, binary: &[u8]) -> Result<Arc<Self>> {
        if binary.is_empty() {
            return Err(Error::Argument("The binary is empty.".to_owned()));
        }
        let module = with_deep_stack(|| retry_after_trim(|| device.backend.load(binary)))?;
        Ok(Self::new(device, Built { module, key: None, is_unsaved: false }, None))
    }

    fn new(device: &Arc<DeviceMemory>, Built { module, key, is_unsaved }: Built, unit: Option<Unit>) -> Arc<Self> {
        let kernels =
            module.kernel_names().into_iter().enumerate().map(|kernel| (squeezed(&kernel.1), kernel)).collect();
        Arc::new(Self {
            device: Arc::clone(device),
            module: module.into(),
            kernels,
            unit,
            key,
            is_unsaved,
            facts: Mutex::default(),
            variables: Mutex::default(),
            variable_count: AtomicUsize::new(0),
        })
    }

    pub fn log(&self) -> &str {
        self.module.log()
    }

    pub fn kernel_names(&self) -> Vec<String> {
        let mut names = self.module.kernel_names();
        names.sort();
        names
    }

    /// A kernel, with its name as the program spells it. It must not outlive the program.
    pub(crate) fn function(&self, name: &str) -> Result<(&str, Box<dyn Function>)> {
        let (index, name) = self.kernels.get(&squeezed(name)).ok_or_else(|| self.no_kernel(name))?;
        Ok((name, self.module.function(*index)?))
    }

    /// A variable's bytes. From now on, each launch of this program's kernels counts as work on them, so the array
    /// must stay open as long as the program does.
    pub fn variable(&self, name: &str) -> Result<Array> {
        let variable = self.module.variable(name)?;
        let buffer = Buffer::at(variable.address, variable.bytes);
        let array = Array::of_owner(&self.device, buffer, Box::new(Arc::clone(&self.module)));
        let (_, access) = array.whole().reach(!variable.is_constant, None)?;
        self.variables.lock().push(access);
        self.variable_count.fetch_add(1, Ordering::Release);
        Ok(array)
    }

    #[inline]
    pub(crate) fn variable_count(&self) -> usize {
        self.variable_count.load(Ordering::Acquire)
    }

    /// Adds what a launch may do to the variables, and returns their number.
    pub(crate) fn add_variables_to(&self, accesses: &mut Vec<Access>) -> usize {
        if self.variable_count() == 0 {
            return 0;
        }
        let variables = self.variables.lock();
        accesses.extend_from_slice(&variables);
        variables.len()
    }

    /// Refuses a layout that is not that of the variable or of its elements.
    pub fn check_variable(&self, name: &str, layout: &Layout) -> Result<()> {
        let Some(oracle) = self.oracle(self.module.variable(name)?.element) else { return Ok(()) };
        let theirs = format!("the variable {name} on {}", self.device.info.id);
        // As for a pointer, primitives pass for vectors of them.
        if let (Some((element, 1)), Some([fact])) = (layout.members[0].leaf, oracle.ask(&[String::new()])?.as_deref())
            && matches!(fact.ty, Type::Vector(..))
            && lanes(element, fact.ty).is_some()
        {
            return Ok(());
        }
        layout.difference(&oracle, &theirs)?.map_or(Ok(()), |difference| Err(Error::Argument(difference)))
    }

    /// Returns `None` for a binary, whose compiler cannot be asked.
    pub(crate) fn oracle(&self, ty: String) -> Option<Oracle<'_>> {
        Some(Oracle::new(self, self.unit.as_ref()?, ty))
    }

    /// Whether compiling the program has already shown that a type has this layout.
    pub(crate) fn has_asserted(&self, ty: &str, layout: &Layout) -> bool {
        layout.is_declared && ty == layout.name && self.unit.as_ref().is_some_and(Unit::asserts_layouts)
    }

    pub(crate) fn takes_packed_values(&self) -> Result<bool> {
        with_deep_stack(|| self.device.backend.reads_packed_arguments())
    }

    fn no_kernel(&self, name: &str) -> Error {
        let (names, source) = (self.kernel_names(), self.unit.as_ref().map_or("the binary", |unit| &unit.name));
        let has = if names.is_empty() { "It has none".to_owned() } else { format!("It has: {}", names.join(", ")) };
        let advice = if name.contains('<') {
            format!(" A template needs Source.instantiate(\"{name}\").")
        } else {
            String::new()
        };
        Error::Argument(format!("No kernel \"{name}\" in {source}. {has}.{advice}"))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if self.is_unsaved {
            log_failure(with_deep_stack(|| {
                save(&*self.module, self.key);
                Ok(())
            }));
        }
        self.device.retire(self.device.order.ends(), Box::new(Arc::clone(&self.module)));
    }
}

fn save(module: &dyn Module, key: Option<Key>) {
    if let Some((key, saved)) = key.and_then(|key| Some((key, module.save()?))) {
        key.write(&saved);
    }
}

fn squeezed(name: &str) -> String {
    name.split_whitespace().collect()
}

fn with_deep_stack<T: Send>(compile: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = thread::Builder::new().name("ferrule-compile".to_owned()).stack_size(threads::COMPILER_STACK);
    thread::scope(|scope| {
        let thread = builder.spawn_scoped(scope, || {
            tripwire::pass(Place::Compiler);
            compile()
        });
        let thread = thread.map_err(|error| Error::Host(format!("The compiler's thread did not start: {error}.")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
