//! The catalog's types, so that no test or tool lists them by hand.
//!
//! Each macro takes the name of another, and invokes it for each of its types as `callback!(identifier, "name", Type);`
//! where items or statements may stand. Names are like `bls12-381`, `babybear-ext4` and `bls12-381/g1`, and the
//! identifier is the name with underscores. The caller needs `zkstreams` with the feature `all-fields`.

include!("generated.rs");
