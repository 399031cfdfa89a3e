//! Writes the tables and charts of `docs/performance.md` from `docs/h100.tsv`, so that the two cannot disagree.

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
        rows.iter().filter(|row| !row.case.ends_with("shards")).filter_map(|row| Some((row, row.speedup()?))).collect();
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

/// A line `<!-- table: PREFIX... -->` of the page is followed by the table of those cases, and `<!-- chart NAME: ... -->`
/// by their chart.
fn main() -> Outcome<()> {
    let results = fs::read_to_string("docs/h100.tsv")?;
    let rows = results.lines().skip(1).map(Row::parse).collect::<Outcome<Vec<_>>>()?;
    let old = fs::read_to_string("docs/performance.md")?;
    let mut lines = old.lines().peekable();
    let mut page = String::new();
    while let Some(line) = lines.next() {
        writeln!(page, "{line}")?;
        let Some((kind, prefixes)) =
            line.strip_prefix("<!-- ").and_then(|marker| marker.strip_suffix(" -->")?.split_once(": "))
        else {
            continue;
        };
        let chosen: Vec<_> =
            rows.iter().filter(|row| prefixes.split(' ').any(|prefix| row.case.starts_with(prefix))).collect();
        if let Some(name) = kind.strip_prefix("chart ") {
            fs::write(format!("docs/{name}"), chart(&chosen)?)?;
        } else {
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
            page += &table(&chosen)?;
        }
    }
    Ok(fs::write("docs/performance.md", page)?)
}
