//! Views of other crates' values as zkstreams' own. No trait promises a layout, so a type is first compared with known
//! values.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::slice;
use std::sync::{PoisonError, RwLock};

use zkstreams::{Error, ErrorKind, Pod, Result};

/// Proof that `Theirs` is stored as `Ours` is.
pub struct SameLayout<Theirs, Ours>(PhantomData<(Theirs, Ours)>);

/// What was wrong with a pair of types, if anything.
type Verdict = Result<(), &'static str>;

static VERDICTS: RwLock<BTreeMap<[TypeId; 2], Verdict>> = RwLock::new(BTreeMap::new());

impl<Theirs: Copy + 'static, Ours: Pod> SameLayout<Theirs, Ours> {
    /// The first call for a pair of types runs `agree`, which gets a way to read their bits and compares known values.
    pub fn check(agree: impl FnOnce(fn(Theirs) -> Ours) -> bool) -> Result<Self, &'static str> {
        let pair = [TypeId::of::<Theirs>(), TypeId::of::<Ours>()];
        let known = VERDICTS.read().unwrap_or_else(PoisonError::into_inner).get(&pair).copied();
        let verdict = known.unwrap_or_else(|| {
            let verdict = Self::judge(agree);
            VERDICTS.write().unwrap_or_else(PoisonError::into_inner).insert(pair, verdict);
            verdict
        });
        verdict.map(|()| Self(PhantomData))
    }

    fn judge(agree: impl FnOnce(fn(Theirs) -> Ours) -> bool) -> Verdict {
        if size_of::<Theirs>() != size_of::<Ours>() || align_of::<Theirs>() != align_of::<Ours>() {
            return Err("their sizes or alignments differ");
        }
        // An `Option` needs no room for its tag if some bits are no value of the type, as with a reference or an enum.
        if size_of::<Option<Theirs>>() == size_of::<Theirs>() {
            return Err("it is not made of plain integers");
        }
        // SAFETY: the sizes are equal, and any bits are an `Ours`. The numbers of an element or a point need all those
        // bytes, which leaves none for padding.
        let bits = |value: Theirs| unsafe { std::mem::transmute_copy(&value) };
        if agree(bits) { Ok(()) } else { Err("known values have other bits") }
    }

    pub fn ours(self, values: &[Theirs]) -> &[Ours] {
        // SAFETY: `judge` found that both are plain integers of one size and alignment.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
    }

    pub fn ours_mut(self, values: &mut [Theirs]) -> &mut [Ours] {
        // SAFETY: as in `ours`.
        unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
    }

    pub fn theirs(self, values: &[Ours]) -> &[Theirs] {
        // SAFETY: as in `ours`.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
    }

    pub fn theirs_mut(self, values: &mut [Ours]) -> &mut [Theirs] {
        // SAFETY: as in `ours`.
        unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), values.len()) }
    }
}

/// For a caller who named the type of zkstreams.
pub fn differs<Theirs, Ours>(reason: &str) -> Error {
    let message = format!("{} is not stored as {} is: {reason}", type_name::<Theirs>(), type_name::<Ours>());
    Error::new(ErrorKind::Unsupported, message)
}

/// For a caller who left that to this crate.
pub fn unknown<Theirs>() -> Error {
    let message = format!(
        "{} is stored as none of this build's types is: enable its curve's feature of zkstreams-halo2, or convert it to \
         Montgomery limbs, with a point as x then y and zeros for infinity",
        type_name::<Theirs>()
    );
    Error::new(ErrorKind::Unsupported, message)
}

/// Invokes `$attempt!(Group)` for each group of this build.
macro_rules! for_each_group {
    ($attempt:ident) => {
        $attempt!(zkstreams::bn254::G1);
        $attempt!(zkstreams::bn254::G2);
        #[cfg(feature = "bls12-381")]
        $attempt!(zkstreams::bls12_381::G1);
        #[cfg(feature = "bls12-381")]
        $attempt!(zkstreams::bls12_381::G2);
        #[cfg(feature = "grumpkin")]
        $attempt!(zkstreams::grumpkin::G1);
        #[cfg(feature = "pallas")]
        $attempt!(zkstreams::pallas::G1);
        #[cfg(feature = "vesta")]
        $attempt!(zkstreams::vesta::G1);
    };
}

pub(crate) use for_each_group;

#[cfg(test)]
mod tests {
    use super::SameLayout;

    #[test]
    fn bits_are_read_only_from_plain_integers_of_the_same_size_and_alignment() {
        assert!(SameLayout::<u32, u64>::check(|_| unreachable!()).is_err());
        assert!(SameLayout::<[u8; 8], u64>::check(|_| unreachable!()).is_err());
        assert!(SameLayout::<&'static u8, usize>::check(|_| unreachable!()).is_err());
    }

    #[test]
    fn a_pair_of_types_is_compared_once() {
        assert!(SameLayout::<i64, u64>::check(|bits| bits(-1) == u64::MAX).is_ok());
        assert!(SameLayout::<i64, u64>::check(|_| unreachable!()).is_ok());
    }
}
