pragma circom 2.0.0;

// A polynomial in x by Horner's rule, one constraint a step, with its last partial sums public. Where x is zero, so is
// every row of B, and the quotient is zero under any roots of unity.
template Powers(steps, outputs) {
    signal input x;
    signal output y[outputs];
    signal partial[steps];
    partial[0] <== (x + 1) * x;
    for (var i = 1; i < steps; i++) {
        partial[i] <== (partial[i - 1] + i) * x;
    }
    for (var i = 0; i < outputs; i++) {
        y[i] <== partial[steps - 1 - i];
    }
}
