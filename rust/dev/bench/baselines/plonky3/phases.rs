//! Times the stock prover's phases by the spans that it opens.

use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// The first spans of the second phase and of the third.
const STARTS: [&str; 2] = ["quotient_values", "open"];

struct Stopwatch(Sender<Instant>);

impl Subscriber for Stopwatch {
    fn enabled(&self, span: &Metadata<'_>) -> bool {
        STARTS.contains(&span.name())
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        self.0.send(Instant::now()).expect("`time` keeps the receiver");
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// In milliseconds: committing to the trace, the quotient and its commitment, and the opening.
pub fn time<T>(prove: impl FnOnce() -> T) -> [f64; 3] {
    let (sender, starts) = channel();
    let start = Instant::now();
    let _proof = tracing::subscriber::with_default(Stopwatch(sender), prove);
    let marks: Vec<_> = [start].into_iter().chain(starts.try_iter()).chain([Instant::now()]).collect();
    assert_eq!(marks.len(), 4, "Plonky3 has renamed its spans");
    [0, 1, 2].map(|phase| (marks[phase + 1] - marks[phase]).as_secs_f64() * 1e3)
}
