//! What becomes of the signal handlers that a driver tries to install.
//!
//! The JVM keeps all of its signals. Most handlers of drivers only report a crash, and are dropped. Some recover from a
//! fault in the driver's own threads, as PoCL's does when a kernel divides by zero. Those are chained: they get the faults
//! that the JVM says are not its own.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr};

use libc::{SA_RESETHAND, SA_RESTART, SA_SIGINFO, sigaction, sighandler_t, siginfo_t};

use super::is_covered;
use crate::elf::{self, Object};

/// The signals that HotSpot handles. The first `FAULTS` of them are raised by an instruction.
const SIGNALS: [c_int; 12] = {
    use libc::*;
    [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE, SIGXFSZ, SIGUSR2, SIGQUIT, SIGHUP, SIGINT, SIGTERM]
};
const FAULTS: usize = 5;

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
/// `JVM_handle_linux_signal`. Its last argument says whether to abort on a signal that is not the JVM's.
type JvmHandler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;

struct Jvm {
    handler: JvmHandler,
    /// For each of `SIGNALS`, as it was before any driver was loaded.
    actions: [sigaction; SIGNALS.len()],
}

static JVM: OnceLock<Jvm> = OnceLock::new();
/// For each fault, the handler that a driver installed last, or 0. That handler passes on to the one before it.
static CHAINED: [AtomicUsize; FAULTS] = [const { AtomicUsize::new(0) }; FAULTS];

/// Notes the JVM's handlers, and returns whether they need a guard.
pub fn start() -> bool {
    if look_up(libc::RTLD_DEFAULT, c"JVM_begin_signal_setting").is_some() {
        log::debug!("libjsig is loaded and chains signal handlers, so the signal guard stands aside.");
        return false;
    }
    // By handle, since a program that embeds the JVM may have loaded it with RTLD_LOCAL.
    let jvm = elf::handle_if_loaded(c"libjvm.so").unwrap_or(libc::RTLD_DEFAULT);
    let Some(address) = look_up(jvm, c"JVM_handle_linux_signal") else { return false };
    // SAFETY: HotSpot exports it with this signature, for this purpose.
    let handler = unsafe { mem::transmute::<*mut c_void, JvmHandler>(address) };
    JVM.set(Jvm { handler, actions: SIGNALS.map(installed) }).is_ok()
}

pub fn is_jvm(object: &Object) -> bool {
    JVM.get().is_some_and(|jvm| object.contains(jvm.handler as usize))
}

/// Undoes what a library's initialisers have installed. They run while it is opened, before it can be covered.
pub fn take_back() {
    let Some(jvm) = JVM.get() else { return };
    for (index, signal) in SIGNALS.into_iter().enumerate() {
        let action = installed(signal);
        if is_covered(action.sa_sigaction) {
            log::debug!("A driver had replaced the JVM's handler of signal {signal} while it was loaded.");
            if chain(index, &action) {
                Object::own().inspect(Object::keep_loaded);
            }
            install(jvm, index);
        }
    }
}

/// What covered libraries call in place of `sigaction`. LLVM calls it from a signal handler, so it must not allocate.
pub unsafe extern "C" fn guarded_sigaction(signal: c_int, new: *const sigaction, old: *mut sigaction) -> c_int {
    let (Some(index), Some(jvm)) = (index_of(signal), JVM.get()) else {
        // SAFETY: the caller passes what it would pass to `sigaction`.
        return unsafe { libc::sigaction(signal, new, old) };
    };
    // SAFETY: as above. The new action is copied first, since both may be one struct.
    let (wanted, old) = unsafe { (new.as_ref().copied(), old.as_mut()) };
    if let Some(old) = old {
        // A driver's handler may call the old one. Were that `jvm_then_driver`, the two would call each other for ever.
        *old = installed(signal);
        old.sa_sigaction = chained(index).unwrap_or(old.sa_sigaction);
    }
    if wanted.is_some_and(|wanted| chain(index, &wanted)) {
        install(jvm, index);
    }
    0
}

/// What covered libraries call in place of `signal`. Its handlers cannot tell where a fault was, so none is chained.
pub unsafe extern "C" fn guarded_signal(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the caller passes what it would pass to `signal`.
    if index_of(signal).is_some() { installed(signal).sa_sigaction } else { unsafe { libc::signal(signal, handler) } }
}

/// Keeps a driver's handler if it is one that recovers from faults, and returns whether it is. A handler that runs only
/// once, as LLVM's do, is a crash reporter.
fn chain(index: usize, action: &sigaction) -> bool {
    let recovers = index < FAULTS
        && action.sa_flags & (SA_SIGINFO | SA_RESETHAND) == SA_SIGINFO
        && is_covered(action.sa_sigaction);
    if recovers {
        CHAINED[index].store(action.sa_sigaction, Ordering::SeqCst);
    }
    recovers
}

/// Installs the JVM's own action, or `jvm_then_driver` if a handler is chained.
fn install(jvm: &Jvm, index: usize) {
    let mut action = jvm.actions[index];
    if chained(index).is_some() {
        (action.sa_sigaction, action.sa_flags) = (jvm_then_driver as *const () as usize, SA_SIGINFO | SA_RESTART);
    }
    // SAFETY: the handler has the type that the flags ask for, and stays loaded.
    unsafe { libc::sigaction(SIGNALS[index], &action, ptr::null_mut()) };
}

unsafe extern "C" fn jvm_then_driver(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let (Some(jvm), Some(driver)) = (JVM.get(), index_of(signal).and_then(chained)) else { return };
    // SAFETY: both handlers have this type, and get the kernel's own arguments.
    unsafe {
        if (jvm.handler)(signal, info, context, 0) == 0 {
            mem::transmute::<usize, Handler>(driver)(signal, info, context);
        }
    }
}

fn index_of(signal: c_int) -> Option<usize> {
    SIGNALS.iter().position(|known| *known == signal)
}

fn chained(index: usize) -> Option<usize> {
    Some(CHAINED.get(index)?.load(Ordering::SeqCst)).filter(|handler| *handler != 0)
}

fn installed(signal: c_int) -> sigaction {
    // SAFETY: zeros are a valid action, and the call writes only that struct.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

fn look_up(library: *mut c_void, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `library` is an open handle or RTLD_DEFAULT.
    Some(unsafe { libc::dlsym(library, name.as_ptr()) }).filter(|address| !address.is_null())
}
