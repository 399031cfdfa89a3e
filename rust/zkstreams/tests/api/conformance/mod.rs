//! What every type must do, against arkworks or Plonky3. The types come from the catalog, so none can be left out.

/// Makes a module for each type of a list, with a test for each of the generic functions named. `$tested` maps a type of
/// the list to their parameter.
macro_rules! suite {
    ($list:ident as $tested:ident, on_host: [$($on_host:ident),*], on_backends: [$($on_backends:ident),*]) => {
        #[allow(unused_macros, reason = "a list may be empty")]
        macro_rules! tests_of {
            ($identifier:ident, $name:literal, $type:ty) => {
                mod $identifier {
                    $(
                        #[test]
                        fn $on_host() {
                            super::$on_host::<$crate::conformance::$tested<$type>>();
                        }
                    )*
                    $(
                        fn $on_backends(backend: zkstreams::Backend) {
                            super::$on_backends::<$crate::conformance::$tested<$type>>(backend);
                        }
                    )*
                    testkit::on_every_backend!($($on_backends),*);
                }
            };
        }
        testkit::$list!(tests_of);
    };
}

mod encoding;
mod extension;
mod field;
mod group;
mod transform;

type Itself<F> = F;
type ArkConfig<G> = <G as testkit::MirroredGroup>::Ref;
