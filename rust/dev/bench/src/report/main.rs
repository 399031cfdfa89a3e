//! Writes the tables and charts of the manual from the figures in `docs/*.tsv`, so that they cannot disagree.

mod figures;
mod model;

use std::error::Error;
use std::fmt::Write;
use std::fs;

use figures::{Other, Row};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The peer's columns appear only if one of the rows has a peer.
fn table(rows: &[&Row]) -> Outcome<String> {
    let with_peers = rows.iter().any(|row| row.peer.is_some());
    let (titles, rules) =
        if with_peers { (" Best known peer, ms in another run | Peer / ours |", "---|--:|") } else { ("", "") };
    let mut text = format!(
        "| Case | ms | Peak, MiB | Baseline, ms in the same run | Baseline / ours |{titles}\n|---|--:|--:|---|--:|{rules}\n"
    );
    for row in rows {
        write!(text, "| `{}` | {} | {:.0} |", row.case, row.ms, row.peak_bytes / 1048576.0)?;
        text += &comparison(row, row.baseline.as_ref());
        if with_peers {
            text += &comparison(row, row.peer.as_ref());
        }
        text += "\n";
    }
    Ok(text)
}

/// Two cells: who took how long, and that time over ours. A figure with a caveat gets no ratio.
fn comparison(row: &Row, other: Option<&Other>) -> String {
    match other {
        None => " | |".into(),
        Some(Other { name, ms, caveat: Some(caveat) }) => format!(" {name}: {ms}, {caveat} | |"),
        Some(Other { name, ms, caveat: None }) => format!(" {name}: {ms} | {:.2} |", ms.value / row.ms.value),
    }
}

/// One bar for each case that sppark ran: our time as a share of its time.
fn chart(rows: &[&Row]) -> Outcome<String> {
    const LEFT: usize = 270;
    const FULL: f64 = 360.0;
    let bars: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row, row.baseline.as_ref().filter(|baseline| baseline.name.starts_with("sppark"))?)))
        .collect();
    let height = 18 * bars.len() + 40;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='{LEFT}' y='18'>Time of zkstreams (blue) as a share of sppark's (grey); shorter is faster</text>\n"
    );
    for (i, (row, sppark)) in bars.into_iter().enumerate() {
        let (top, baseline) = (30 + 18 * i, 41 + 18 * i);
        writeln!(
            svg,
            "<text x='{}' y='{baseline}' text-anchor='end'>{}</text><rect x='{LEFT}' y='{top}' width='{FULL}' height='14' fill='#ddd'/>\
             <rect x='{LEFT}' y='{top}' width='{:.1}' height='14' fill='#2166ac'/><text x='{}' y='{baseline}'>{} against {} ms</text>",
            LEFT - 8,
            row.case,
            FULL * row.ms.value / sppark.ms.value,
            LEFT + FULL as usize + 8,
            row.ms,
            sppark.ms
        )?;
    }
    Ok(svg + "</svg>\n")
}

/// The model of `docs/mpi.md`.
fn projection(rows: &[Row]) -> Outcome<String> {
    const SHARD_GIB: f64 = 0.5;
    const LATENCY_MS: f64 = 0.2;
    let ms = |case: &str| -> Outcome<f64> {
        Ok(rows.iter().find(|row| row.case == case).ok_or(format!("no result for {case}"))?.ms.value)
    };
    let msm = ms("msm/bls12-381/g1/2^24")? + ms("msm/bls12-381/g1/2^12")? + LATENCY_MS;
    let staging = SHARD_GIB * (ms("copy/download/1GiB")? + ms("copy/upload/1GiB")?);
    let mut text =
        String::from("| GPUs | Size | MSM, ms | NTT at 12.5 GB/s, ms | NTT at 50 GB/s, ms |\n|--:|--:|--:|--:|--:|\n");
    for log_gpus in 3..=6 {
        let (gpus, log_size) = (f64::from(1 << log_gpus), 24 + log_gpus);
        let local = ms("ntt/bls12-381/2^24")? * f64::from(log_size) / 24.0 + staging + LATENCY_MS;
        let sent_megabytes = SHARD_GIB * f64::from(1 << 30) / 1e6 * (gpus - 1.0) / gpus;
        let [slow, fast] = [12.5, 50.0].map(|link| local + sent_megabytes / link);
        writeln!(text, "| {gpus} | 2^{log_size} | {msm:.0} | {slow:.0} | {fast:.0} |")?;
    }
    Ok(text)
}

/// A line `<!-- table: PREFIX... -->` is followed by the table of those cases, `<!-- chart NAME: PREFIX... -->` by their
/// chart, and `<!-- projection: mpi -->` by that projection. A prefix that ends in `$` is a whole name. See also
/// [`model::render`].
fn refresh(path: &str, rows: &[Row]) -> Outcome<()> {
    let old = fs::read_to_string(path)?;
    let mut lines = old.lines().peekable();
    let mut page = String::new();
    while let Some(line) = lines.next() {
        writeln!(page, "{line}")?;
        let Some((kind, prefixes)) =
            line.strip_prefix("<!-- ").and_then(|marker| marker.strip_suffix(" -->")?.split_once(": "))
        else {
            continue;
        };
        let is_chosen = |row: &&Row| prefixes.split(' ').any(|prefix| format!("{}$", row.case).starts_with(prefix));
        let chosen: Vec<_> = rows.iter().filter(is_chosen).collect();
        while lines.next_if(|line| line.starts_with('|')).is_some() {}
        match kind.strip_prefix("chart ") {
            None if kind.starts_with("model") => page += &model::render(kind, prefixes)?,
            Some(name) => fs::write(format!("docs/{name}"), chart(&chosen)?)?,
            None if kind == "projection" => page += &projection(rows)?,
            None => page += &table(&chosen)?,
        }
    }
    Ok(fs::write(path, page)?)
}

fn main() -> Outcome<()> {
    let rows = figures::read()?;
    ["README.md", "docs/performance.md", "docs/mpi.md", "docs/several-gpus.md"]
        .iter()
        .try_for_each(|path| refresh(path, &rows))
}
