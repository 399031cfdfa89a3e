pragma circom 2.0.0;

// A polynomial in x by Horner's rule, one constraint a step. Where x is zero, so is every row of B, and the quotient
// is zero under any roots of unity.
template Powers(steps) {
    signal input x;
    signal output y;
    signal partial[steps];
    partial[0] <== (x + 1) * x;
    for (var i = 1; i < steps; i++) {
        partial[i] <== (partial[i - 1] + i) * x;
    }
    y <== partial[steps - 1];
}

component main = Powers(12);
