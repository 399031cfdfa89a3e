use std::fs;
use std::path::PathBuf;

use ark_bn254::Bn254;
use clap::Parser;
use tempfile::TempDir;
use testkit::circom::KnownKey;
use testkit::streams;
use zkstreams_circom::zkstreams::{Backend, gpu_count};

use crate::{Arguments, NO_GPU};

/// With `key.zkey`, `good.wtns`, and `wrong.wtns`, which breaks a constraint.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let KnownKey { key, mut witness } = KnownKey::new::<Bn254>(&streams(Backend::Cpu, 1)[0], 4, 1);
        folder.write("key.zkey", &key.to_bytes());
        folder.write("good.wtns", &witness.to_bytes());
        witness.section(2)[5 * 32] ^= 1;
        folder.write("wrong.wtns", &witness.to_bytes());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: &[u8]) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn listing(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The progress and the error, with paths from the folder on.
    fn run(&self, line: &str) -> (String, Option<String>) {
        let argument = |word: &str| if word.starts_with("--") { word.into() } else { self.path(word) };
        let arguments =
            Arguments::parse_from(["zkstreams-prove".into()].into_iter().chain(line.split(' ').map(argument)));
        let mut progress = Vec::new();
        let error = crate::run(&arguments, &mut progress).err();
        let shortened = |text: String| text.replace(self.path("").to_str().unwrap(), "");
        (shortened(String::from_utf8(progress).unwrap()), error.map(|error| shortened(error.to_string())))
    }
}

#[test]
fn a_proof_replaces_the_old_files_and_leaves_no_others() {
    let folder = Folder::new();
    folder.write("target.json", b"old");
    std::os::unix::fs::symlink("target.json", folder.path("proof.json")).unwrap();
    let note = if gpu_count().unwrap() == 0 { format!("{NO_GPU}\n") } else { String::new() };
    assert_eq!(folder.run("key.zkey good.wtns proof.json public.json"), (note, None));
    assert!(folder.read("target.json").starts_with(b"{") && folder.read("public.json").starts_with(b"["));
    assert_eq!(
        folder.listing("."),
        ["good.wtns", "key.zkey", "proof.json", "public.json", "target.json", "wrong.wtns"]
    );
}

#[test]
fn a_failure_names_the_file_and_the_cause_and_changes_nothing() {
    let folder = Folder::new();
    folder.write("cut.zkey", &folder.read("key.zkey")[..2000]);
    folder.write("cut.wtns", &folder.read("good.wtns")[..100]);
    folder.write("empty", b"");
    folder.write("copy", &folder.read("good.wtns"));
    folder.write("p", b"old");
    let before = folder.listing(".");
    for (line, message) in [
        ("good.wtns key.zkey p q", "good.wtns: it should be a proving key (.zkey), but is a witness (.wtns)"),
        ("key.zkey key.zkey p q", "key.zkey: it should be a witness (.wtns), but is a proving key (.zkey)"),
        ("cut.zkey good.wtns p q", "cut.zkey: it is cut short: section 4 should have"),
        ("key.zkey cut.wtns p q", "cut.wtns: it is cut short: section 2 should have 448 bytes, but 24 are left"),
        ("key.zkey empty p q", "empty: it should be a witness (.wtns), but is empty"),
        ("key.zkey absent p q", "absent: No such file"),
        (". good.wtns p q", ".: it is not an ordinary file"),
        ("key.zkey wrong.wtns p q", "wrong.wtns: it does not satisfy the key's constraints"),
        ("key.zkey good.wtns p absent/q", "absent/q: its folder does not exist"),
        ("key.zkey good.wtns p .", ".: it is a folder"),
        ("key.zkey good.wtns p ./p", "./p: two outputs have this name"),
        ("key.zkey copy p copy", "copy: the JSON would replace this input"),
        ("key.zkey good.wtns cut.wtns wrong.wtns", "cut.wtns: the JSON would replace this input"),
        ("key.zkey --out . --witnesses good.wtns other/good.wtns", "./good.proof.json: two outputs have this name"),
    ] {
        let error = folder.run(line).1.expect(line);
        assert!(error.starts_with(message) && !error.contains('\n'), "{line}: {error}");
        assert_eq!((&folder.listing("."), &folder.read("p")[..]), (&before, &b"old"[..]), "{line}");
    }
}

#[test]
fn a_bad_witness_among_many_does_not_stop_the_rest() {
    let folder = Folder::new();
    folder.write("v1.2.wtns", &folder.read("good.wtns"));
    let (progress, error) = folder.run("key.zkey --out out --witnesses wrong.wtns absent.wtns good.wtns v1.2.wtns");
    assert_eq!(error.unwrap(), "2 of 4 witnesses have no proof");
    assert_eq!(folder.listing("out"), ["good.proof.json", "good.public.json", "v1.2.proof.json", "v1.2.public.json"]);
    for part in ["[1/4] ", "[4/4] ", "] out/good.proof.json\n", "] error: wrong.wtns: it does not", "] error: absent"] {
        assert!(progress.contains(part), "{progress}");
    }
}

#[test]
fn the_two_forms_do_not_mix() {
    for line in ["k", "k w p", "k --witnesses w", "k --out d", "k w p q --out d", "k w p q --out d --witnesses w"] {
        assert!(Arguments::try_parse_from(["zkstreams-prove"].into_iter().chain(line.split(' '))).is_err(), "{line}");
    }
}
