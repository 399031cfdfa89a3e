// What the tests ask of snarkjs. It works in the current folder, and prints its answer as JSON.

const fs = require("node:fs");
const snarkjs = require("snarkjs");

const LOG_POWERS_OF_TAU = 5;

const { powersOfTau, zKey, wtns } = snarkjs;
const curveNamed = (name) => snarkjs.curves.getCurveFromName(name);
const readJson = (path) => JSON.parse(fs.readFileSync(path));

const commands = {
  // A whole ceremony for each compiled circuit, and a witness for each value of x.
  async setup(curveName, circuits, values) {
    await powersOfTau.newAccumulator(await curveNamed(curveName), LOG_POWERS_OF_TAU, "0.ptau");
    await powersOfTau.contribute("0.ptau", "1.ptau", "test", "first phase");
    await powersOfTau.preparePhase2("1.ptau", "2.ptau");
    for (const name of circuits) {
      await zKey.newZKey(`${name}.r1cs`, "2.ptau", "0.zkey");
      await zKey.contribute("0.zkey", `${name}.zkey`, "test", "second phase");
      fs.writeFileSync(`${name}.vk.json`, JSON.stringify(await zKey.exportVerificationKey(`${name}.zkey`)));
      for (const x of values) await wtns.calculate({ x }, `${name}_js/${name}.wasm`, `${name}-${x}.wtns`);
    }
    return null;
  },

  // A key for PLONK from the same ceremony.
  async plonk(circuit, path) {
    await snarkjs.plonk.setup(`${circuit}.r1cs`, "2.ptau", path);
    return null;
  },

  // Whether each of a list of [verification key's path, inputs, proof] is valid.
  async verify(claims) {
    const verdicts = [];
    for (const [path, inputs, proof] of claims) {
      verdicts.push(await snarkjs.groth16.verify(readJson(path), inputs, proof));
    }
    return verdicts;
  },

  // The root of unity of each order, and the shift for the largest.
  async roots(curveName) {
    const { Fr } = await curveNamed(curveName);
    return { roots: Fr.w.map((root) => Fr.toString(root)), shift: Fr.toString(Fr.shift) };
  },
};

const [command, ...parameters] = JSON.parse(process.argv[2]);
// The workers that snarkjs starts would keep the process alive.
commands[command](...parameters).then((answer) => process.stdout.write(JSON.stringify(answer), () => process.exit()));
