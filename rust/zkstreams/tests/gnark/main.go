// Prints the first multiples of each group's generator as gnark-crypto encodes them, for the tests of the encodings.
// A line is the group's name, the multiplier, and the compressed and the uncompressed bytes in hexadecimal.
package main

import (
	"fmt"
	"math/big"

	bls12377 "github.com/consensys/gnark-crypto/ecc/bls12-377"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/grumpkin"
)

type point[P any] interface {
	*P
	ScalarMultiplicationBase(*big.Int) *P
}

func printMultiples[P any, Pointer point[P], Compressed, Raw any](
	name string, compressed func(*P) Compressed, raw func(*P) Raw,
) {
	for multiplier := range int64(16) {
		multiple := Pointer(new(P)).ScalarMultiplicationBase(big.NewInt(multiplier))
		fmt.Printf("%s %d %x %x\n", name, multiplier, compressed(multiple), raw(multiple))
	}
}

func main() {
	printMultiples("bn254/g1", (*bn254.G1Affine).Bytes, (*bn254.G1Affine).RawBytes)
	printMultiples("bn254/g2", (*bn254.G2Affine).Bytes, (*bn254.G2Affine).RawBytes)
	printMultiples("bls12-381/g1", (*bls12381.G1Affine).Bytes, (*bls12381.G1Affine).RawBytes)
	printMultiples("bls12-381/g2", (*bls12381.G2Affine).Bytes, (*bls12381.G2Affine).RawBytes)
	printMultiples("bls12-377/g1", (*bls12377.G1Affine).Bytes, (*bls12377.G1Affine).RawBytes)
	printMultiples("bls12-377/g2", (*bls12377.G2Affine).Bytes, (*bls12377.G2Affine).RawBytes)
	printMultiples("grumpkin/g1", (*grumpkin.G1Affine).Bytes, (*grumpkin.G1Affine).RawBytes)
}
