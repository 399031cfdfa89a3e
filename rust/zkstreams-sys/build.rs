//! Builds the native library with CMake, or takes the one in `ZKSTREAMS_LIB_DIR`.

use std::path::PathBuf;
use std::{env, fs};

fn is_enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{feature}")).is_some()
}

fn watched(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn build() -> PathBuf {
    println!("cargo::rerun-if-changed=native");
    for compiler in ["CXX", "CUDACXX", "CUDAHOSTCXX"] {
        watched(compiler);
    }
    let build_dir = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("build");
    // Every setting is given anew, so none should be remembered. Objects that are still right stay. The first build has
    // no cache to remove.
    let _ = fs::remove_file(build_dir.join("CMakeCache.txt"));
    let mut config = cmake::Config::new("native");
    // Unoptimised field arithmetic is too slow even for a debug build of a prover.
    config.profile("Release").define("CMAKE_INSTALL_LIBDIR", "lib");
    config.define("ZKSTREAMS_CUDA_ARCHS", watched("ZKSTREAMS_CUDA_ARCHS").unwrap_or_default());
    // Each other feature is, with this prefix, a CMake option.
    config.define("ZKSTREAMS_ALL", "OFF").define("ZKSTREAMS_CUDA", "OFF");
    for (name, _) in env::vars_os() {
        if let Some(feature) = name.to_string_lossy().strip_prefix("CARGO_FEATURE_").filter(|&name| name != "SHARED") {
            config.define(format!("ZKSTREAMS_{feature}"), "ON");
        }
    }
    let prefix = config.build();
    for warning in fs::read_to_string(build_dir.join("warnings.txt")).unwrap_or_default().lines() {
        println!("cargo::warning={warning}");
    }
    prefix.join("lib")
}

fn main() {
    if watched("DOCS_RS").is_some() {
        return;
    }
    let prebuilt = watched("ZKSTREAMS_LIB_DIR").map(PathBuf::from);
    let lib_dir = prebuilt.clone().unwrap_or_else(build);
    println!("cargo::rustc-link-search=native={}", lib_dir.display());
    println!("cargo::metadata=lib_dir={}", lib_dir.display());
    println!("cargo::metadata=include={}/native/ffi/include", env!("CARGO_MANIFEST_DIR"));
    if is_enabled("SHARED") {
        println!("cargo::rustc-link-lib=dylib=zkstreams");
        return;
    }
    if prebuilt.is_some() {
        println!("cargo::rerun-if-changed={}", lib_dir.join("libzkstreams.a").display());
    }
    println!("cargo::rustc-link-lib=static=zkstreams");
    if lib_dir.join("libzkstreams_cudart.a").exists() {
        println!("cargo::rustc-link-lib=static=zkstreams_cudart");
    }
    println!("cargo::rustc-link-lib=dylib=stdc++");
}
