//! Compiles the kernel with the nvcc in `NVCC` or on the path, against the headers that zkstreams exports.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=src/look_up.cu");
    let headers = env::var("DEP_ZKSTREAMS_INCLUDE").expect("zkstreams is a direct dependency");
    cc::Build::new()
        .cuda(true)
        .cudart("static")
        .flag("-std=c++20")
        .include(headers)
        .file("src/look_up.cu")
        .compile("look_up");
    // A toolkit from PyPI keeps its libraries where `cc` does not look.
    if let Some(toolkit) = env::var("NVCC").ok().as_deref().and_then(|nvcc| Path::new(nvcc).ancestors().nth(2)) {
        println!("cargo::rustc-link-search=native={}", toolkit.join("lib64").display());
    }
}
