//! The tables and the chart of `docs/model.tsv`.

use std::fmt::Write;
use std::fs;

use crate::Outcome;
use crate::figures::records;

const BOXES: [(&str, &str); 2] = [("nvlink", "With NVLink"), ("no-peers", "Without peers")];
const GPU_COUNTS: [(&str, u32); 3] = [("/2-gpus", 2), ("/4-gpus", 4), ("", 8)];

struct Projection {
    case: String,
    ms: f64,
    baseline_ms: f64,
}

struct Model(Vec<Projection>);

impl Model {
    fn read() -> Outcome<Self> {
        let parse = |[case, ms, baseline_ms, _]: [String; 4]| {
            Ok(Projection { case: case.replacen("model/", "", 1), ms: ms.parse()?, baseline_ms: baseline_ms.parse()? })
        };
        records("docs/model.tsv")?.into_iter().map(parse).collect::<Outcome<_>>().map(Self)
    }

    fn find(&self, case: &str) -> Outcome<&Projection> {
        Ok(self.0.iter().find(|row| row.case == case).ok_or(format!("docs/model.tsv has no {case}"))?)
    }

    fn starting_with<'a>(&'a self, prefixes: &'a str) -> impl Iterator<Item = &'a Projection> {
        self.0.iter().filter(move |row| prefixes.split(' ').any(|prefix| row.case.starts_with(prefix)))
    }

    fn speed_ups(&self, case: &str, kind_of_box: &str) -> Outcome<Vec<f64>> {
        let speed_up =
            |(variant, _)| self.find(&format!("{case}/{kind_of_box}{variant}")).map(|row| row.baseline_ms / row.ms);
        GPU_COUNTS.into_iter().map(speed_up).collect()
    }

    fn scaling_table(&self, prefixes: &str) -> Outcome<String> {
        let mut text = String::from(
            "| Projected case | One GPU with NVLink, ms | Speed-up on 2, 4 and 8 | One GPU without peers, ms | Speed-up on 2, 4 and 8 |\n\
             |---|--:|--:|--:|--:|\n",
        );
        for case in self.starting_with(prefixes).filter_map(|row| row.case.strip_suffix("/nvlink")) {
            write!(text, "| `{case}` |")?;
            for (kind_of_box, _) in BOXES {
                let speed_ups: Vec<_> =
                    self.speed_ups(case, kind_of_box)?.iter().map(|ratio| format!("{ratio:.1}")).collect();
                write!(
                    text,
                    " {} | {} |",
                    self.find(&format!("{case}/{kind_of_box}"))?.baseline_ms,
                    speed_ups.join(", ")
                )?;
            }
            text += "\n";
        }
        Ok(text)
    }

    fn comparison_table(&self, prefixes: &str, other: &str) -> Outcome<String> {
        let mut text = format!("| Case | Model, ms | The {other}, ms | Model / {other} |\n|---|--:|--:|--:|\n");
        for Projection { case, ms, baseline_ms } in self.starting_with(prefixes) {
            writeln!(
                text,
                "| `{}` | {ms} | {baseline_ms} | {:.2} |",
                case.trim_start_matches("one-gpu/"),
                ms / baseline_ms
            )?;
        }
        Ok(text)
    }

    /// For each kind of box, a line for each of a few cases.
    fn chart(&self) -> Outcome<String> {
        const CASES: [(&str, &str); 3] = [("msm/2^24", "#2166ac"), ("ntt/2^26", "#b2182b"), ("msm/2^20", "#1b7837")];
        let mut svg = String::from(
            "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='320' font-family='sans-serif' font-size='12'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <text x='40' y='18'>A projection, not a measurement: speed-up over one GPU, by number of GPUs. The grey line is the ideal.</text>\n",
        );
        for (panel, (kind_of_box, title)) in BOXES.into_iter().enumerate() {
            let at = |gpus: u32, speed_up: f64| (20 + 400 * panel as u32 + 34 * gpus, 290.0 - 30.0 * speed_up);
            let ((left, bottom), (right, top)) = (at(1, 1.0), at(8, 8.0));
            writeln!(
                svg,
                "<text x='{left}' y='50'>{title}</text><path d='M{left} {bottom}L{right} {top}' stroke='#bbb'/>"
            )?;
            for gpus in [1, 2, 4, 8] {
                writeln!(svg, "<text x='{}' y='306' text-anchor='middle'>{gpus}</text>", at(gpus, 0.0).0)?;
            }
            for (case, colour) in CASES {
                let speed_ups = self.speed_ups(case, kind_of_box)?;
                let points = GPU_COUNTS.iter().zip(&speed_ups).map(|(&(_, gpus), &speed_up)| at(gpus, speed_up));
                let path: String = points.map(|(x, y)| format!("L{x} {y:.1}")).collect();
                let on_eight = speed_ups[speed_ups.len() - 1];
                writeln!(
                    svg,
                    "<path d='M{left} {bottom}{path}' stroke='{colour}' stroke-width='2' fill='none'/>\
                     <text x='{}' y='{:.1}' fill='{colour}'>{case}: {on_eight:.1}x</text>",
                    right + 6,
                    at(8, on_eight).1 + 4.0
                )?;
            }
        }
        Ok(svg + "</svg>\n")
    }
}

/// What follows a line `<!-- model: PREFIX... -->` or `<!-- model against the WHAT: PREFIX... -->`. The line
/// `<!-- model chart: NAME -->` has that file written instead.
pub fn render(kind: &str, argument: &str) -> Outcome<String> {
    let model = Model::read()?;
    match kind.strip_prefix("model against the ") {
        Some(other) => model.comparison_table(argument, other),
        None if kind == "model chart" => {
            Ok(fs::write(format!("docs/{argument}"), model.chart()?).map(|()| String::new())?)
        }
        None => model.scaling_table(argument),
    }
}
