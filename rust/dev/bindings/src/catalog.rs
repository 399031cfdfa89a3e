//! Reads `cuda/catalog/catalog.toml`, whose first lines explain its keys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Outcome;

const PATH: &str = "cuda/catalog/catalog.toml";

/// A section as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    about: String,
    #[serde(rename = "header")]
    _header: String,
    field: u32,
    element_bytes: usize,
    two_adicity: u32,
    transform: bool,
    g1: Option<u32>,
    g2: Option<u32>,
    coordinate_bytes: Option<usize>,
    #[serde(rename = "type")]
    type_name: Option<String>,
    extension: Option<u32>,
    degree: Option<usize>,
    #[serde(rename = "poseidon2")]
    _poseidon2: Option<bool>,
}

/// A curve, or a field on its own.
pub struct Section {
    /// Also its cargo feature, as in `bls12-381`.
    pub name: String,
    pub about: String,
    pub two_adicity: u32,
    pub transform: bool,
    /// The field itself, or the curve's scalars.
    pub field: Type,
    pub extension: Option<Type>,
    /// G1, and G2 if there is a pairing. A field on its own has none.
    pub groups: Vec<Type>,
}

/// A field or a group.
pub struct Type {
    pub id: u32,
    /// What tools call it: `bls12-381`, `babybear-ext4`, `bls12-381/g1`.
    pub name: String,
    /// In the crate `zkstreams`: `bls12_381::Fr`, `BabyBearExt4`, `bls12_381::G1`.
    pub path: String,
    /// In the C header.
    pub constant: String,
    /// Of an element or an affine point.
    pub bytes: usize,
    /// How many elements of a prime field those bytes hold.
    pub numbers: usize,
}

/// A name of the catalog as an identifier of Rust or C.
pub fn identifier(name: &str) -> String {
    name.replace(['-', '/'], "_")
}

impl Type {
    fn new(kind: &str, id: u32, name: String, path: String, number_bytes: usize, numbers: usize) -> Self {
        let constant = format!("ZKS_{kind}_{}", identifier(&name).to_uppercase());
        Self { id, name, path, constant, bytes: number_bytes * numbers, numbers }
    }
}

impl Section {
    fn new(name: String, keys: Keys) -> Outcome<Self> {
        let lacks = |key: &str| format!("{PATH}: [{name}] lacks `{key}`");
        let module = identifier(&name);
        let path = match keys.g1 {
            Some(_) => format!("{module}::Fr"),
            None => keys.type_name.ok_or_else(|| lacks("g1` or `type"))?,
        };
        let mut extension = None;
        if let Some(id) = keys.extension {
            let degree = keys.degree.ok_or_else(|| lacks("degree"))?;
            let (name, path) = (format!("{name}-ext{degree}"), format!("{path}Ext{degree}"));
            extension = Some(Type::new("FIELD", id, name, path, keys.element_bytes, degree));
        }
        let mut groups = Vec::new();
        for (index, id, numbers) in [(1, keys.g1, 2), (2, keys.g2, 4)] {
            let Some(id) = id else { break };
            let bytes = keys.coordinate_bytes.ok_or_else(|| lacks("coordinate_bytes"))?;
            let (name, path) = (format!("{name}/g{index}"), format!("{module}::G{index}"));
            groups.push(Type::new("GROUP", id, name, path, bytes, numbers));
        }
        let field = Type::new("FIELD", keys.field, name.clone(), path, keys.element_bytes, 1);
        let Keys { about, two_adicity, transform, .. } = keys;
        Ok(Self { name, about, two_adicity, transform, field, extension, groups })
    }

    pub fn is_curve(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Its field, and the extension if there is one.
    pub fn fields(&self) -> impl Iterator<Item = &Type> {
        std::iter::once(&self.field).chain(&self.extension)
    }
}

/// The sections, in the order of their fields' ids.
pub fn read(root: &Path) -> Outcome<Vec<Section>> {
    let text = fs::read_to_string(root.join(PATH))?;
    let written: BTreeMap<String, Keys> = toml::from_str(&text).map_err(|error| format!("{PATH}: {error}"))?;
    let mut sections = written.into_iter().map(|(name, keys)| Section::new(name, keys)).collect::<Outcome<Vec<_>>>()?;
    sections.sort_by_key(|section| section.field.id);

    let mut owners = BTreeMap::new();
    for item in sections.iter().flat_map(|section| section.fields().chain(&section.groups)) {
        if let Some(other) = owners.insert(item.id, &item.name) {
            return Err(format!("{PATH}: {other} and {} both have the id {}", item.name, item.id).into());
        }
    }
    Ok(sections)
}
