package main

import (
	"fmt"
	"slices"
	"strings"
)

// goal is what a row is held against on one backend: a ratio to its peer, or a figure in its unit.
// A GPU's figure holds on an H100.
type goal struct {
	peer          peer
	ratio, figure float64
	allocations   int
	// size is that of the work which the target is for, where the title does not give it.
	size string
}

// goals is a workload of package benchmark, as the report shows it.
type goals struct {
	name, title string
	cpu, cuda   goal
}

func beside(p peer) goal                 { return goal{peer: p} }
func times(ratio float64, p peer) goal   { return goal{peer: p, ratio: ratio} }
func figure(figure float64, p peer) goal { return goal{peer: p, figure: figure} }
func (g goal) at(size string) goal       { g.size = size; return g }
func (g goal) allocating(count int) goal { g.allocations = count; return g }

var (
	none   goal
	nobody peer
)

var tensorGoals = []goals{
	{"matmul-float32", "MatMul float32", times(1, openBLAS), times(1.5, cuBLAS).at("4096³")},
	{"matmul-bfloat16", "MatMul bfloat16", beside(pyTorch), times(1, cuBLAS).at("4096³")},
	{"matmul-float16", "MatMul float16", none, beside(cuBLAS).at("4096³")},
	{"matmul-bfloat16-small", "MatMul bfloat16, small", none, times(0.9, cuBLAS).at("1024³")},
	{"matmul-bfloat16-large", "MatMul bfloat16, large", none, times(0.9, cuBLAS).at("8192³")},
	{"matmul-bfloat16-odd", "MatMul bfloat16, odd", none, times(0.9, cuBLAS).at("4001×3997×4007")},
	{"matvec-bfloat16", "Matrix by vector, bfloat16", beside(pyTorch), times(1.05, pyTorch).at("28672×8192")},
	{"add", "Add", times(0.95, goCopy), times(1, pyTorch).at(large)},
	{"sum-all", "Sum over all", times(0.95, goCopy), times(1.05, pyTorch).at(large)},
	{"sum-axis0", "Sum over axis 0", times(0.95, goCopy), times(1.05, pyTorch).at(large)},
	{"sum-axis1", "Sum over axis 1", times(0.95, goCopy), times(1.05, pyTorch).at(large)},
	{"transpose", "Transposed copy", beside(pyTorch), times(2.8, pyTorch).at(large)},
	{"gelu", "GELU", times(1, pyTorch), times(1, pyTorch).at(large)},
	{"softmax", "Softmax", times(1, pyTorch), times(1.15, pyTorch).at(large)},
	{"softmax-bfloat16", "Softmax bfloat16", none, times(2, pyTorch).at(large)},
	{"layernorm", "LayerNorm", times(1, pyTorch), times(1.3, pyTorch).at(large)},
	{"fused-gelu", "Fused gelu(x·y+g)", beside(pyTorch), times(2.3, pyTorch).at(large)},
	{"attention", "Causal attention", beside(pyTorch), times(0.9, cuDNN).at("4×16×4096×128")},
	{"conv", "Conv 3×3", beside(pyTorch), times(0.9, cuDNN).at("64×128×56×56")},
	{"gpt2-decode", "GPT-2 124M bfloat16, greedy", beside(transformers), figure(2500, transformers)},
	{"add-small", "Small Add, with its result's allocation", beside(pyTorch), figure(5, pyTorch).allocating(2).at("1×1024")},
	{"graph-replay", "Graph replay, for each kernel", none, figure(1.1, nobody)},
	{"upload", "Upload of a Go slice", none, figure(30, pyTorch).at("2³⁰")},
	{"kernel-scale", "Your own kernel, a·x+1", times(1, byHand), times(0.9, byHand)},
	{"kernel-smooth", "Your own kernel, a stencil", times(1, byHand), times(0.9, byHand)},
	{"plugin-scale", "A plugin's kernel, a·x+1", times(0.33, byHand), times(0.9, byHand)},
	{"plugin-smooth", "A plugin's kernel, a stencil", times(0.33, byHand), times(0.9, byHand)},
}

