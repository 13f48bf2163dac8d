//! Compiled and loaded programs.

mod cache;
mod oracle;
mod record;
mod saved;
mod types;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use parking_lot::Mutex;

use self::cache::Key;
pub(crate) use self::oracle::Oracle;
pub use self::record::{Layout, Member};
pub use self::saved::precompile;
use self::saved::{Code, Saved};
use self::types::Types;
use crate::backend::{Function, Module};
use crate::memory::{Array, DeviceMemory, retry_after_trim};
use crate::model::{Buffer, Error, Fact, MemberName, Result, Type, lanes, log_failure};
use crate::order::Access;
use crate::source::{Dialect, Includes, Source, Unit, missing_name};
use crate::system::threads;
use crate::system::tripwire::{self, Place};

pub struct Program {
    pub(crate) device: Arc<DeviceMemory>,
    module: Arc<dyn Module>,
    /// Each kernel's index and name, by its name without spaces.
    kernels: HashMap<String, (usize, String)>,
    origin: Origin,
    key: Option<Key>,
    is_unsaved: bool,
    /// What the compiler has said so far about each member. `None` stands for one that does not exist.
    facts: Mutex<HashMap<MemberName, Option<Fact>>>,
    /// The variables that the program has been asked for. A kernel may touch them without an argument for it.
    variables: Mutex<Vec<Access>>,
    variable_count: AtomicUsize,
}

/// Where a program has come from, which decides what can be learned about its types.
enum Origin {
    Source(Box<Unit>),
    Saved {
        name: String,
        types: Types,
        java: Vec<String>,
    },
    /// Another tool's binary, such as PTX.
    Foreign,
}

struct Built {
    module: Box<dyn Module>,
    key: Option<Key>,
    /// Whether the module goes into the cache only when its program is closed.
    is_unsaved: bool,
}

impl Program {
    pub fn compile(device: &Arc<DeviceMemory>, source: Source, includes: &mut dyn Includes) -> Result<Arc<Self>> {
        let (built, unit) =
            compile_unit(source, includes, device.backend.dialect()?, |unit| Self::build(device, unit))?;
        Ok(Self::new(device, built, Origin::Source(Box::new(unit))))
    }

    /// Takes a unit's module from the cache, or else from the compiler.
    fn build(device: &DeviceMemory, unit: &Unit) -> Result<Built> {
        let (backend, key) = (&device.backend, cache_key(device, unit));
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
        let backend = &*device.backend;
        let (module, origin) = match Saved::decode(binary)? {
            Some(mut saved) => {
                let Code { module, types, .. } = saved.take_code_for(backend, &device.info.id)?;
                let module = with_deep_stack(|| retry_after_trim(|| backend.restore(&module)))?;
                (module, Origin::Saved { name: saved.name, types, java: saved.java })
            }
            None => (with_deep_stack(|| retry_after_trim(|| backend.load(binary)))?, Origin::Foreign),
        };
        Ok(Self::new(device, Built { module, key: None, is_unsaved: false }, origin))
    }

    /// The bytes that `load` takes, for a program that was compiled from source. `java` is stored with them.
    pub fn binary(&self, java: Vec<String>) -> Result<Vec<u8>> {
        let (Origin::Source(unit), backend) = (&self.origin, &*self.device.backend) else {
            return Err(Error::State("Only a program that was compiled has code to save.".to_owned()));
        };
        let no_binary = || Error::unavailable(format!("The driver of {} gives no binaries.", self.device.info.id));
        let code = with_deep_stack(|| {
            let types = Types::collect(backend, unit, self.module.interface())?;
            Ok(Code { target: backend.target()?, module: self.module.save().ok_or_else(no_binary)?, types })
        })?;
        Ok(Saved { name: unit.name.clone(), codes: vec![code], java }.encode())
    }

    /// What `binary` or `precompile` was given for `java`, if this program was loaded from their bytes.
    pub fn java(&self) -> &[String] {
        if let Origin::Saved { java, .. } = &self.origin { java } else { &[] }
    }

    fn new(device: &Arc<DeviceMemory>, Built { module, key, is_unsaved }: Built, origin: Origin) -> Arc<Self> {
        let kernels =
            module.kernel_names().into_iter().enumerate().map(|kernel| (squeezed(&kernel.1), kernel)).collect();
        Arc::new(Self {
            device: Arc::clone(device),
            module: module.into(),
            kernels,
            origin,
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

    /// Returns `None` for another tool's binary, which tells nothing about its structs.
    pub(crate) fn oracle(&self, ty: String) -> Option<Oracle<'_>> {
        (!matches!(self.origin, Origin::Foreign)).then(|| Oracle::new(self, ty))
    }

    /// Whether compiling the program has already shown that a type has this layout.
    pub(crate) fn has_asserted(&self, ty: &str, layout: &Layout) -> bool {
        layout.is_declared
            && ty == layout.name
            && matches!(&self.origin, Origin::Source(unit) if unit.asserts_layouts())
    }

    pub(crate) fn takes_packed_values(&self) -> Result<bool> {
        with_deep_stack(|| self.device.backend.reads_packed_arguments())
    }

    fn no_kernel(&self, name: &str) -> Error {
        let source = match &self.origin {
            Origin::Source(unit) => &unit.name,
            Origin::Saved { name, .. } => name,
            Origin::Foreign => "the binary",
        };
        let names = self.kernel_names();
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

/// Collects a source's files and builds them. It tries again for as long as the compiler's complaint shows what to change.
fn compile_unit<T>(
    source: Source,
    includes: &mut dyn Includes,
    dialect: Dialect,
    build: impl Fn(&Unit) -> Result<T>,
) -> Result<(T, Unit)> {
    let mut collector = Unit::collect(source, includes, dialect)?;
    loop {
        let outcome = build(&collector.unit);
        if let Err(Error::Compile { log, .. }) = &outcome
            && (collector.unit.drop_failed_assertions(log)
                || missing_name(log).map_or(Ok(false), |name| collector.add_missing(name))?)
        {
            continue;
        }
        return outcome.map(|built| (built, collector.unit));
    }
}

/// An entry's key depends on the compiler and its headers. So that a machine without them can find the entry too, the key is
/// itself kept in the cache, under one that depends on neither.
fn cache_key(device: &DeviceMemory, unit: &Unit) -> Option<Key> {
    let backend = &device.backend;
    let key = Key::new(|| Some((backend.compiler_identity()?, unit, unit.headers(), unit.outside_files()?)));
    if !backend.has_separate_compiler() {
        return key;
    }
    let bare = unit.without_toolkit();
    let Some(portable) = Key::new(|| Some((backend.target().ok()?, &bare, bare.outside_files()?))) else { return key };
    match (key, portable.read()) {
        (None, known) if backend.compiler_identity().is_none() => return known,
        (Some(key), known) if known != Some(key) => portable.write(&key),
        _ => {}
    }
    key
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
