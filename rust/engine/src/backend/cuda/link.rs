//! Links relocatable code with CUDA's device runtime, which a kernel that launches kernels calls.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::slice;

use ferrule_drivers::cuda::*;

use super::context::Context;
use super::nvrtc::c_string;
use super::{text, toolkit};
use crate::model::{Error, Result, log_failure};

/// Takes a cubin or PTX, and returns a cubin that can be loaded.
pub fn link(context: &Context, image: &[u8]) -> Result<Vec<u8>> {
    let runtime = toolkit::device_runtime()?.map(|file| c_string(file.as_os_str().as_encoded_bytes())).transpose()?;
    let kind = if image.starts_with(b"\x7fELF") { CU_JIT_INPUT_CUBIN } else { CU_JIT_INPUT_PTX };
    // PTX must end in a NUL.
    let mut input = [image, &[0]].concat();
    let size = image.len() + usize::from(kind == CU_JIT_INPUT_PTX);
    let mut log = vec![0u8; 16 << 10];
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
    // SAFETY: the log and the options outlive the linker, and its result is copied before the linker is destroyed.
    let linked = context.run(|cu| unsafe {
        let (mut linker, mut cubin, mut bytes) = (null_mut(), null_mut(), 0);
        cu.cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut linker)?;
        let add_runtime = |file: &std::ffi::CString| {
            cu.cuLinkAddFile_v2(linker, CU_JIT_INPUT_LIBRARY, file.as_ptr(), 0, null_mut(), null_mut())
        };
        let linked = cu
            .cuLinkAddData_v2(
                linker,
                kind,
                input.as_mut_ptr().cast(),
                size,
                c"kernels".as_ptr(),
                0,
                null_mut(),
                null_mut(),
            )
            .and_then(|()| runtime.iter().try_for_each(add_runtime))
            .and_then(|()| cu.cuLinkComplete(linker, &mut cubin, &mut bytes))
            .map(|()| slice::from_raw_parts(cubin.cast::<u8>(), bytes).to_vec());
        log_failure(cu.cuLinkDestroy(linker));
        linked
    });
    let advice = if runtime.is_some() {
        ""
    } else {
        "\nTo launch kernels from kernels, install the pip package nvidia-cuda-runtime."
    };
    linked.map_err(|error| match text(&log) {
        log if log.is_empty() => error.into(),
        log => Error::Compile { subject: "The relocatable code does not link".to_owned(), log: log + advice },
    })
}
