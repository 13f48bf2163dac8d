//! Keeps drivers from replacing the JVM's signal handlers.
//!
//! HotSpot runs null checks, divisions by zero, stack overflows and safepoints through signals. Many drivers contain
//! LLVM, whose handlers take such a signal for a crash, and some have handlers of their own. Putting the JVM's handlers
//! back afterwards leaves a gap that other threads hit. So a driver's imports of `sigaction` and `signal` are redirected
//! to `handlers` before the driver starts.
//!
//! The guard knows no library by name. It covers each library that Ferrule opens, whatever a covered library is linked
//! against, and whatever a covered library opens in turn. It learns of the last kind through `dlsym`: a library must look
//! a function up before it can call what it has opened.

mod handlers;

use std::ffi::{CStr, c_void};
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::elf::Object;
use crate::settings;

/// The libraries that are covered. All of them stay loaded.
static COVERED: Mutex<Vec<Object>> = Mutex::new(Vec::new());

static IS_ON: LazyLock<bool> = LazyLock::new(|| {
    let is_wanted = settings::get("ferrule.signal.guard").is_none_or(|value| !value.eq_ignore_ascii_case("false"));
    is_wanted && handlers::start()
});

/// Notes the JVM's handlers. It must be called before a vendor's library is opened, since that runs its initialisers.
pub fn prepare() {
    LazyLock::force(&IS_ON);
}

/// Covers a library and all that it is linked against.
///
/// A driver can get here from an initialiser, under the dynamic linker's lock. So no lock of the guard's is held across
/// a call into the dynamic linker, and two threads may cover one library at once, which does no harm.
///
/// # Safety
/// The handle came from `dlopen`, and is open.
pub unsafe fn cover(handle: *mut c_void) {
    // SAFETY: by the contract above.
    let Some(root) = IS_ON.then(|| unsafe { Object::address_in(handle) }).flatten() else { return };
    let (mut pending, mut found) = (vec![root], Vec::<Object>::new());
    while let Some(address) = pending.pop() {
        let is_new = !is_covered(address) && !found.iter().any(|object| object.contains(address));
        if let Some(object) = is_new.then(|| Object::containing(address)).flatten().filter(belongs_to_a_driver) {
            redirect_imports(&object);
            pending.extend(object.dependencies());
            found.push(object);
        }
    }
    // A driver on the processor opens each kernel as a library. Such a library imports nothing of interest, and may go.
    found.retain(|object| !object.contains(root) || imports().iter().any(|it| !object.slots_of(it.0).is_empty()));
    if !found.is_empty() {
        found.iter().for_each(Object::keep_loaded);
        COVERED.lock().unwrap_or_else(PoisonError::into_inner).append(&mut found);
        handlers::take_back();
    }
}

fn is_covered(address: usize) -> bool {
    COVERED.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|object| object.contains(address))
}

/// A driver may also open the main program or the JVM, to look for a symbol there.
fn belongs_to_a_driver(object: &Object) -> bool {
    !object.path().as_os_str().is_empty() && !handlers::is_jvm(object)
}

fn imports() -> [(&'static CStr, usize); 4] {
    let signal = handlers::guarded_signal as *const () as usize;
    [
        (c"sigaction", handlers::guarded_sigaction as *const () as usize),
        (c"signal", signal),
        // What `signal` is called in strict ISO C.
        (c"__sysv_signal", signal),
        (c"dlsym", guarded_dlsym as *const () as usize),
    ]
}

fn redirect_imports(object: &Object) {
    if let Err(error) = imports().into_iter().try_for_each(|(symbol, guarded)| object.redirect(symbol, guarded)) {
        let file = object.path().display();
        log::warn!("{file} may replace the JVM's signal handlers ({error}). Preload libjsig.so.");
    }
}

/// Covers the library that is about to be searched, and returns the address of the real `dlsym`.
unsafe extern "C" fn before_dlsym(handle: *mut c_void) -> usize {
    if handle != libc::RTLD_DEFAULT && handle != libc::RTLD_NEXT {
        // SAFETY: the caller passes what it would pass to `dlsym`.
        unsafe { cover(handle) };
    }
    libc::dlsym as *const () as usize
}

/// What covered libraries call in place of `dlsym`. The meaning of `RTLD_NEXT` and `RTLD_DEFAULT` depends on the return
/// address, so this must jump to the real function rather than call it.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn guarded_dlsym() {
    // The third push aligns the stack.
    std::arch::naked_asm!(
        "push rdi", "push rsi", "push rsi", "call {before}", "pop rsi", "pop rsi", "pop rdi", "jmp rax",
        before = sym before_dlsym,
    )
}

#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn guarded_dlsym() {
    std::arch::naked_asm!(
        "stp x0, x1, [sp, #-32]!", "str x30, [sp, #16]", "bl {before}", "mov x16, x0",
        "ldr x30, [sp, #16]", "ldp x0, x1, [sp], #32", "br x16",
        before = sym before_dlsym,
    )
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
unsafe extern "C" fn guarded_dlsym(handle: *mut c_void, name: *const std::ffi::c_char) -> *mut c_void {
    // SAFETY: the caller passes what it would pass to `dlsym`.
    unsafe {
        before_dlsym(handle);
        libc::dlsym(handle, name)
    }
}