const large = "16384×4096"

// level is a batch operation that the CPU should do as fast as its Go library. A GPU's figure of 0 is no target.
func level(name, title string, library peer, onGPU float64) goals {
	return goals{name, title, times(1, library), figure(onGPU, library)}
}

// bothForms is level for work that takes host slices, or data on the device.
func bothForms(name, title string, library peer, fromSlices, onDevice float64) []goals {
	return []goals{level(name+"-host-slices", title, library, fromSlices), level(name+"-on-device", title, library, onDevice)}
}

func (g goals) at(size string) goals {
	g.cuda.size = size
	return g
}

var batchGoals = slices.Concat(hashGoals(), signatureGoals, proofGoals(), latticeGoals(), dexGoals)

func hashGoals() []goals {
	keccak := bothForms("keccak256", "Keccak-256", xCrypto, 0, 3600)
	keccak[0].cpu.ratio = 4
	return slices.Concat(
		bothForms("sha256", "SHA-256", standard, 300, 7500), bothForms("sha512", "SHA-512", standard, 0, 0), keccak,
		bothForms("blake3", "BLAKE3", zeebo, 0, 0), bothForms("blake3-long", "BLAKE3, one long message", zeebo, 0, 0),
		bothForms("merkle-root", "RFC 6962 root", standard, 0, 0),
		[]goals{{name: "shamir-split-host-slices", title: "Shamir split, 3 of 5"}})
}

var signatureGoals = slices.Concat(
	bothForms("secp256k1-verify", "secp256k1 verification", dcrd, 0, 12_000),
	[]goals{level("secp256k1-recover-host-slices", "secp256k1 recovery", dcrd, 8000)},
	bothForms("p256-verify", "P-256 verification", standard, 0, 7000),
	bothForms("ed25519-verify", "Ed25519 verification", standard, 0, 12_000),
	[]goals{
		level("bls-batch-verify-host-slices", "BLS batch verification", gnarkCrypto, 0),
		level("bls-aggregate-host-slices", "BLS aggregation", gnarkCrypto, 0),
	})

func proofGoals() []goals {
	// sizes has a row for each power of two, and a target at 2²⁰.
	sizes := func(name, title string, target float64, logs ...int) (all []goals) {
		for _, log := range logs {
			g := level(fmt.Sprintf("%s-log%d-on-device", name, log), title, gnarkCrypto, 0).at(powerOfTwo(log))
			if log == 20 {
				g.cuda.figure = target
			}
			all = append(all, g)
		}
		return all
	}
	skewed := times(0.67, uniformMSM)
	return slices.Concat(
		[]goals{
			level("bn254-product-on-device", "BN254 field products, chained", gnarkCrypto, 50_000),
			level("bn254-mul-on-device", "BN254 field products, single", gnarkCrypto, 0),
		},
		sizes("bn254-ntt", "BN254 NTT", 330, 16, 20, 22, 24),
		[]goals{
			level("bn254-ntt-log20-host-slices", "BN254 NTT, from slices", gnarkCrypto, 0),
			level("bn254-poseidon2-host-slices", "Poseidon2 on BN254", gnarkCrypto, 0),
		},
		sizes("bn254-g1-msm", "MSM on BN254 G1", 10, 16, 20, 22, 24),
		sizes("bls12381-g1-msm", "MSM on BLS12-381 G1", 20, 16, 20, 22, 24),
		[]goals{
			level("bn254-g2-msm-on-device", "MSM on BN254 G2", gnarkCrypto, 0),
			level("bls12381-g2-msm-on-device", "MSM on BLS12-381 G2", gnarkCrypto, 0),
			level("bn254-g1-msm-host-slices", "MSM on BN254 G1, from slices", gnarkCrypto, 0),
			{"bn254-g1-msm-precomputed", "MSM, precomputed bases", none, beside(twin("plain bases", ""))},
			{"bn254-g1-msm-equal-scalars", "MSM, equal scalars", skewed, skewed},
			{"bn254-g1-msm-few-scalars", "MSM, few distinct scalars", skewed, skewed},
			{"bn254-g1-msm-mostly-bits", "MSM, scalars mostly 0 and 1", skewed, skewed},
			level("blob-commitment", "Blob commitment", goEthKZG, 0),
			level("blob-commitment-in-batches", "Blob commitment, in a batch", goEthKZG, 0),
			{"groth16", "Groth16 proof on BN254", times(1, gnarkProver), times(8, gnarkProver).at("2²⁰")},
		})
}

