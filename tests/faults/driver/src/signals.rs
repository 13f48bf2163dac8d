//! With `FAKE_SIGNALS`, the drivers install signal handlers in each of the ways that real ones do. Each handler ends the
//! process, so a JVM that lives on has kept its own.

use std::ffi::c_int;
use std::{env, mem, ptr};

const FAULTS: [c_int; 3] = [libc::SIGSEGV, libc::SIGFPE, libc::SIGBUS];

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

/// As a library's initialiser may.
extern "C" fn on_load() {
    if is_wanted("load") {
        let _ = FAULTS.map(install);
    }
}

/// As LLVM does.
pub fn on_start() {
    if is_wanted("start") {
        install(libc::SIGSEGV);
        unsafe { libc::signal(libc::SIGFPE, die as *const () as usize) };
    }
}

/// As AMD's comgr does, it has its own handlers in place for as long as it compiles.
pub fn on_build() {
    if is_wanted("build") {
        let saved = FAULTS.map(install);
        std::thread::sleep(std::time::Duration::from_millis(200));
        for (signal, action) in FAULTS.into_iter().zip(saved) {
            unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
        }
    }
}

fn is_wanted(moment: &str) -> bool {
    env::var("FAKE_SIGNALS").is_ok_and(|it| it == moment)
}

fn install(signal: c_int) -> libc::sigaction {
    unsafe {
        let [mut new, mut old]: [libc::sigaction; 2] = mem::zeroed();
        new.sa_sigaction = die as *const () as usize;
        libc::sigaction(signal, &new, &mut old);
        old
    }
}

extern "C" fn die(_: c_int) {
    unsafe { libc::_exit(99) }
}
