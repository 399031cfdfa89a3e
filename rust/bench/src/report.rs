//! Writes the tables and charts of the manual from `docs/h100.tsv`, so that they cannot disagree.

use std::error::Error;
use std::fmt::Write;
use std::fs;

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Row<'a> {
    case: &'a str,
    ms: &'a str,
    baseline_ms: &'a str,
    peak_bytes: f64,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Outcome<Self> {
        let [case, ms, baseline_ms, peak_bytes] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("not four columns: {line}").into());
        };
        Ok(Self { case, ms, baseline_ms, peak_bytes: peak_bytes.parse()? })
    }

    fn speedup(&self) -> Option<f64> {
        Some(self.baseline_ms.parse::<f64>().ok()? / self.ms.parse::<f64>().ok()?)
    }
}

fn table(rows: &[&Row]) -> Outcome<String> {
    let mut text = String::from("| Case | ms | Baseline, ms | Baseline / ours | Peak, MiB |\n|---|--:|--:|--:|--:|\n");
    for row in rows {
        let speedup = row.speedup().map(|speedup| format!("{speedup:.2}")).unwrap_or_default();
        writeln!(
            text,
            "| `{}` | {} | {} | {speedup} | {:.0} |",
            row.case,
            row.ms,
            row.baseline_ms,
            row.peak_bytes / 1048576.0
        )?;
    }
    Ok(text)
}

/// One bar for each case that sppark ran: our time as a share of its time.
fn chart(rows: &[&Row]) -> Outcome<String> {
    const LEFT: usize = 270;
    const FULL: f64 = 360.0;
    let bars: Vec<_> =
        rows.iter().filter(|row| !row.case.ends_with("shards") && !row.case.ends_with("split-in-8")).filter_map(|row| Some((row, row.speedup()?))).collect();
    let height = 18 * bars.len() + 40;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='{height}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='{LEFT}' y='18'>Time of zkstreams (blue) as a share of sppark's (grey); shorter is faster</text>\n"
    );
    for (i, (row, speedup)) in bars.into_iter().enumerate() {
        let (top, baseline) = (30 + 18 * i, 41 + 18 * i);
        writeln!(
            svg,
            "<text x='{}' y='{baseline}' text-anchor='end'>{}</text><rect x='{LEFT}' y='{top}' width='{FULL}' height='14' fill='#ddd'/>\
             <rect x='{LEFT}' y='{top}' width='{:.1}' height='14' fill='#2166ac'/><text x='{}' y='{baseline}'>{} against {} ms</text>",
            LEFT - 8,
            row.case,
            FULL / speedup,
            LEFT + FULL as usize + 8,
            row.ms,
            row.baseline_ms
        )?;
    }
    Ok(svg + "</svg>\n")
}

/// The model of `docs/mpi.md`.
fn projection(rows: &[Row]) -> Outcome<String> {
    const SHARD_GIB: f64 = 0.5;
    const LATENCY_MS: f64 = 0.2;
    let ms = |case: &str| -> Outcome<f64> {
        Ok(rows.iter().find(|row| row.case == case).ok_or(format!("no result for {case}"))?.ms.parse()?)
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
/// chart, and `<!-- projection: mpi -->` by the model. A prefix that ends in `$` is a whole name.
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
            Some(name) => fs::write(format!("docs/{name}"), chart(&chosen)?)?,
            None if kind == "projection" => page += &projection(rows)?,
            None => page += &table(&chosen)?,
        }
    }
    Ok(fs::write(path, page)?)
}

fn main() -> Outcome<()> {
    let results = fs::read_to_string("docs/h100.tsv")?;
    let rows = results.lines().skip(1).map(Row::parse).collect::<Outcome<Vec<_>>>()?;
    ["README.md", "docs/performance.md", "docs/mpi.md"].iter().try_for_each(|path| refresh(path, &rows))
}
