package tfhe

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/internal/testenv"
)

func seededKeys(dimension int) (*SecretKey, *EvaluationKey) {
	p := DefaultParameters()
	p.LWEDimension = dimension
	return generateKeys(p, rand.NewChaCha8([32]byte{}))
}

// rotateBySchoolbook is a blind rotation with no transform.
func rotateBySchoolbook(key *EvaluationKey, sample, table []uint32) []uint32 {
	p, g := key.parameters, key.parameters.bootstrapGadget()
	accumulator, row := make([]uint32, torus.AccumulatorWords), make([]uint32, torus.AccumulatorWords)
	for i := range int32(torus.Degree) {
		accumulator[torus.MaskWords+i] = torus.Rotated(table, 0, i, -torus.Turn(sample[p.LWEDimension]))
	}
	var before []uint32
	for r := range p.bootstrapRows() {
		first, level, step := int32(r%torus.Width*torus.Degree), r/torus.Width%p.BootstrapLevels, r/torus.Width/p.BootstrapLevels
		if first == 0 && level == 0 {
			before = slices.Clone(accumulator)
		}
		key.bootstrapRow(masksOf(&key.seed), row, r)
		for i := range int32(torus.Degree) {
			digit := g.Digit(torus.Rotated(before, first, i, torus.Turn(sample[step]))-before[first+i]+g.Offset(), uint32(level))
			for word := range int32(torus.AccumulatorWords) {
				accumulator[word] += uint32(digit) * torus.Rotated(row, word&^(torus.Degree-1), word%torus.Degree, i)
			}
		}
	}
	return accumulator
}

func TestRotationEqualsTheSchoolbookProductInEverySet(t *testing.T) {
	_, key := seededKeys(5)
	random, table := rand.New(rand.NewPCG(1, 2)), make([]uint32, torus.Degree)
	for i := range table {
		table[i] = random.Uint32()
	}
	sample := []uint32{random.Uint32(), 1 << 31, math.MaxUint32, 1 << 30, 3<<30 + 1<<22, random.Uint32()}
	want := rotateBySchoolbook(key, sample, table)
	defer func(selected *simd.Set) { vector = selected }(vector)
	var switched []uint32
	for _, vector = range simd.Supported() {
		k := newHostKey(key)
		accumulators, out := k.rotate(sample, table), make([]uint32, len(sample))
		for word, value := range want {
			if got := uint32(accumulators[0][word%torus.Degree][word/torus.Degree]); got != value {
				t.Fatalf("%s: word %d is %#x, want %#x", vector.Name, word, got, value)
			}
		}
		if k.switchKey(out, accumulators, 0); switched != nil && !slices.Equal(out, switched) {
			t.Errorf("%s switches keys differently", vector.Name)
		}
		switched = out
	}
}

func TestAChainOfGatesKeepsItsNoiseToTheFormula(t *testing.T) {
	if testing.Short() || !testenv.Full() {
		t.Skip("it is slow, and runs with PUREGPU_BACKENDS set")
	}
	const gates = 1000
	secret, key := seededKeys(DefaultParameters().LWEDimension)
	k, random := newHostKey(key), rand.New(rand.NewPCG(3, 4))
	// Each gate takes the last two results.
	wires, values := &Ciphertexts{family: key.family, words: make([]uint32, (gates+2)*k.sampleWords())}, []int{0, 1}
	wire := func(i int) []uint32 { return wires.words[i*k.sampleWords():][:k.sampleWords()] }
	for i, value := range values {
		for j := range k.LWEDimension {
			wire(i)[j] = random.Uint32()
		}
		wire(i)[k.LWEDimension] = secret.dot(wire(i)) + bits.encode(value)
	}
	var sum, squares float64
	for i := 2; i < gates+2; i++ {
		f, value := signOf(sumOf(0, -1, 1, -1, 1)), 1-values[i-1]&values[i-2]
		if random.IntN(2) == 0 {
			f, value = signOf(sumOf(0, 2, 1, 2, 2)), values[i-1]^values[i-2]
		}
		k.runTile(&f, wire(i), [][]uint32{wire(i - 1), wire(i - 2)})
		phase := secret.phase(wires, i)
		if values = append(values, value); bits.decode(phase) != value {
			t.Fatalf("gate %d is wrong", i-2)
		}
		deviation := float64(int32(phase-bits.encode(value))) / (1 << 32)
		sum, squares = sum+deviation, squares+deviation*deviation
	}
	// The mean is a constant of the key. The variance of 1,000 samples has a standard error of 4.5%.
	measured, formula := squares/gates-sum*sum/gates/gates, k.rotationVariance()+k.switchVariance()
	t.Logf("the variance is %.3g, and %.3g by the formula", measured, formula)
	if math.Abs(measured/formula-1) > 0.15 {
		t.Fail()
	}
}

func TestFreshNoiseHasItsDeviation(t *testing.T) {
	secret, _ := seededKeys(16)
	c, err := secret.EncryptBits(make([]bool, 20000))
	if err != nil {
		t.Fatal(err)
	}
	var squares, maskMean float64
	for i := range c.count {
		squares += math.Pow(float64(int32(secret.phase(c, i)-bits.encode(0)))/(1<<32), 2)
		maskMean += float64(c.words[i*17+i%16]) / (1 << 32) / float64(c.count)
	}
	if ratio := math.Sqrt(squares/float64(c.count)) / DefaultParameters().LWEDeviation; math.Abs(ratio-1) > 0.04 || math.Abs(maskMean-0.5) > 0.02 {
		t.Errorf("the deviation is %.3f of that asked for, and the masks' mean %.3f", ratio, maskMean)
	}
}
