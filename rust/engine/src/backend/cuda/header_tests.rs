//! Compiles sources that include CUDA's headers and Ferrule's, with the real NVRTC and the packages that the manual names.

use super::{compiler, toolkit};
use crate::model::{Error, Result};
use crate::source::{Dialect, File, Includes, Source, Unit};

const STANDARD: &str = "stdint.h limits.h float.h math.h assert.h stdio.h stdlib.h string.h cstdint cmath cstddef climits \
    cfloat limits type_traits algorithm utility cuda.h cuda_runtime.h device_launch_parameters.h";

const USE: &str = r#"
    static_assert(std::is_integral<const uint8_t>::value && !std::is_signed<bool>::value, "");
    static_assert(std::numeric_limits<int>::min() == INT_MIN && std::numeric_limits<uint64_t>::max() == UINT64_MAX, "");
    static_assert(std::numeric_limits<float>::infinity() > FLT_MAX && sizeof(CUtensorMap) == 128, "");
    static_assert(1 + DBL_EPSILON > 1 && 1 + DBL_EPSILON / 2 == 1, "");
    __global__ void k(float* a, std::size_t n) { std::swap(a[0], a[n]); a[1] = std::max(std::sqrt(a[2]), (float) M_PI); }"#;

struct Nothing;

impl Includes for Nothing {
    fn find(&mut self, _: &str, _: &str) -> Result<Option<File>> {
        Ok(None)
    }
}

/// Returns the compiler's log. Without `with_toolkit`, NVRTC is all that there is.
fn compile(headers: &str, text: &str, with_toolkit: bool) -> Result<String> {
    let includes: String = headers.split_whitespace().map(|name| format!("#include <{name}>\n")).collect();
    let file = File { name: "k.cu".into(), bytes: (includes + text).into() };
    let source =
        Source { file, defines: Vec::new(), declarations: String::new(), options: Vec::new(), instances: Vec::new() };
    let folders = if with_toolkit { toolkit::header_folders()? } else { Vec::new() };
    let unit = Unit::collect(source, &mut Nothing, Dialect::Cuda(folders))?.unit;
    assert!(unit.outside_files().is_some(), "it can be cached");
    Ok(compiler::compile(&unit, 90)?.log)
}

#[test]
fn the_standard_headers_need_only_nvrtc() {
    assert_eq!(compile(&format!("{STANDARD} ferrule.h"), USE, false).unwrap(), "");
}

#[test]
fn cudas_headers_compile_before_and_after_the_standard_ones() {
    let cuda = "cuda_bf16.h mma.h cooperative_groups.h curand_kernel.h cub/block/block_reduce.cuh";
    for headers in [format!("{cuda} {STANDARD} ferrule.h"), format!("{STANDARD} {cuda}")] {
        // libcu++ defines some of the standard macros again, which is only a warning.
        assert_eq!(compile(&headers, USE, true).err().map(|error| error.to_string()), None);
    }
}

#[test]
fn a_missing_header_of_cudas_names_its_package() {
    for (header, package) in [("mma.h", "cuda-runtime"), ("cub/cub.cuh", "cuda-cccl"), ("curand_kernel.h", "curand")] {
        let Err(Error::Compile { log, .. }) = compile(header, "", false) else { panic!("{header} is found") };
        assert!(log.contains(&format!("pip package nvidia-{package},")), "{log}");
    }
}
