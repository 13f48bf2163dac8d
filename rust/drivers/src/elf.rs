//! Reads the ELF libraries that are loaded, and redirects the functions that they import.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{io, ptr, slice};

use libc::{Elf64_Phdr, Elf64_Sym, PT_DYNAMIC, PT_GNU_RELRO, PT_LOAD, dl_phdr_info};

const DT_NULL: usize = 0;
const DT_NEEDED: usize = 1;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
/// How many relocations at the start of `DT_RELA` name no symbol. In LLVM these are hundreds of thousands.
const DT_RELACOUNT: usize = 0x6fff_fff9;

/// `Elf64_Rela`, the only form on x86-64 and AArch64.
#[repr(C)]
struct Relocation {
    offset: usize,
    info: usize,
    addend: isize,
}

/// The public start of the dynamic linker's `struct link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: usize,
}

/// A loaded library. Whoever reads or changes its tables must know that it stays loaded meanwhile.
pub struct Object {
    /// Empty for the main program.
    name: CString,
    pub base: usize,
    segments: Vec<Elf64_Phdr>,
}

/// Returns a handle of a library if it is loaded already. The handle is never closed, so the library stays.
pub fn handle_if_loaded(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: RTLD_NOLOAD runs no code.
    Some(unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }).filter(|it| !it.is_null())
}

impl Object {
    pub fn all() -> Vec<Self> {
        unsafe extern "C" fn collect(info: *mut dl_phdr_info, _: usize, objects: *mut c_void) -> c_int {
            // SAFETY: the dynamic linker describes a loaded object, and `objects` is the vector below.
            unsafe {
                let info = &*info;
                let name = if info.dlpi_name.is_null() { c"" } else { CStr::from_ptr(info.dlpi_name) }.to_owned();
                let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()).to_vec();
                (*objects.cast::<Vec<Object>>()).push(Object { name, base: info.dlpi_addr as usize, segments });
            }
            0
        }
        let mut objects: Vec<Self> = Vec::new();
        // SAFETY: the callback runs only during this call.
        unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut objects).cast()) };
        objects
    }

    pub fn containing(address: usize) -> Option<Self> {
        Self::all().into_iter().find(|object| object.contains(address))
    }

    /// The library that this code is in.
    pub fn own() -> Option<Self> {
        Self::containing(Self::own as *const () as usize)
    }

    /// An address within the library behind a handle.
    ///
    /// # Safety
    /// The handle came from `dlopen`, and is open.
    pub unsafe fn address_in(handle: *mut c_void) -> Option<usize> {
        let mut map: *const LinkMap = ptr::null();
        // SAFETY: by the contract above. On success `map` lives as long as the handle.
        unsafe { (libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) == 0).then(|| (*map).dynamic) }
    }

    pub fn path(&self) -> &Path {
        OsStr::from_bytes(self.name.to_bytes()).as_ref()
    }

    pub fn contains(&self, address: usize) -> bool {
        self.segments(PT_LOAD).any(|segment| segment.contains(&address))
    }

    /// Keeps the library loaded until the process ends.
    pub fn keep_loaded(&self) {
        handle_if_loaded(&self.name);
    }

    /// An address within each library that this one is linked against. They stay loaded until the process ends.
    pub fn dependencies(&self) -> Vec<usize> {
        let Some(names) = self.table::<c_char>(DT_STRTAB) else { return Vec::new() };
        // SAFETY: each entry is the offset of a C string, and `handle_if_loaded` gives an open handle.
        let find = |offset| unsafe { Self::address_in(handle_if_loaded(CStr::from_ptr(names.add(offset)))?) };
        self.dynamic(DT_NEEDED).filter_map(find).collect()
    }

    /// The slots in which the dynamic linker stores the address of an imported symbol.
    pub fn slots_of(&self, symbol: &CStr) -> Vec<usize> {
        let mut slots = Vec::new();
        let (Some(symbols), Some(names)) = (self.table::<Elf64_Sym>(DT_SYMTAB), self.table::<c_char>(DT_STRTAB)) else {
            return slots;
        };
        let unnamed = self.dynamic(DT_RELACOUNT).next().unwrap_or(0);
        for (start, size, skipped) in [(DT_JMPREL, DT_PLTRELSZ, 0), (DT_RELA, DT_RELASZ, unnamed)] {
            let (Some(start), Some(size)) = (self.table::<Relocation>(start), self.dynamic(size).next()) else {
                continue;
            };
            // SAFETY: the dynamic linker has used these tables, so their bounds and indices are right.
            unsafe {
                for relocation in slice::from_raw_parts(start, size / size_of::<Relocation>()).iter().skip(skipped) {
                    let index = relocation.info >> 32;
                    if index != 0 && CStr::from_ptr(names.add((*symbols.add(index)).st_name as usize)) == symbol {
                        slots.push(self.base + relocation.offset);
                    }
                }
            }
        }
        slots
    }

    /// Makes this library call `replacement`, a function of Ferrule's, in place of an imported one. From then on Ferrule's
    /// library cannot be unloaded.
    ///
    /// Each class loader has its own copy of Ferrule's library. A slot that another copy has taken is left to it, so
    /// that only the first copy has to stay.
    pub fn redirect(&self, symbol: &CStr, replacement: usize) -> io::Result<()> {
        for slot in self.slots_of(symbol) {
            // SAFETY: the slot is an aligned pointer in this library.
            let target = Self::containing(unsafe { (slot as *const usize).read_volatile() });
            let own = Self::own().ok_or(io::ErrorKind::NotFound)?;
            if target.is_none_or(|target| target.path().file_name() != own.path().file_name()) {
                own.keep_loaded();
                self.write(slot, replacement)?;
            }
        }
        Ok(())
    }

    /// Stores a value in one of the slots that `slots_of` has returned.
    pub fn write(&self, slot: usize, value: usize) -> io::Result<()> {
        // Otherwise one thread could make a page read-only again while another is about to write to it.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);

        // SAFETY: `sysconf` only reads a constant.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address & !(page_size - 1);
        // The dynamic linker makes only the whole pages of this segment read-only.
        let sealed = self.segments(PT_GNU_RELRO).any(|it| (page_of(it.start)..page_of(it.end)).contains(&slot));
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

    fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        self.segments.iter().filter(move |segment| segment.p_type == kind).map(|segment| {
            let start = self.base + segment.p_vaddr as usize;
            start..start + segment.p_memsz as usize
        })
    }

    /// The values of the dynamic section's entries that have a tag.
    fn dynamic(&self, tag: usize) -> impl Iterator<Item = usize> {
        // SAFETY: the dynamic segment is a mapped array of (tag, value) pairs.
        let pairs = |it: Range<usize>| unsafe { slice::from_raw_parts(it.start as *const [usize; 2], it.len() / 16) };
        let entries = self.segments(PT_DYNAMIC).flat_map(pairs).take_while(|entry| entry[0] != DT_NULL);
        entries.filter(move |entry| entry[0] == tag).map(|entry| entry[1])
    }

    /// glibc makes these entries absolute; musl leaves them relative to the base.
    fn table<T>(&self, tag: usize) -> Option<*const T> {
        let address = self.dynamic(tag).next()?;
        Some(if address < self.base { self.base + address } else { address } as *const T)
    }
}
