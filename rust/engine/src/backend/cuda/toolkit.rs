//! Finds the parts of CUDA that a compile may need besides NVRTC, in a toolkit or in pip's or conda's packages.

use std::env;
use std::path::PathBuf;

use crate::model::Result;

/// For CUDA 12, pip puts each package into a folder of its own, beside that of NVRTC.
const SIBLINGS: [&str; 3] = ["cuda_nvcc", "cuda_cccl", "curand"];

/// The folders with CUDA's own headers. There are none if only NVRTC is installed.
pub fn header_folders() -> Result<Vec<PathBuf>> {
    let Some(root) = root()? else { return Ok(Vec::new()) };
    let siblings = SIBLINGS.map(|package| root.join("..").join(package).join("include"));
    let folders = [root.join("include/cccl"), root.join("include")].into_iter().chain(siblings);
    Ok(folders.filter(|folder| folder.is_dir()).collect())
}

/// The library that a kernel needs in order to launch kernels.
pub fn device_runtime() -> Result<Option<PathBuf>> {
    let names = ["lib/libcudadevrt.a", "lib64/libcudadevrt.a", "lib/x64/cudadevrt.lib", "lib/cudadevrt.lib"];
    Ok(root()?.and_then(|root| names.into_iter().map(|name| root.join(name)).find(|file| file.is_file())))
}

/// Says which package has one of CUDA's headers.
pub fn advice_for(header: &str) -> String {
    let package = match header.split_once('/').map_or(header, |(folder, _)| folder) {
        "crt" => "nvidia-cuda-crt (nvidia-cuda-nvcc-cu12 for CUDA 12)",
        "cuda" | "nv" | "cub" | "thrust" => "nvidia-cuda-cccl",
        name if name.starts_with("curand") => "nvidia-curand",
        _ => "nvidia-cuda-runtime",
    };
    format!("CUDA's own are found in NVRTC's toolkit, in the pip package {package}, or in CUDA_HOME.")
}

/// NVRTC's own toolkit or packages, or else the toolkit that the environment names.
fn root() -> Result<Option<PathBuf>> {
    let file = ferrule_drivers::nvrtc::file()?;
    // Conda links the library into its `lib`, from a folder that has the headers beside it.
    let files = [file.clone(), dunce::canonicalize(&file).unwrap_or(file)];
    // The library lies in `lib` or `bin`, or on Windows since CUDA 13 in a folder beneath that, such as `bin/x86_64`.
    let roots = files.iter().flat_map(|file| file.ancestors().skip(2).take(if cfg!(windows) { 2 } else { 1 }));
    let beside = roots.flat_map(|root| [root.to_owned(), root.join("../cuda_runtime")]);
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    Ok(beside.chain(named).find(|root| root.join("include/cuda_fp16.h").is_file()))
}
