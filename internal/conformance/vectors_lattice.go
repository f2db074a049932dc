package conformance

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/gpu/lattice"
)

// latticeCase is a line of any file of the family.
type latticeCase struct {
	ID, Param                        string
	D, Z, EK, DK, M, CT, SS          hexBytes
	Seed, PK, SK, Msg, Ctx, Rnd, Sig hexBytes
	SKSeed                           hexBytes `json:"sk_seed"`
	SKPRF                            hexBytes `json:"sk_prf"`
	PKSeed                           hexBytes `json:"pk_seed"`
	SigSHA256                        hexBytes `json:"sig_sha256"`
	Valid, Deterministic             bool
}

type latticeCases []latticeCase

func (cases latticeCases) column(of func(c latticeCase) []byte) (column [][]byte) {
	for _, c := range cases {
		column = append(column, of(c))
	}
	return column
}

// bySet returns a runner that gives each parameter set's lines to check, as one batch.
func bySet(check func(r *rig, set string, cases latticeCases)) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		r.needFullTier()
		sets := map[string]latticeCases{}
		for _, c := range decodeAll[latticeCase](r, file) {
			sets[c.Param] = append(sets[c.Param], c)
		}
		for _, set := range slices.Sorted(maps.Keys(sets)) {
			run := r.run
			if strings.HasPrefix(set, "SLH-DSA") {
				run = r.runOptimized
			}
			run(set, func(r *rig) { check(r, set, sets[set]) })
		}
	}
}

func named[Set interface {
	~int
	fmt.Stringer
}](name string, first, last Set) Set {
	for set := first; set <= last; set++ {
		if set.String() == name {
			return set
		}
	}
	return 0
}

func (r *rig) kem(name string) lattice.KEM {
	return r.s.Lattice().MLKEM(named(name, lattice.MLKEM512, lattice.MLKEM1024))
}

func (r *rig) signer(name string) lattice.Signer {
	if strings.HasPrefix(name, "ML-DSA") {
		return r.s.Lattice().MLDSA(named(name, lattice.MLDSA44, lattice.MLDSA87))
	}
	return r.s.Lattice().SLHDSA(named(name, lattice.SHA2_128s, lattice.SHAKE_256f))
}

func (r *rig) sameBytes(what any, got, want []byte, err error) {
	r.Helper()
	if err != nil || !bytes.Equal(got, want) {
		r.Errorf("%v: got %d bytes %.16x… and the error %v, want %d bytes %.16x…", what, len(got), got, err, len(want), want)
	}
}

func runKeyVectors(r *rig, set string, cases latticeCases) {
	derive := r.signer(set).DeriveKeyBatch
	if strings.HasPrefix(set, "ML-KEM") {
		derive = r.kem(set).DeriveKeyBatch
	}
	pairs, err := derive(cases.column(func(c latticeCase) []byte { return slices.Concat(c.D, c.Z, c.Seed, c.SKSeed, c.SKPRF, c.PKSeed) }))
	r.ok(err)
	for i, c := range cases {
		r.sameBytes(c.ID, pairs[i].Public, slices.Concat(c.EK, c.PK), pairs[i].Err)
		r.sameBytes(c.ID, pairs[i].Private, slices.Concat(c.DK, c.SK), nil)
	}
}

func runEncapsulationVectors(r *rig, set string, cases latticeCases) {
	got, err := r.kem(set).EncapsulateInternal(
		cases.column(func(c latticeCase) []byte { return c.EK }), cases.column(func(c latticeCase) []byte { return c.M }))
	r.ok(err)
	for i, c := range cases {
		r.sameBytes(c.ID, got[i].Ciphertext, c.CT, got[i].Err)
		r.sameBytes(c.ID, got[i].Secret, c.SS, nil)
	}
}

func runDecapsulationVectors(r *rig, set string, cases latticeCases) {
	got, err := r.kem(set).DecapsulateBatch(
		cases.column(func(c latticeCase) []byte { return c.DK }), cases.column(func(c latticeCase) []byte { return c.CT }))
	r.ok(err)
	for i, c := range cases {
		r.sameBytes(c.ID, got[i].Secret, c.SS, got[i].Err)
	}
}

// slowSigning names the setting that makes every emulated device sign with the "s" sets of SLH-DSA.
const slowSigning = "PUREGPU_SLOW_SIGNING"

func runSigningVectors(r *rig, set string, all latticeCases) {
	if strings.HasSuffix(set, "s") && r.emulated() && os.Getenv(slowSigning) == "" && r.backend.name != "vulkan" {
		r.Skipf("of the emulated devices only vulkan signs with it, unless %s is set", slowSigning)
	}
	for _, deterministic := range []bool{false, true} {
		cases := slices.DeleteFunc(slices.Clone(all), func(c latticeCase) bool { return c.Deterministic != deterministic })
		options := lattice.SignOptions{Deterministic: deterministic, Contexts: cases.column(func(c latticeCase) []byte { return c.Ctx })}
		if !deterministic {
			options.Randomness = cases.column(func(c latticeCase) []byte { return c.Rnd })
		}
		got, err := r.signer(set).SignBatch(
			cases.column(func(c latticeCase) []byte { return c.SK }), cases.column(func(c latticeCase) []byte { return c.Msg }), options)
		r.ok(err)
		for i, c := range cases {
			if digest := sha256.Sum256(got[i].Signature); c.SigSHA256 != nil {
				r.sameBytes(c.ID, digest[:], c.SigSHA256, got[i].Err)
			} else {
				r.sameBytes(c.ID, got[i].Signature, c.Sig, got[i].Err)
			}
		}
	}
}

func verificationVectors(internal bool) func(*rig, string, latticeCases) {
	return func(r *rig, set string, cases latticeCases) {
		options := lattice.VerifyOptions{Internal: internal}
		if !internal {
			options.Contexts = cases.column(func(c latticeCase) []byte { return c.Ctx })
		}
		got, err := r.signer(set).VerifyBatch(cases.column(func(c latticeCase) []byte { return c.PK }),
			cases.column(func(c latticeCase) []byte { return c.Msg }), cases.column(func(c latticeCase) []byte { return c.Sig }), options)
		r.ok(err)
		for i, c := range cases {
			if got[i].Valid != c.Valid {
				r.Errorf("%s: got %+v, want %v", c.ID, got[i], c.Valid)
			}
		}
	}
}
