//! Wall time from call to result: the median of repeated runs, after a warm-up.

use std::time::{Duration, Instant};

use zkstreams::{Result, Stream};

/// Runs stop once they have taken this long, but there are at least three unless one alone takes `SLOW`.
const BUDGET: Duration = Duration::from_millis(250);
const SLOW: Duration = Duration::from_secs(2);
const MAX_RUNS: usize = 201;

#[derive(Clone, Copy)]
pub struct Measurement {
    pub ms: f64,
    pub baseline_ms: Option<f64>,
    pub peak_bytes: usize,
}

fn median_ms(mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    median_ms_from(|| (), |()| run())
}

/// Making each run's input, and dropping its output, is not timed.
pub fn median_ms_from<I, O>(input: impl Fn() -> I, mut run: impl FnMut(I) -> Result<O>) -> Result<f64> {
    let mut timed = || {
        let (input, start) = (input(), Instant::now());
        run(input).map(|_output| start.elapsed())
    };
    let warm_up = timed()?;
    let mut times = if warm_up > SLOW { vec![warm_up] } else { vec![timed()?, timed()?, timed()?] };
    while times.iter().sum::<Duration>() < BUDGET && times.len() < MAX_RUNS {
        times.push(timed()?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

impl Measurement {
    /// The peak is all that the library holds on the device during the runs: inputs, tables and scratch.
    pub fn of(stream: &Stream, run: impl FnMut() -> Result<()>) -> Result<Self> {
        stream.reset_memory_peak()?;
        Ok(Self { ms: median_ms(run)?, baseline_ms: None, peak_bytes: stream.memory_usage()?.peak })
    }

    pub fn against(self, baseline: impl FnMut() -> Result<()>) -> Result<Self> {
        Ok(self.against_ms(median_ms(baseline)?))
    }

    /// A baseline that can run in several ways is timed in each, and the fastest counts.
    pub fn against_ms(self, ms: f64) -> Self {
        Self { baseline_ms: Some(self.baseline_ms.map_or(ms, |earlier| earlier.min(ms))), ..self }
    }

    /// For runs that each queue several calls.
    pub fn per_call(self, calls: usize) -> Self {
        Self { ms: self.ms / calls as f64, baseline_ms: self.baseline_ms.map(|ms| ms / calls as f64), ..self }
    }
}
