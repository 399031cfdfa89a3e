//! Owned handles of the C ABI.

use zkstreams_sys as sys;

pub(crate) trait Handle: Copy {
    const DESTROY: unsafe extern "C" fn(Self) -> sys::zks_status;
}

/// Destroys its handle once. An error there means that the device is lost, which the next call reports.
#[derive(Debug)]
#[repr(transparent)]
pub(crate) struct Owned<H: Handle>(pub H);

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the library checks the handle, and frees nothing before the work that uses it has finished.
        unsafe { H::DESTROY(self.0) };
    }
}

macro_rules! handles {
    ($($handle:ident => $destroy:ident),*) => {
        $(impl Handle for sys::$handle {
            const DESTROY: unsafe extern "C" fn(Self) -> sys::zks_status = sys::$destroy;
        })*
    };
}

handles! {
    zks_append_vector => zks_append_vector_destroy,
    zks_bases => zks_bases_destroy,
    zks_buffer => zks_buffer_destroy,
    zks_commitment => zks_commitment_destroy,
    zks_event => zks_event_destroy,
    zks_expression => zks_expression_destroy,
    zks_groth16_key => zks_groth16_key_destroy,
    zks_hash => zks_hash_destroy,
    zks_index_list => zks_index_list_destroy,
    zks_kzg_key => zks_kzg_key_destroy,
    zks_merkle_tree => zks_merkle_tree_destroy,
    zks_multiples => zks_multiples_destroy,
    zks_pending => zks_pending_destroy,
    zks_rehearsal => zks_rehearsal_destroy,
    zks_segment => zks_segment_destroy,
    zks_sparse => zks_sparse_destroy,
    zks_stream => zks_stream_destroy
}
