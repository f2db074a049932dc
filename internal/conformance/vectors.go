package conformance

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/internal/testenv"
)

// vectorFile is the lines of one file of known answers.
type vectorFile struct {
	dir   string
	lines [][]byte
}

// vectorRunners holds a runner for each "family/file", or for all of a "family".
var vectorRunners = map[string]func(r *rig, file vectorFile){
	"tensor": runTensorVectors,
	"files":  runFileVectors,

	"crypto/blake3":           runBLAKE3Vectors,
	"crypto/keccak256":        digestVectors(crypto.Keccak256),
	"crypto/merkle_inclusion": runInclusionVectors,
	"crypto/merkle_root":      runRootVectors,
	"crypto/sha256":           digestVectors(crypto.SHA256),
	"crypto/sha3_256":         digestVectors(crypto.SHA3_256),
	"crypto/sha512":           digestVectors(crypto.SHA512),
	"crypto/shake128":         shakeVectors(crypto.SHAKE128),
	"crypto/shake256":         shakeVectors(crypto.SHAKE256),

	"crypto/bip340_verify":     runBIP340Vectors,
	"crypto/ecdsa_p256_verify": runP256Vectors,
	"crypto/ed25519_verify":    runEd25519Vectors,
	"crypto/secp256k1_recover": runRecoveryVectors,

	"crypto/bls_aggregate":             runBLSAggregateVectors,
	"crypto/bls_aggregate_verify":      runBLSAggregateVerifyVectors,
	"crypto/bls_fast_aggregate_verify": runBLSFastAggregateVectors,
	"crypto/bls_verify":                runBLSVerifyVectors,

	"lattice/mldsa_keygen":           bySet(runKeyVectors),
	"lattice/mldsa_siggen":           bySet(runSigningVectors),
	"lattice/mldsa_sigver":           bySet(verificationVectors(false)),
	"lattice/mlkem_decap":            bySet(runDecapsulationVectors),
	"lattice/mlkem_encap":            bySet(runEncapsulationVectors),
	"lattice/mlkem_keygen":           bySet(runKeyVectors),
	"lattice/slhdsa_keygen":          bySet(runKeyVectors),
	"lattice/slhdsa_siggen":          bySet(runSigningVectors),
	"lattice/slhdsa_sigver":          bySet(verificationVectors(false)),
	"lattice/slhdsa_sigver_internal": bySet(verificationVectors(true)),

	"dex/v2_get_amount_in":               pairVectors(dex.Ops.AmountIn, "amount_out", "reserve_in", "reserve_out", "amount_in"),
	"dex/v2_get_amount_out":              pairVectors(dex.Ops.AmountOut, "amount_in", "reserve_in", "reserve_out", "amount_out"),
	"dex/v2_quote":                       pairVectors(dex.Ops.Quote, "amount_a", "reserve_a", "reserve_b", "amount_b"),
	"dex/v3_amount0_delta":               amountVectors(dex.Ops.Amount0Delta, "amount0", dexCase.priceRange),
	"dex/v3_amount1_delta":               amountVectors(dex.Ops.Amount1Delta, "amount1", dexCase.priceRange),
	"dex/v3_amounts_for_liquidity":       runHoldingVectors,
	"dex/v3_compute_swap_step":           runStepVectors,
	"dex/v3_liquidity_for_amounts":       amountVectors(dex.Ops.LiquidityForAmounts, "liquidity", dexCase.deposit),
	"dex/v3_next_sqrt_price_from_input":  moveVectors("amount_in", false),
	"dex/v3_next_sqrt_price_from_output": moveVectors("amount_out", true),
	"dex/v3_sqrt_ratio_at_tick":          runSqrtPriceVectors,
	"dex/v3_tick_at_sqrt_ratio":          runTickVectors,
	"zk/bls12381_g1_msm":                 msmVectors((*rig).bls12381G1),
	"zk/bls12381_g2_msm":                 msmVectors((*rig).bls12381G2),
	"zk/bn254_g1_add":                    additionVectors((*rig).bn254G1),
	"zk/bn254_g1_mul":                    productVectors((*rig).bn254G1),

	"zk/kzg_blob_to_commitment":      kzgVectors(commitmentAgrees),
	"zk/kzg_blobs":                   runBlobVectors,
	"zk/kzg_compute_proof":           kzgVectors(proofAgrees),
	"zk/kzg_verify_blob_proof":       kzgVectors(blobVerdictAgrees),
	"zk/kzg_verify_blob_proof_batch": kzgVectors(batchVerdictAgrees),
	"zk/kzg_verify_proof":            kzgVectors(verdictAgrees),
	"zk/poseidon_bn254":              runPoseidonVectors,
}

func runVectors(t *testing.T) {
	root := testenv.NeedVectors(t)
	families, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		paths, _ := filepath.Glob(filepath.Join(root, family.Name(), "*.jsonl")) // the pattern is valid
		if len(paths) == 0 {
			continue
		}
		t.Run(family.Name(), func(t *testing.T) {
			onEveryBackend(t, func(r *rig) {
				for _, path := range paths {
					name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
					r.run(name, func(r *rig) { r.runVectorFile(family.Name(), name, path) })
				}
			})
		})
	}
}

func (r *rig) runVectorFile(family, name, path string) {
	runner := vectorRunners[family]
	if runner == nil {
		runner = vectorRunners[family+"/"+name]
	}
	if runner == nil {
		r.Fatalf("no operation is known for %s/%s", family, name)
	}
	source, err := os.Open(path)
	r.ok(err)
	defer func() { r.ok(source.Close()) }()
	file, scanner := vectorFile{dir: filepath.Dir(path)}, bufio.NewScanner(source)
	scanner.Buffer(nil, 1<<30)
	for scanner.Scan() {
		if line := strings.TrimSpace(scanner.Text()); line != "" {
			file.lines = append(file.lines, []byte(line))
		}
	}
	r.ok(scanner.Err())
	runner(r, file)
}

// decodeAll parses every line of a file.
func decodeAll[Case any](r *rig, file vectorFile) []Case {
	r.Helper()
	cases := make([]Case, len(file.lines))
	for i, line := range file.lines {
		r.ok(json.Unmarshal(line, &cases[i]))
	}
	return cases
}

// hexBytes is bytes that a vector gives in hexadecimal.
type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}
