//! The text that follows from the catalog. The Rust files only invoke macros, which are written by hand beside them.

use crate::Outcome;
use crate::catalog::{Section, Type, identifier};

const NOTICE: &str = "// Generated from cuda/catalog/catalog.toml: run `make bindings` after changing that.\n";

fn c_enum<'a>(types: impl Iterator<Item = &'a Type>) -> String {
    let entry = |item: &Type| format!("  /* {} bytes. */\n  {} = {}", item.bytes, item.constant, item.id);
    format!("enum {{\n{}\n}};\n", types.map(entry).collect::<Vec<_>>().join(",\n"))
}

/// The C header, with new constants between its two markers.
pub fn c_header(old: &str, sections: &[Section]) -> Outcome<String> {
    const START: &str = "/* Written by `make bindings` from the catalog, up to the line that says so. */\n";
    const END: &str = "/* End of the catalog. */\n";
    let lacks = |marker| format!("zkstreams.h lacks the line {marker}");
    let (before, rest) = old.split_once(START).ok_or_else(|| lacks(START))?;
    let (_, after) = rest.split_once(END).ok_or_else(|| lacks(END))?;
    let fields = c_enum(sections.iter().flat_map(Section::fields));
    let groups = c_enum(sections.iter().flat_map(|section| &section.groups));
    Ok(format!("{before}{START}{fields}\n{groups}{END}{after}"))
}

fn curve_module(section: &Section) -> String {
    let Section { name, about, two_adicity, field, .. } = section;
    let mut text = format!("\n/// {about}\n");
    if !section.transform {
        text += "///\n/// Its scalar field has no NTT.\n";
    }
    text += &format!("#[cfg(feature = \"{name}\")]\npub mod {} {{\n", identifier(name));
    text += &format!("    scalar_field!({}, two_adicity = {two_adicity});\n", field.constant);
    for (index, Type { constant, bytes, numbers, .. }) in (1..).zip(&section.groups) {
        let limbs = bytes / numbers / size_of::<u64>();
        text += &format!("    group!(G{index}, {constant}, limbs = {limbs});\n");
    }
    text + "}\n"
}

fn small_field(section: &Section) -> String {
    let Section { name, about, two_adicity, field: Type { path: base, constant, bytes, .. }, .. } = section;
    let mut text = format!(
        "\n#[cfg(feature = \"{name}\")]\nsmall_field!(\n    /// {about}\n    \
         {base}(u{}), {constant}, two_adicity = {two_adicity}\n);\n",
        8 * bytes
    );
    if let Some(Type { path, constant, numbers, .. }) = &section.extension {
        text += &format!("\n#[cfg(all(feature = \"{name}\", feature = \"extensions\"))]\n");
        text += &format!("extension!({path}([{base}; {numbers}]), {constant});\n");
    }
    text
}

/// The types of the crate `zkstreams`.
pub fn rust_types(sections: &[Section]) -> String {
    let items = |section: &Section| if section.is_curve() { curve_module(section) } else { small_field(section) };
    NOTICE.to_owned() + &sections.iter().map(items).collect::<String>()
}

/// How arkworks names the curve inside its crate: `Bls12_381` is a pairing, and `PallasConfig` a lone group.
fn ark_stem(section: &Section) -> String {
    let module = identifier(&section.name);
    module[..1].to_uppercase() + &module[1..]
}

/// The curves of the crate `zkstreams-ark`.
pub fn ark_curves(sections: &[Section]) -> String {
    let mut text = NOTICE.to_owned();
    for section in sections.iter().filter(|section| section.is_curve()) {
        let (module, stem) = (identifier(&section.name), ark_stem(section));
        text += &format!("\n#[cfg(feature = \"{}\")]\n", section.name);
        text += &match section.groups.len() {
            1 => format!("curve!(ark_{module}, {module}, ark_{module}::{stem}Config);\n"),
            _ => format!("pairing!(ark_{module}, {module}, {stem});\n"),
        };
    }
    text
}

/// Each type's counterpart in arkworks or Plonky3, for the test kit.
pub fn references(sections: &[Section]) -> String {
    let mut text = format!("{NOTICE}\n");
    for section in sections {
        let (module, field) = (identifier(&section.name), &section.field.path);
        // Plonky3's crates are named after their types, as `p3_baby_bear::BabyBear` is.
        let word_start = |letter: char| if letter.is_uppercase() { "_" } else { "" };
        let words: String = field.chars().map(|letter| format!("{}{letter}", word_start(letter))).collect();
        let (library, reference) = if section.is_curve() {
            ("arkworks", format!("ark_{module}::Fr"))
        } else {
            ("plonky3", format!("p3{}::{field}", words.to_lowercase()))
        };
        text += &format!("{library}_field!(zkstreams::{field} => {reference});\n");
        if let Some(Type { path, numbers, .. }) = &section.extension {
            text += &format!("plonky3_field!(zkstreams::{path} => BinomialExtensionField<{reference}, {numbers}>);\n");
        }
        for (index, group) in (1..).zip(&section.groups) {
            let config = match section.groups.len() {
                1 => format!("{}Config", ark_stem(section)),
                _ => format!("g{index}::Config"),
            };
            text += &format!("arkworks_group!(zkstreams::{} => ark_{module}::{config});\n", group.path);
        }
    }
    text
}

fn list<'a>(name: &str, about: &str, types: impl Iterator<Item = &'a Type>) -> String {
    let call = |Type { name, path, .. }: &Type| {
        format!("        $callback!({}, \"{name}\", ::zkstreams::{path});\n", identifier(name))
    };
    let calls: String = types.map(call).collect();
    format!("\n/// {about}\n#[macro_export]\nmacro_rules! {name} {{\n    ($callback:ident) => {{\n{calls}    }};\n}}\n")
}

/// The macros of the crate `zkstreams-lists`.
pub fn lists(sections: &[Section]) -> String {
    let with_transform = sections.iter().filter(|section| section.transform);
    let without_transform = sections.iter().filter(|section| !section.transform);
    [
        NOTICE.to_owned(),
        list("for_each_field", "Prime fields and extensions.", sections.iter().flat_map(Section::fields)),
        list("for_each_transform_field", "The fields that have an NTT.", with_transform.flat_map(Section::fields)),
        list("for_each_field_without_transform", "The other fields.", without_transform.flat_map(Section::fields)),
        list("for_each_extension", "The extension fields.", sections.iter().flat_map(|section| &section.extension)),
        list("for_each_group", "Every curve's G1 and G2.", sections.iter().flat_map(|section| &section.groups)),
    ]
    .concat()
}
