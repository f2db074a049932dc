package tfhe

import (
	cryptorand "crypto/rand"
	"io"
	"math/rand/v2"
	"sync"

	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/simd"
)

// family is what a pair of keys and their ciphertexts have in common.
type family struct {
	parameters Parameters
	id         [16]byte
}

// SecretKey encrypts and decrypts.
type SecretKey struct {
	family
	bits []uint32
}

// EvaluationKey lets anyone compute on the ciphertexts of one secret key. It is public.
type EvaluationKey struct {
	family
	seed                          [32]byte
	bootstrapBodies, switchBodies []uint32
}

// KeyOptions are the options of [GenerateKeys].
type KeyOptions struct {
	// AllowInsecure accepts parameters that are weaker than the default, for tests.
	AllowInsecure bool
}

// GenerateKeys makes a pair of keys.
func GenerateKeys(p Parameters, options KeyOptions) (*SecretKey, *EvaluationKey, error) {
	if err := p.check(); err != nil {
		return nil, nil, err
	}
	if err := p.checkSecurity(); err != nil && !options.AllowInsecure {
		return nil, nil, err
	}
	secret, public := generateKeys(p, cryptorand.Reader)
	return secret, public, nil
}

// Parameters returns those that the key was made with.
func (k *SecretKey) Parameters() Parameters {
	if k == nil {
		return Parameters{}
	}
	return k.parameters
}

// Parameters returns those that the key was made with.
func (k *EvaluationKey) Parameters() Parameters {
	if k == nil {
		return Parameters{}
	}
	return k.parameters
}

func generateKeys(p Parameters, entropy io.Reader) (*SecretKey, *EvaluationKey) {
	secret := &SecretKey{family{parameters: p}, randomBits(entropy, p.LWEDimension)}
	draw(entropy, secret.id[:])
	ringKey := randomBits(entropy, torus.MaskWords)
	defer clear(ringKey)
	public := &EvaluationKey{family: secret.family}
	draw(entropy, public.seed[:])
	public.bootstrapBodies = secret.bootstrapBodies(entropy, masksOf(&public.seed), ringKey)
	public.switchBodies = secret.switchBodies(entropy, masksOf(&public.seed), ringKey)
	return secret, public
}

func randomBits(entropy io.Reader, count int) []uint32 {
	bits := make([]uint32, count)
	inStreams(entropy, count, func(random *rand.Rand, i int) { bits[i] = random.Uint32() & 1 })
	return bits
}

// dot returns a mask's product with the key.
func (k *SecretKey) dot(mask []uint32) (sum uint32) {
	for i, bit := range k.bits {
		sum += mask[i] * bit
	}
	return sum
}

// bootstrapBodies encrypts under the ring key each bit of k, times what the
// digits of an accumulator's polynomial weigh in its phase.
func (k *SecretKey) bootstrapBodies(entropy io.Reader, m masks, ringKey []uint32) []uint32 {
	p, g := &k.parameters, k.parameters.bootstrapGadget()
	bodies, transformedKey := make([]uint32, p.bootstrapRows()*torus.Degree), new(simd.SpectrumMatrix)
	defer clear(transformedKey[:])
	for row := range GLWEDimension {
		setKeyRow(transformedKey, row, ringKey[row*torus.Degree:][:torus.Degree])
	}
	type workspace struct {
		mask          [torus.MaskWords]uint32
		spectrum, sum simd.Spectrum
		product       simd.Accumulator
	}
	workspaces := sync.Pool{New: func() any { return new(workspace) }}
	inStreams(entropy, p.bootstrapRows(), func(random *rand.Rand, row int) {
		w := workspaces.Get().(*workspace)
		m.fill(w.mask[:], bootstrapMasks, row)
		transform(&w.spectrum, w.mask[:])
		vector.AddProduct(&w.sum, &w.spectrum, transformedKey)
		vector.Backward(&w.sum, hostRoots(), nil)
		vector.AddRounded(&w.product, &w.sum)

		polynomial, level, bit := row%torus.Width, uint32(row/torus.Width)%g.Levels, k.bits[row/torus.Width/int(g.Levels)]
		body, weight := bodies[row*torus.Degree:][:torus.Degree], bit<<g.Shift(level)
		for i := range body {
			body[i] = uint32(w.product[i][0]) + noise(random, p.GLWEDeviation)
			if polynomial < GLWEDimension {
				body[i] -= weight * ringKey[polynomial*torus.Degree+i]
			} else if i == 0 {
				body[i] += weight
			}
		}
		*w = workspace{}
		workspaces.Put(w)
	})
	return bodies
}

// switchBodies encrypts under k what each word of an accumulator's mask
// is multiplied by in the constant coefficient of its product with the ring key.
func (k *SecretKey) switchBodies(entropy io.Reader, m masks, ringKey []uint32) []uint32 {
	p, g := &k.parameters, k.parameters.switchGadget()
	bodies := make([]uint32, p.switchRows())
	inStreams(entropy, len(bodies), func(random *rand.Rand, row int) {
		word, level, mask := int32(row)/int32(g.Levels), uint32(row)%g.Levels, make([]uint32, p.LWEDimension)
		m.fill(mask, switchMasks, row)
		factor := torus.Rotated(ringKey, word&^(torus.Degree-1), 0, word%torus.Degree)
		bodies[row] = k.dot(mask) + factor<<g.Shift(level) + noise(random, p.LWEDeviation)
	})
	return bodies
}

// bootstrapRow fills words with a row of the bootstrapping key, in the shape of an accumulator.
func (k *EvaluationKey) bootstrapRow(m masks, words []uint32, row int) {
	m.fill(words[:torus.MaskWords], bootstrapMasks, row)
	copy(words[torus.MaskWords:], k.bootstrapBodies[row*torus.Degree:][:torus.Degree])
}

// switchRowWords pads a sample to whole cache lines.
func (p *Parameters) switchRowWords() int {
	return (p.sampleWords() + simd.LineWords - 1) &^ (simd.LineWords - 1)
}

// switchRow fills the start of words with a row of the switching key, which is a sample.
func (k *EvaluationKey) switchRow(m masks, words []uint32, row int) {
	m.fill(words[:k.parameters.LWEDimension], switchMasks, row)
	words[k.parameters.LWEDimension] = k.switchBodies[row]
}
