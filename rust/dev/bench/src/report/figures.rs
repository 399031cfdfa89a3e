//! Joins the measured figures with the names of their baselines and the figures of peers.

use std::{fmt, fs};

use crate::Outcome;

/// A time that prints with the digits it was recorded with.
pub struct Ms {
    text: String,
    pub value: f64,
}

impl Ms {
    fn parse(text: &str) -> Outcome<Self> {
        Ok(Self { text: text.into(), value: text.parse().map_err(|_| format!("not a time: {text:?}"))? })
    }
}

impl fmt::Display for Ms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Another program's time for a case.
pub struct Other {
    pub name: String,
    pub ms: Ms,
    /// Why it cannot be compared with ours, such as another kind of card.
    pub caveat: Option<String>,
}

pub struct Row {
    pub case: String,
    pub ms: Ms,
    pub peak_bytes: f64,
    pub baseline: Option<Other>,
    pub peer: Option<Other>,
}

/// The lines of a file of `N` tab-separated columns, less its header.
pub fn records<const N: usize>(path: &str) -> Outcome<Vec<[String; N]>> {
    let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let record = |line: &str| {
        let cells: Vec<_> = line.split('\t').map(String::from).collect();
        cells.try_into().map_err(|_| format!("{path}: not {N} columns: {line}").into())
    };
    text.lines().skip(1).map(record).collect()
}

/// In a pattern, `*` stands for any text.
fn matches(pattern: &str, case: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == case };
    case.strip_prefix(start)
        .is_some_and(|tail| (0..=tail.len()).filter_map(|i| tail.get(i..)).any(|end| matches(rest, end)))
}

/// A row for each line of `docs/h100.tsv`. The first pattern of `docs/baselines.tsv` that matches names its baseline.
pub fn read() -> Outcome<Vec<Row>> {
    let names = records("docs/baselines.tsv")?;
    let mut rows = Vec::new();
    for [case, ms, baseline_ms, peak_bytes] in records("docs/h100.tsv")? {
        let baseline = if baseline_ms.is_empty() {
            None
        } else {
            let named = names.iter().find(|[pattern, _]| matches(pattern, &case));
            let [_, name] = named.ok_or(format!("docs/baselines.tsv does not name the baseline of {case}"))?;
            Some(Other { name: name.clone(), ms: Ms::parse(&baseline_ms)?, caveat: None })
        };
        rows.push(Row { case, ms: Ms::parse(&ms)?, peak_bytes: peak_bytes.parse()?, baseline, peer: None });
    }
    for [case, name, ms, caveat] in records("docs/peers.tsv")? {
        let row = rows.iter_mut().find(|row| row.case == case);
        let row = row.ok_or(format!("docs/peers.tsv has {case}, but docs/h100.tsv does not"))?;
        row.peer = Some(Other { name, ms: Ms::parse(&ms)?, caveat: (!caveat.is_empty()).then_some(caveat) });
    }
    Ok(rows)
}
