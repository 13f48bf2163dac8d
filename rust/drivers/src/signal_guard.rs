//! Keeps PoCL and LLVM from replacing the JVM's signal handlers.
//!
//! HotSpot runs null checks, divisions by zero and safepoints through SIGSEGV and SIGFPE. LLVM's crash handlers take
//! such a signal for a crash and delete the files of the build in progress; PoCL's SIGFPE handler skips the division,
//! so Java's `7 / 0` gives 7. Putting the JVM's handlers back afterwards leaves a gap that other threads hit. So the
//! libraries' imports of `sigaction` are redirected before they start: LLVM installs nothing, and PoCL's handler gets
//! only what the JVM declines.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{mem, ptr};

use libc::{SA_RESETHAND, SA_RESTART, SA_SIGINFO, SIGFPE, sigaction, siginfo_t};

use crate::{imports, settings};

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
/// `JVM_handle_linux_signal`. Its last argument says whether to abort on a signal that is not the JVM's.
type JvmHandler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;

static JVM_HANDLER: OnceLock<JvmHandler> = OnceLock::new();
static POCL_HANDLER: AtomicUsize = AtomicUsize::new(0);

/// Guards the drivers that an OpenCL loader is about to load. The address lies in the loader.
///
/// A loader loads them all at its first call, and with several, ocl-icd starts each at once in order to sort them. The
/// one moment between the two is its search for their entry points.
pub fn watch(loader: usize) {
    unsafe extern "C" fn guard_and_look_up(library: *mut c_void, name: *const c_char) -> *mut c_void {
        install();
        // SAFETY: the loader passes what it would pass to `dlsym`.
        unsafe { libc::dlsym(library, name) }
    }

    let loader = imports::file_at(loader);
    let is_loader = |file: &str| loader.as_deref() == Some(file);
    for (file, outcome) in imports::redirect(is_loader, c"dlsym", guard_and_look_up as *const () as usize) {
        if let Err(error) = outcome {
            log::warn!("{file} may start PoCL before it is guarded ({error}). Preload libjsig.so.");
        }
    }
}

/// Guards the libraries that are loaded now.
pub fn install() {
    static GUARDED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut guarded = GUARDED.lock().unwrap_or_else(PoisonError::into_inner);
    if settings::get("ferrule.signal.guard").is_some_and(|value| value.eq_ignore_ascii_case("false")) {
        return;
    }
    if lookup(libc::RTLD_DEFAULT, c"JVM_begin_signal_setting").is_some() {
        return log::debug!("libjsig is loaded and chains signal handlers, so the signal guard stands aside.");
    }
    let Some(handler) = jvm_handler() else { return };
    JVM_HANDLER.get_or_init(|| handler);
    let is_new = |file: &str| guarded.iter().all(|known| known != file);
    let needs_guard = |file: &str| (file.starts_with("libpocl") || file.starts_with("libLLVM")) && is_new(file);
    for (file, outcome) in imports::redirect(needs_guard, c"sigaction", guarded_sigaction as *const () as usize) {
        match outcome {
            Ok(()) => log::debug!("The signal guard covers {file}."),
            Err(error) => log::warn!("{file} may replace the JVM's signal handlers ({error}). Preload libjsig.so."),
        }
        guarded.push(file);
    }
}

fn lookup(library: *mut c_void, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `library` is a live handle or RTLD_DEFAULT.
    Some(unsafe { libc::dlsym(library, name.as_ptr()) }).filter(|address| !address.is_null())
}

fn jvm_handler() -> Option<JvmHandler> {
    // By handle, since a program that embeds the JVM may have loaded it with RTLD_LOCAL.
    // SAFETY: RTLD_NOLOAD runs no code.
    let jvm = unsafe { libc::dlopen(c"libjvm.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    let address = lookup(if jvm.is_null() { libc::RTLD_DEFAULT } else { jvm }, c"JVM_handle_linux_signal")?;
    // SAFETY: HotSpot exports it with this signature, for this purpose.
    Some(unsafe { mem::transmute::<*mut c_void, JvmHandler>(address) })
}

/// What the guarded libraries call in place of `sigaction`.
unsafe extern "C" fn guarded_sigaction(signal: c_int, new: *const sigaction, old: *mut sigaction) -> c_int {
    // SAFETY: the caller passes what it would pass to `sigaction`.
    let (wanted, status) = unsafe { (new.as_ref().copied(), libc::sigaction(signal, ptr::null(), old)) };
    let Some(mut wanted) = wanted.filter(|wanted| status == 0 && is_pocl_division_handler(signal, wanted)) else {
        return status;
    };
    // The first stays: a later call only puts back what this function reported as the old handler.
    if POCL_HANDLER.compare_exchange(0, wanted.sa_sigaction, Ordering::SeqCst, Ordering::SeqCst).is_err() {
        return 0;
    }
    wanted.sa_sigaction = jvm_then_pocl as *const () as usize;
    wanted.sa_flags = SA_SIGINFO | SA_RESTART;
    // SAFETY: the handler has the type that SA_SIGINFO asks for.
    unsafe { libc::sigaction(SIGFPE, &wanted, ptr::null_mut()) }
}

/// LLVM, which may be linked into PoCL, handles SIGFPE too, but only once.
fn is_pocl_division_handler(signal: c_int, action: &sigaction) -> bool {
    signal == SIGFPE
        && action.sa_flags & (SA_SIGINFO | SA_RESETHAND) == SA_SIGINFO
        && imports::file_at(action.sa_sigaction).is_some_and(|file| file.starts_with("libpocl"))
}

unsafe extern "C" fn jvm_then_pocl(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: both handlers were stored before this one was installed, and get the kernel's own arguments.
    unsafe {
        if JVM_HANDLER.get().is_none_or(|jvm| jvm(signal, info, context, 0) == 0) {
            mem::transmute::<usize, Handler>(POCL_HANDLER.load(Ordering::SeqCst))(signal, info, context);
        }
    }
}
