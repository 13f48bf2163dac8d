//! Redirects a function that loaded ELF libraries import, by rewriting their global offset tables.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::{io, mem, slice};

use libc::{Elf64_Phdr, Elf64_Sym, PT_DYNAMIC, PT_GNU_RELRO, dl_phdr_info};

const DT_NULL: usize = 0;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;

/// `Elf64_Rela`, the only form on x86-64 and AArch64.
#[repr(C)]
struct Relocation {
    offset: usize,
    info: usize,
    addend: isize,
}

/// A loaded library. The ones that are asked for are never unloaded, so its addresses stay valid.
struct Object {
    file: String,
    base: usize,
    segments: Vec<Elf64_Phdr>,
}

/// Points the import `symbol` at `replacement` in each library whose file name is `wanted`.
pub fn redirect(wanted: impl Fn(&str) -> bool, symbol: &CStr, replacement: usize) -> Vec<(String, io::Result<()>)> {
    let patch = |object: Object| {
        let outcome = object.slots_of(symbol).into_iter().try_for_each(|slot| object.write(slot, replacement));
        (object.file, outcome)
    };
    loaded().into_iter().filter(|object| wanted(&object.file)).map(patch).collect()
}

/// The file name of the library that an address lies in.
pub fn file_at(address: usize) -> Option<String> {
    Some(path_at(address)?.file_name()?.to_string_lossy().into_owned())
}

pub fn path_at(address: usize) -> Option<PathBuf> {
    // SAFETY: `dladdr` takes any address, and fills `info` with valid strings when it succeeds.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        let found = libc::dladdr(address as *const c_void, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

/// # Safety
/// `path` is null or a C string.
unsafe fn file_name(path: *const c_char) -> String {
    // SAFETY: by the contract above.
    let path = if path.is_null() { c"" } else { unsafe { CStr::from_ptr(path) } };
    path.to_string_lossy().rsplit('/').next().unwrap_or_default().to_owned()
}

fn loaded() -> Vec<Object> {
    unsafe extern "C" fn collect(info: *mut dl_phdr_info, _: usize, objects: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker describes a loaded object, and `objects` is the vector below.
        unsafe {
            let info = &*info;
            let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()).to_vec();
            let object = Object { file: file_name(info.dlpi_name), base: info.dlpi_addr as usize, segments };
            (*objects.cast::<Vec<Object>>()).push(object);
        }
        0
    }
    let mut objects: Vec<Object> = Vec::new();
    // SAFETY: the callback runs only during this call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut objects).cast()) };
    objects
}

impl Object {
    fn segment(&self, kind: u32) -> Option<std::ops::Range<usize>> {
        let segment = self.segments.iter().find(|segment| segment.p_type == kind)?;
        let start = self.base + segment.p_vaddr as usize;
        Some(start..start + segment.p_memsz as usize)
    }

    fn dynamic(&self, tag: usize) -> Option<usize> {
        let segment = self.segment(PT_DYNAMIC)?;
        // SAFETY: the dynamic segment is a mapped array of (tag, value) pairs.
        let entries = unsafe { slice::from_raw_parts(segment.start as *const [usize; 2], segment.len() / 16) };
        entries.iter().take_while(|entry| entry[0] != DT_NULL).find(|entry| entry[0] == tag).map(|entry| entry[1])
    }

    /// glibc makes these entries absolute; musl leaves them relative to the base.
    fn table<T>(&self, tag: usize) -> Option<*const T> {
        self.dynamic(tag).map(|address| if address < self.base { self.base + address } else { address } as *const T)
    }

    /// The addresses at which the dynamic linker stores where `symbol` is.
    fn slots_of(&self, symbol: &CStr) -> Vec<usize> {
        let mut slots = Vec::new();
        let (Some(symbols), Some(names)) = (self.table::<Elf64_Sym>(DT_SYMTAB), self.table::<c_char>(DT_STRTAB)) else {
            return slots;
        };
        for (start, size) in [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)] {
            let (Some(start), Some(size)) = (self.table::<Relocation>(start), self.dynamic(size)) else { continue };
            // SAFETY: the dynamic linker has just used these tables, so their bounds and indices are right.
            unsafe {
                for relocation in slice::from_raw_parts(start, size / size_of::<Relocation>()) {
                    let index = relocation.info >> 32;
                    if index != 0 && CStr::from_ptr(names.add((*symbols.add(index)).st_name as usize)) == symbol {
                        slots.push(self.base + relocation.offset);
                    }
                }
            }
        }
        slots
    }

    fn write(&self, slot: usize, value: usize) -> io::Result<()> {
        // SAFETY: `sysconf` only reads a constant.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address & !(page_size - 1);
        // The dynamic linker seals only the whole pages of this segment.
        let sealed = self.segment(PT_GNU_RELRO).is_some_and(|it| (page_of(it.start)..page_of(it.end)).contains(&slot));
        let protect = |access| {
            // SAFETY: the page is mapped, holds only data, and stays readable.
            let failed = sealed && unsafe { libc::mprotect(page_of(slot) as *mut c_void, page_size, access) } != 0;
            if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
        };
        protect(libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the slot is an aligned, writable pointer, so other threads see the old value or the new one.
        unsafe { (slot as *mut usize).write_volatile(value) };
        protect(libc::PROT_READ)
    }
}
