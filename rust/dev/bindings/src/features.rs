//! Checks that each section of the catalog has its cargo features. Cargo reads them before anything can generate them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Outcome;
use crate::catalog::Section;

#[derive(Deserialize)]
struct Manifest {
    features: BTreeMap<String, Vec<String>>,
}

/// A package, one of its features, and what that must enable.
type Requirement = (&'static str, String, Vec<String>);

fn requirements(section: &Section) -> Vec<Requirement> {
    let name = &section.name;
    let mut all = vec![
        ("zkstreams-sys", name.clone(), vec![]),
        ("zkstreams", name.clone(), vec![format!("zkstreams-sys/{name}")]),
        ("zkstreams", "all-fields".into(), vec![name.clone()]),
    ];
    if section.is_curve() {
        all.push(("zkstreams-ark", name.clone(), vec![format!("dep:ark-{name}"), format!("zkstreams/{name}")]));
        all.push(("zkstreams-ark", "all-curves".into(), vec![name.clone()]));
    }
    all
}

/// The error lists everything that is missing.
pub fn check(root: &Path, sections: &[Section]) -> Outcome<()> {
    let mut missing = String::new();
    for (package, feature, enables) in sections.iter().flat_map(requirements) {
        let path = format!("rust/{package}/Cargo.toml");
        let manifest: Manifest = toml::from_str(&fs::read_to_string(root.join(&path))?)?;
        match manifest.features.get(&feature) {
            Some(present) if enables.iter().all(|entry| present.contains(entry)) => {}
            Some(_) => missing += &format!("\n  {path}: the feature {feature} should include {enables:?}"),
            None => missing += &format!("\n  {path}: add the feature {feature} = {enables:?}"),
        }
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("the catalog has types without features:{missing}").into()) }
}
