//! circom and snarkjs themselves, which `scripts/setup circom` installs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::{Value, json};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

static NODE_MODULES: LazyLock<PathBuf> = LazyLock::new(|| {
    let tools = output_of(&mut Command::new(Path::new(CRATE).join("../../../scripts/tools-dir")));
    let modules = Path::new(tools.trim_end()).join("circom/node_modules");
    assert!(modules.is_dir(), "{} is missing: run scripts/setup circom", modules.display());
    modules
});

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {out}{errors}");
    out
}

/// Where snarkjs works.
pub struct Folder(pub PathBuf);

impl Folder {
    /// Compiles `powers.circom` with each number `N` of public outputs, and leaves `powersN.zkey`, `powersN.vk.json`
    /// and a witness `powersN-X.wtns` for each value `X` of its input.
    pub fn with_keys(path: PathBuf, curve: &str, outputs: &[usize], values: &[u32]) -> Self {
        fs::create_dir_all(&path).unwrap();
        let compile = |count: &usize| {
            let source = format!("powers{count}.circom");
            let main = format!("component main = Powers(12, {count});");
            fs::write(path.join(&source), [include_str!("powers.circom"), &main].concat()).unwrap();
            let mut circom = Command::new(NODE_MODULES.join(".bin/circom2"));
            output_of(circom.args([&source, "--r1cs", "--wasm", "--prime", curve]).current_dir(&path));
            format!("powers{count}")
        };
        let circuits: Vec<_> = outputs.iter().map(compile).collect();
        let folder = Self(path);
        folder.ask(&json!(["setup", curve, circuits, values]));
        folder
    }

    /// The one in `ZKSTREAMS_CIRCOM_DIR`, with one `.zkey` on BLS12-381, one `.wtns` and `verification_key.json`.
    pub fn given() -> Self {
        Self(env::var_os("ZKSTREAMS_CIRCOM_DIR").expect("ZKSTREAMS_CIRCOM_DIR should be set").into())
    }

    /// Any of its files with that extension.
    pub fn file_with(&self, extension: &str) -> PathBuf {
        let mut paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        paths.find(|path| path.extension().is_some_and(|own| own == extension)).expect(extension)
    }

    /// Runs a command of `oracle.cjs`: a list of its name and its arguments.
    pub fn ask(&self, command: &Value) -> Value {
        let mut node = Command::new("node");
        node.arg(Path::new(CRATE).join("src/circom/oracle.cjs")).arg(command.to_string());
        serde_json::from_str(&output_of(node.current_dir(&self.0).env("NODE_PATH", &*NODE_MODULES))).unwrap()
    }

    /// snarkjs's verdict on each claim: a list of a verification key's path, the public signals and a proof.
    pub fn verdicts(&self, claims: &[Value]) -> Vec<bool> {
        serde_json::from_value(self.ask(&json!(["verify", claims]))).unwrap()
    }
}
