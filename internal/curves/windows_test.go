package curves

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/kernels/msm/gen"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/vulkan"
)

// Only millions of points choose the wide windows, so this forces each width on a few.
func TestEveryWindowWidth(t *testing.T) {
	t.Run("go", func(t *testing.T) { sumWithEveryWidth(t, testenv.Disguise(cpu.New())) })
	t.Run("vulkan", func(t *testing.T) {
		if !testenv.Named("vulkan") {
			t.Skip("PUREGPU_BACKENDS does not name vulkan")
		}
		sumWithEveryWidth(t, vulkan.New(vulkan.Options{CacheDir: "off"}))
	})
}

func sumWithEveryWidth(t *testing.T, d driver.Driver) {
	opened, err := device.Open(d, 0, device.Options{})
	must(t, err)
	defer func() { must(t, opened.Close()) }()
	g := FromGnark[fp.Element, bn254.G1Jac](Description[bn254.G1Affine, fr.Element]{
		Scalars: algebra.FromGnark[fr.Vector]("BN254", fr.Modulus(), fft.GeneratorFullMultiplicativeGroup(), fr.BatchInvert, nil),
	}, KernelsOf(1, gen.AccumulateBN254G1, gen.ReduceBN254G1, gen.MultiplyBN254G1))

	q, random := opened.Queue(), rand.NewChaCha8([32]byte{})
	for bits := leastWindowBits; bits <= mostWindowBits; bits++ {
		scalars := edgesOfWindows(bits, random)
		points, want := make([]bn254.G1Affine, len(scalars)), bn254.G1Affine{}
		for i := range points {
			points[i].ScalarMultiplicationBase(big.NewInt(int64(3*i + bits)))
			want.Add(&want, new(bn254.G1Affine).ScalarMultiplication(&points[i], scalars[i].BigInt(new(big.Int))))
		}
		// Multiples of the bases let the widest windows share their buckets.
		const mostBuckets = 1 << 19
		table := newWindows(fr.Bits, bits, 1)
		for copies := 2; table.sets > 1 && table.buckets() > mostBuckets; copies++ {
			table = newWindows(fr.Bits, bits, copies)
		}
		bases, err := g.uploadFor(q, points, table)
		must(t, err)
		sums := make([]bn254.G1Affine, 1)
		must(t, g.FixedMSM(q, sums, &bases, Source{Host: device.Bytes(scalars)}, len(scalars)))
		if bases.Close(); sums[0] != want {
			t.Errorf("%+v gives a wrong sum", table)
		}
	}
}

// edgesOfWindows returns scalars whose digits fill the first and last buckets and carry, their negatives, and random ones.
func edgesOfWindows(bits int, random *rand.ChaCha8) (scalars []fr.Element) {
	add := func(k *big.Int) {
		scalar := new(fr.Element).SetBigInt(k)
		scalars = append(scalars, *scalar, *new(fr.Element).Neg(scalar))
	}
	half := int64(1) << (bits - 1)
	for _, digit := range []int64{1, half - 1, half, half + 1, 2*half - 1} {
		k := new(big.Int)
		for range (fr.Bits - 2) / bits { // so that k is the smaller of k and -k
			k.Lsh(k, uint(bits)).Add(k, big.NewInt(digit))
		}
		add(k)
	}
	add(new(big.Int).Rsh(fr.Modulus(), 1))
	for range 2 {
		var drawn [fr.Bytes]byte
		_, _ = random.Read(drawn[:]) // it never fails
		add(new(big.Int).SetBytes(drawn[:]))
	}
	return scalars
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
