// What the tests ask of snarkjs. It works in the current folder, and prints its answer as JSON.

const fs = require("node:fs");
const snarkjs = require("snarkjs");

const LOG_POWERS_OF_TAU = 4;

const curveNamed = (name) => snarkjs.curves.getCurveFromName(name);
const readJson = (path) => JSON.parse(fs.readFileSync(path));

const commands = {
  // A whole ceremony for the compiled circuit, and a witness for each value of x.
  async setup(curveName, ...values) {
    const { powersOfTau, zKey, wtns } = snarkjs;
    await powersOfTau.newAccumulator(await curveNamed(curveName), LOG_POWERS_OF_TAU, "0.ptau");
    await powersOfTau.contribute("0.ptau", "1.ptau", "test", "first phase");
    await powersOfTau.preparePhase2("1.ptau", "2.ptau");
    await zKey.newZKey("powers.r1cs", "2.ptau", "0.zkey");
    await zKey.contribute("0.zkey", "powers.zkey", "test", "second phase");
    fs.writeFileSync("verification_key.json", JSON.stringify(await zKey.exportVerificationKey("powers.zkey")));
    for (const x of values) await wtns.calculate({ x }, "powers_js/powers.wasm", `${x}.wtns`);
    return null;
  },

  // Whether each of a list of [inputs, proof] is valid.
  async verify(keyPath, claims) {
    const verdicts = [];
    for (const [inputs, proof] of JSON.parse(claims)) {
      verdicts.push(await snarkjs.groth16.verify(readJson(keyPath), inputs, proof));
    }
    return verdicts;
  },

  // The root of unity of each order, and the shift for the largest.
  async roots(curveName) {
    const { Fr } = await curveNamed(curveName);
    return { roots: Fr.w.map((root) => Fr.toString(root)), shift: Fr.toString(Fr.shift) };
  },
};

const [command, ...parameters] = process.argv.slice(2);
// The workers that snarkjs starts would keep the process alive.
commands[command](...parameters).then((answer) => process.stdout.write(JSON.stringify(answer), () => process.exit()));
