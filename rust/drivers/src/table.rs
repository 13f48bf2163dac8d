//! The macros that the generated modules expand.

use crate::{Error, Result};

/// A C function that the installed library may lack.
pub struct Symbol<F> {
    pub(crate) function: Option<F>,
    pub(crate) about: &'static About,
}

/// A function's name, and the version that brought it.
pub type About = (&'static str, &'static str);

impl<F: Copy> Symbol<F> {
    #[inline]
    pub fn get(&self) -> Result<F> {
        self.find().map_err(missing_function)
    }

    /// Like `get`, but it leaves making the error to `missing_function`, which keeps the caller's code small.
    #[inline]
    pub fn find(&self) -> std::result::Result<F, &'static About> {
        self.function.ok_or(self.about)
    }

    pub fn exists(&self) -> bool {
        self.function.is_some()
    }
}

#[cold]
pub fn missing_function((name, since): &About) -> Error {
    Error::Unavailable(format!("The installed library has no {name}, which came with {since}. Install a newer one."))
}

/// Declares `Table`: for each function a `Symbol`, and a method of the same name that turns failure into `Err`.
macro_rules! function_table {
    (
        returning_status { $(fn $a:ident($($a_name:ident: $a_type:ty),*) -> $a_result:ty, $a_since:literal;)* }
        writing_status { $(fn $b:ident($($b_name:ident: $b_type:ty),*) -> $b_result:ty, $b_since:literal;)* }
        without_status { $(fn $c:ident($($c_name:ident: $c_type:ty),*) -> $c_result:ty, $c_since:literal;)* }
    ) => {
        /// The functions of one loaded library. Each is as unsafe as it is in C.
        pub struct Table {
            $(pub $a: crate::Symbol<unsafe extern "system" fn($($a_type),*) -> $a_result>,)*
            $(pub $b: crate::Symbol<unsafe extern "system" fn($($b_type,)* *mut i32) -> $b_result>,)*
            $(pub $c: crate::Symbol<unsafe extern "system" fn($($c_type),*) -> $c_result>,)*
        }

        #[allow(clippy::undocumented_unsafe_blocks)]
        impl Table {
            /// The library's symbols must have the types that are declared here.
            pub(crate) unsafe fn bind(library: &crate::library::Library) -> Self {
                unsafe {
                    Self {
                        $($a: library.symbol(&(stringify!($a), $a_since)),)*
                        $($b: library.symbol(&(stringify!($b), $b_since)),)*
                        $($c: library.symbol(&(stringify!($c), $c_since)),)*
                    }
                }
            }

            $(#[inline]
            pub unsafe fn $a(&self, $($a_name: $a_type),*) -> crate::Result<()> {
                match unsafe { self.$a.get()?($($a_name),*) } {
                    0 => Ok(()),
                    code => Err(crate::Error::failed(stringify!($a), STATUSES, code as i32)),
                }
            })*

            $(#[inline]
            pub unsafe fn $b(&self, $($b_name: $b_type),*) -> crate::Result<$b_result> {
                let mut code = 0;
                let result = unsafe { self.$b.get()?($($b_name,)* &mut code) };
                if code == 0 { Ok(result) } else { Err(crate::Error::failed(stringify!($b), STATUSES, code)) }
            })*

            $(#[inline]
            pub unsafe fn $c(&self, $($c_name: $c_type),*) -> crate::Result<$c_result> {
                Ok(unsafe { self.$c.get()?($($c_name),*) })
            })*
        }
    };
}

/// Fails the build unless each type has this size, alignment and these offsets.
macro_rules! assert_layout {
    ([$($ty:ty),*], $size:literal, $align:literal, $offsets:tt) => {
        $(assert_layout!($ty, $size, $align, $offsets);)*
    };
    ($ty:ty, $size:literal, $align:literal, { $($field:ident: $offset:literal),* }) => {
        const _: () = {
            assert!(size_of::<$ty>() == $size && align_of::<$ty>() == $align);
            $(assert!(std::mem::offset_of!($ty, $field) == $offset);)*
        };
    };
}

/// Declares `load` for a library of CUDA's toolkit that needs nothing but to be found. It takes a `Component`'s fields.
macro_rules! toolkit_library {
    ($($component:tt)*) => {
        static TABLE: std::sync::LazyLock<crate::Result<Table>> = std::sync::LazyLock::new(|| {
            let library = crate::toolkit::Component { $($component)* }.find()?;
            // SAFETY: the library has the landmark, and its symbols keep their types in every version.
            Ok(unsafe { Table::bind(&library) })
        });

        #[inline]
        pub fn load() -> crate::Result<&'static Table> {
            TABLE.as_ref().map_err(Clone::clone)
        }
    };
}
