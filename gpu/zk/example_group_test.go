package zk_test

import (
	"fmt"
	"math/big"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/kzg"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

func ExampleGroup_MSM() {
	s, err := gpu.NewSession()
	check(err)
	defer func() { _ = s.Close() }()

	_, _, g, _ := curve.Generators()
	sum, err := bn254.G1(s.ZK()).MSM([]curve.G1Affine{g, g}, []fr.Element{fr.NewElement(2), fr.NewElement(3)})
	check(err)
	fmt.Println(sum.Equal(g.ScalarMultiplicationBase(big.NewInt(5))))
	// Output: true
}

func ExampleKZG() {
	s, err := gpu.NewSession()
	check(err)
	defer func() { _ = s.Close() }()

	srs, err := kzg.NewSRS(4, big.NewInt(42)) // a real one comes from a ceremony
	check(err)
	key, err := bn254.G1(s.ZK()).NewBases(srs.Pk.G1, zk.BasesOptions{})
	check(err)

	k, polynomial, point := bn254.KZG(s.ZK()), []fr.Element{fr.NewElement(1), fr.NewElement(2), fr.NewElement(3)}, fr.NewElement(10)
	commitment, err := k.Commit(key, polynomial)
	check(err)
	proof, err := k.Open(key, polynomial, point)
	check(err)
	fmt.Println(&proof.ClaimedValue, kzg.Verify(&commitment, &proof, point, srs.Vk))
	// Output: 321 <nil>
}
