//! The libraries that `baselines/Makefile` builds, found in `ZKSTREAMS_BASELINES`.

use std::env;
use std::path::PathBuf;

use libloading::Library;

pub struct Baseline(&'static Library);

impl Baseline {
    /// `None` if there is no library of this name, as for a field that sppark lacks.
    pub fn load(name: &str) -> Option<Self> {
        let path = PathBuf::from(env::var_os("ZKSTREAMS_BASELINES")?).join(format!("libbaseline-{name}.so"));
        // SAFETY: our own library, which is never unloaded.
        let library = path.exists().then(|| unsafe { Library::new(path) }.expect("a loadable baseline"))?;
        let baseline = Self(Box::leak(Box::new(library)));
        call!(baseline.keep_pool_warm());
        Some(baseline)
    }

    pub fn function<T: Copy>(&self, name: &str) -> T {
        // SAFETY: the callers give the signatures of baselines/*.cu.
        *unsafe { self.0.get(name.as_bytes()) }.expect("a function of the baseline")
    }
}

/// Calls a function of a baseline, with the argument types given, and checks its status.
macro_rules! call {
    ($baseline:ident.$name:ident($($argument:expr => $type:ty),*)) => {{
        let status = $baseline.function::<extern "C" fn($($type),*) -> i32>(stringify!($name))($($argument),*);
        assert_eq!(status, 0, "the baseline's {} failed", stringify!($name));
    }};
}
pub(crate) use call;
