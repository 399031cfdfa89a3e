//! Runs a kernel of our own on scattered values with a broadcast table, between two operations of the library.

use std::ffi::c_void;

use zkstreams::kernel::{Accesses, AppendVec, AppendView, ConstSpanView, InlineArray, SpanView};
use zkstreams::{BabyBear, CudaStreams, DeviceVec, Error, ErrorKind, Result, vector};

/// `Arguments` of look_up.cu.
#[repr(C)]
struct Arguments {
    squares: SpanView<BabyBear>,
    values: ConstSpanView<u32>,
    table: ConstSpanView<u32>,
    ignored: InlineArray<u32, 4>,
    missing: AppendView<u32>,
}

unsafe extern "C" {
    fn look_up(stream: *mut c_void, arguments: &Arguments) -> i32;
}

/// Maps values through a table, leaving 0 as it is, and squares the results in BabyBear. Also returns the values that
/// the table lacks, which are only squared.
fn look_up_and_square(streams: &CudaStreams, values: &[u32], table: &[u32]) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut shards = streams.scatter(values)?;
    let tables = streams.broadcast(table)?;
    let mut all_missing = Vec::new();
    for ((stream, shard), (_, table)) in shards.iter_mut().zip(tables.iter()) {
        let mut missing = AppendVec::with_capacity(stream, 16)?;
        let mut squares = DeviceVec::zeroed(stream, shard.len())?;
        let mut accesses = Accesses::new();
        let arguments = Arguments {
            squares: accesses.write(&mut squares),
            values: accesses.read(shard),
            table: accesses.read(table),
            ignored: InlineArray::from_slice(&[0])?,
            missing: accesses.append(&mut missing),
        };
        // SAFETY: the kernel touches only the declared views, and is launched on the stream that it is given.
        let code = unsafe { stream.launch(accesses, |cuda_stream| look_up(cuda_stream, &arguments)) }?;
        if code != 0 {
            return Err(Error::new(ErrorKind::DeviceFailure, format!("launching look_up gave CUDA error {code}")));
        }
        missing.request_count()?;
        all_missing.push(missing);
        vector::from_montgomery_into(stream, shard, &squares)?;
    }
    streams.synchronize()?;
    // The requested counts have arrived by now, and a vector can be used again once it is cleared.
    let take = |missing: &mut AppendVec<u32>| {
        let (known, items) = (missing.last_known()?, missing.items()?.to_vec()?);
        missing.clear()?;
        assert_eq!((known.stored, missing.appended()?.stored), (items.len(), 0));
        Ok(items)
    };
    let missing = all_missing.iter_mut().map(take).collect::<Result<Vec<_>>>()?;
    Ok((shards.to_vec()?, missing.concat()))
}

fn main() -> Result<()> {
    let (squares, missing) = look_up_and_square(&CudaStreams::auto()?, &[0, 1, 2, 9], &[5, 6, 7])?;
    println!("squares: {squares:?}, not in the table: {missing:?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use zkstreams::{Backend, ErrorKind};

    use super::look_up_and_square;

    testkit::on_every_backend!(the_kernel_runs_in_order_with_the_library);

    fn the_kernel_runs_in_order_with_the_library(backend: Backend) {
        let streams = testkit::streams(backend, 3);
        let mut values: Vec<u32> = (0..1 << 20).map(|i| i % 3).collect();
        let mut expected: Vec<u32> = values.iter().map(|&value| [0, 36, 49][value as usize]).collect();
        for (position, value) in [(5, 10), (900_000, 11)] {
            (values[position], expected[position]) = (value, value * value);
        }
        assert!(look_up_and_square(&streams, &values, &[5, 6, 7]).unwrap() == (expected, vec![10, 11]));

        let overflow = look_up_and_square(&streams, &[9; 60], &[5]).unwrap_err();
        assert_eq!(overflow.kind(), ErrorKind::LengthMismatch);
        assert!(overflow.to_string().starts_with("4 appended"));
    }
}
