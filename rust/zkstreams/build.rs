//! Tells dependents' build scripts where the native library and its headers are, as `DEP_ZKSTREAMS_LIB_DIR` and
//! `DEP_ZKSTREAMS_INCLUDE`.

fn main() {
    for key in ["lib_dir", "include"] {
        if let Ok(value) = std::env::var(format!("DEP_ZKSTREAMS_NATIVE_{}", key.to_uppercase())) {
            println!("cargo::metadata={key}={value}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
