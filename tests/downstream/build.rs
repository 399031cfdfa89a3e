//! With the feature `shared`, a binary must record where the library is in order to start outside cargo.

use std::env;

fn main() {
    if env::var_os("CARGO_FEATURE_SHARED").is_some() {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", env::var("DEP_ZKSTREAMS_LIB_DIR").expect("set by zkstreams"));
    }
}
