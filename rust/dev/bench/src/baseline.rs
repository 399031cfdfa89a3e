//! The libraries that `baselines/Makefile` builds, found in `ZKSTREAMS_BASELINES`.

use std::env;
use std::path::PathBuf;

use libloading::Library;

pub struct Baseline(&'static Library);

impl Baseline {
    /// A library that works on the GPU. `None` if there is none of this name, as for a field that sppark lacks.
    pub fn load(name: &str) -> Option<Self> {
        let baseline = Self::open(name)?;
        call!(baseline.keep_pool_warm());
        Some(baseline)
    }

    /// Plonky3 built for AVX-512, if this host can run it.
    pub fn plonky3_avx512() -> Option<Self> {
        has_x86_64_v4().then(|| Self::open("plonky3-avx512"))?
    }

    fn open(name: &str) -> Option<Self> {
        let path = PathBuf::from(env::var_os("ZKSTREAMS_BASELINES")?).join(format!("libbaseline-{name}.so"));
        // SAFETY: our own library, which is never unloaded.
        let library = path.exists().then(|| unsafe { Library::new(path) }.expect("a loadable baseline"))?;
        Some(Self(Box::leak(Box::new(library))))
    }

    pub fn function<T: Copy>(&self, name: &str) -> T {
        // SAFETY: the callers give the signatures of the sources in baselines/.
        *unsafe { self.0.get(name.as_bytes()) }.expect("a function of the baseline")
    }
}

#[cfg(target_arch = "x86_64")]
fn has_x86_64_v4() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512cd")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

#[cfg(not(target_arch = "x86_64"))]
fn has_x86_64_v4() -> bool {
    false
}

/// Calls a function of a baseline, with the argument types given, and checks its status.
macro_rules! call {
    ($baseline:ident.$name:ident($($argument:expr => $type:ty),*)) => {{
        let status = $baseline.function::<extern "C" fn($($type),*) -> i32>(stringify!($name))($($argument),*);
        assert_eq!(status, 0, "the baseline's {} failed", stringify!($name));
    }};
}
pub(crate) use call;
