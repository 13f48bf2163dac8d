//! The headers that Ferrule brings: `ferrule.h`, and small versions of those that device code often includes although its
//! compiler has none. The user's own header of such a name wins.

use std::path::PathBuf;

use super::{File, Unit};

macro_rules! headers {
    ($($file:literal: $($name:literal)*;)*) => {
        &[$((&[$($name),*], include_str!(concat!("../../headers/", $file)))),*]
    };
}

type Headers = &'static [(&'static [&'static str], &'static str)];

const FOR_BOTH: Headers = headers! {
    "ferrule.h": "ferrule.h";
    "stdint.h": "stdint.h" "inttypes.h";
    "limits.h": "limits.h";
    "float.h": "float.h";
    "math.h": "math.h";
    "empty.h": "assert.h" "stdbool.h" "stddef.h" "stdio.h" "stdlib.h" "string.h";
};

const FOR_CUDA: Headers = headers! {
    "cstdint": "cstdint" "cinttypes";
    "cmath": "cmath";
    "cstddef": "cstddef" "cstdio" "cstdlib" "cstring" "cassert";
    "limits.h": "climits";
    "float.h": "cfloat";
    "cuda.h": "cuda.h";
    "limits": "limits";
    "type_traits": "type_traits";
    "algorithm": "algorithm" "utility";
    "empty.h": "initializer_list" "new" "time.h" "cuda_runtime.h" "cuda_runtime_api.h" "device_launch_parameters.h";
};

/// OpenCL's compilers get such a header like any other, once it is asked for.
pub fn find(unit: &Unit, name: &str) -> Option<File> {
    let (_, text) = FOR_BOTH.iter().find(|(names, _)| !unit.is_cuda && names.contains(&name))?;
    Some(File { name: format!("<{name}>"), bytes: text.as_bytes().into() })
}

/// NVRTC gets them all under their own names, since the headers that it finds in folders include them too. It would prefer them
/// to those in folders, so one is left out if a folder has it.
pub fn by_name(unit: &Unit) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_in_folder = |name: &str| {
        let in_cuda = |name: &str| unit.cuda_folders.iter().any(|folder| folder.join(name).is_file());
        // CUDA's own cuda.h is for the host alone, and its other headers of these names need a part that pip packs separately.
        let is_usable = name != "cuda.h" && in_cuda(name) && in_cuda("crt/host_config.h");
        let is_users = |folder: &PathBuf| {
            folder.join(name).is_file() && !(name == "cuda.h" && folder.join("cuda_fp16.h").is_file())
        };
        is_usable || unit.folders.iter().any(is_users)
    };
    let headers = FOR_BOTH.iter().chain(FOR_CUDA).filter(|_| unit.is_cuda);
    let named = headers.flat_map(|(names, text)| names.iter().map(|name| (*name, *text)));
    named.filter(move |(name, _)| !unit.aliases.contains_key(*name) && !is_in_folder(name))
}