func latticeGoals() []goals {
	batch := func(name, title string) goals { return level(name+"-host-slices", title, circl, 0) }
	all := slices.Concat(
		[]goals{batch("mlkem768-keygen", "ML-KEM-768 keys")},
		bothForms("mlkem768-encapsulate", "ML-KEM-768 encapsulation", circl, 0, 10_000),
		bothForms("mlkem768-decapsulate", "ML-KEM-768 decapsulation", circl, 0, 0),
		[]goals{
			batch("mlkem768-encapsulate-one-key", "ML-KEM-768 encapsulation, one key"),
			batch("mlkem768-decapsulate-one-key", "ML-KEM-768 decapsulation, one key"),
			level("mlkem768-encapsulate-single", "ML-KEM-768 encapsulation, single calls", circl, 0),
			batch("mldsa65-keygen", "ML-DSA-65 keys"), batch("mldsa65-sign", "ML-DSA-65 signing"),
		},
		bothForms("mldsa65-verify", "ML-DSA-65 verification", circl, 0, 4000),
		[]goals{
			batch("mldsa65-sign-one-key", "ML-DSA-65 signing, one key"),
			batch("mldsa65-verify-one-key", "ML-DSA-65 verification, one key"),
			level("mldsa65-verify-single", "ML-DSA-65 verification, single calls", circl, 0),
			{name: "mldsa-ring-mul-on-device", title: "ML-DSA ring products"},
		})
	for _, hash := range []string{"SHA2", "SHAKE"} {
		name, title := "slhdsa-"+strings.ToLower(hash)+"-128f", "SLH-DSA-"+hash+"-128f"
		all = append(all, batch(name+"-keygen", title+" keys"), batch(name+"-sign", title+" signing"), batch(name+"-verify", title+" verification"))
	}
	return append(all,
		level("ckks-mul-relin", "CKKS product and relinearisation", lattigo, 700).at("2¹⁵×15×3"),
		level("ckks-rotate", "CKKS rotation", lattigo, 0),
		level("bfv-mul-relin", "BFV product and relinearisation", lattigo, 0),
		goals{"tfhe-gates-host-slices", "TFHE gates", none, figure(30_000, nobody).at("4096")},
		goals{"tfhe-one-gate-host-slices", "One TFHE gate", figure(20_000, nobody), none})
}

var dexGoals = slices.Concat(
	bothForms("dex-amount-out", "Constant-product quote", uint256, 0, 300),
	[]goals{
		level("dex-swap-step-host-slices", "Swap step", uint256, 0),
		{"dex-swap-step-on-device", "Swap step", none, times(20, uint256)},
		{"dex-match-1-book", "Order matching, one book", none, beside(ourCPU)},
		{"dex-match-1000-books", "Order matching, many books", none, beside(ourCPU)},
		{"dex-match-100000-books", "Order matching, short books", none, beside(ourCPU)},
	})

// hostSideGoals are what is left of CUDA's targets after the driver's own time.
var hostSideGoals = []goals{
	{name: "host-launch", title: "Small Add, with its result's allocation", cpu: figure(0.6, nobody).allocating(2)},
	{name: "host-replay", title: "Graph replay, for each kernel", cpu: figure(0.1, nobody)},
	{name: "host-upload", title: "Staging an upload", cpu: beside(plainCopy)},
	{name: "host-sha256-flat", title: "Staging SHA-256, from a flat slice", cpu: beside(plainCopy)},
	{name: "host-sha256-list", title: "Staging SHA-256, from a slice for each message", cpu: beside(plainCopy)},
}
