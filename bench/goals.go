package main

import (
	"regexp"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// peer is other software that does a row's work.
type peer struct {
	name string
	// measure returns the seconds that the peer takes for the amount of work in ours.
	measure func(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error)
}

// goal is a row's target: a ratio to its peer, or a figure that holds on an H100 or, among the CPU's, on one core.
type goal struct {
	peer          peer
	ratio, figure float64
}

var cpuGoals = map[string]goal{
	"ckks-mul-relin":            {peer: goLibrary, ratio: 0.95},
	"ckks-rotate":               {peer: goLibrary, ratio: 0.95},
	"bfv-mul-relin":             {peer: goLibrary, ratio: 0.95},
	"tfhe-one-gate-host-slices": {figure: 20000},

	"matmul-float32":     {peer: openBLAS, ratio: 0.8},
	"add":                {peer: goCopy, ratio: 0.8},
	"sum-all":            {peer: goCopy, ratio: 0.8},
	"sum-axis0":          {peer: goCopy, ratio: 0.8},
	"sum-axis1":          {peer: goCopy, ratio: 0.8},
	"gelu":               {peer: pyTorch("cpu"), ratio: 0.7},
	"softmax":            {peer: pyTorch("cpu"), ratio: 0.7},
	"layernorm":          {peer: pyTorch("cpu"), ratio: 0.7},
	"fused-gelu":         {peer: pyTorch("cpu")},
	"attention":          {peer: pyTorch("cpu")},
	"conv":               {peer: pyTorch("cpu")},
	"sha256-host-slices": {peer: goSHA256, ratio: 0.95},
	"kernel-scale":       {peer: byHand, ratio: 1 / 1.5},
	"kernel-smooth":      {peer: byHand, ratio: 1 / 1.5},
	"plugin-scale":       {peer: byHand, ratio: 1.0 / 3},
	"plugin-smooth":      {peer: byHand, ratio: 1.0 / 3},

	"secp256k1-verify-host-slices":  {peer: goLibrary, ratio: 0.95},
	"secp256k1-recover-host-slices": {peer: goLibrary, ratio: 0.95},
	"p256-verify-host-slices":       {peer: goLibrary, ratio: 0.95},
	"ed25519-verify-host-slices":    {peer: goLibrary, ratio: 0.95},

	"bls-batch-verify-host-slices": {peer: goLibrary, ratio: 0.95},
	"bls-aggregate-host-slices":    {peer: goLibrary, ratio: 0.95},

	"mlkem768-keygen-host-slices":              {peer: goLibrary, ratio: 0.95},
	"mlkem768-encapsulate-host-slices":         {peer: goLibrary, ratio: 0.95},
	"mlkem768-encapsulate-one-key-host-slices": {peer: goLibrary, ratio: 0.95},
	"mlkem768-decapsulate-host-slices":         {peer: goLibrary, ratio: 0.95},
	"mlkem768-decapsulate-one-key-host-slices": {peer: goLibrary, ratio: 0.95},
	"mldsa65-keygen-host-slices":               {peer: goLibrary, ratio: 0.95},
	"mldsa65-sign-host-slices":                 {peer: goLibrary, ratio: 0.95},
	"mldsa65-sign-one-key-host-slices":         {peer: goLibrary, ratio: 0.95},
	"mldsa65-verify-host-slices":               {peer: goLibrary, ratio: 0.95},
	"mldsa65-verify-one-key-host-slices":       {peer: goLibrary, ratio: 0.95},
	"slhdsa-sha2-128f-keygen-host-slices":      {peer: goLibrary, ratio: 0.95},
	"slhdsa-sha2-128f-sign-host-slices":        {peer: goLibrary, ratio: 0.95},
	"slhdsa-sha2-128f-verify-host-slices":      {peer: goLibrary, ratio: 0.95},
	"slhdsa-shake-128f-keygen-host-slices":     {peer: goLibrary, ratio: 0.95},
	"slhdsa-shake-128f-sign-host-slices":       {peer: goLibrary, ratio: 0.95},
	"slhdsa-shake-128f-verify-host-slices":     {peer: goLibrary, ratio: 0.95},
	"mlkem768-encapsulate-single":              {peer: goLibrary, ratio: 0.95},
	"mldsa65-verify-single":                    {peer: goLibrary, ratio: 0.95},

	"keccak256-host-slices":   {peer: goLibrary, ratio: 2},
	"sha512-host-slices":      {peer: goLibrary, ratio: 0.95},
	"blake3-host-slices":      {peer: goLibrary, ratio: 0.95},
	"blake3-long-host-slices": {peer: goLibrary, ratio: 0.95},
	"merkle-root-host-slices": {peer: goLibrary, ratio: 0.95},

	"bn254-product-on-device":     {peer: goLibrary, ratio: 0.95},
	"bn254-mul-on-device":         {peer: goLibrary, ratio: 0.95},
	"bn254-ntt-log16-on-device":   {peer: goLibrary, ratio: 0.95},
	"bn254-ntt-log20-on-device":   {peer: goLibrary, ratio: 0.95},
	"bn254-ntt-log20-host-slices": {peer: goLibrary, ratio: 0.95},
	"bn254-poseidon2-host-slices": {peer: goLibrary, ratio: 0.95},

	"bn254-g1-msm-log16-on-device":    {peer: goLibrary, ratio: 0.95},
	"bls12381-g1-msm-log16-on-device": {peer: goLibrary, ratio: 0.95},
	"bn254-g2-msm-on-device":          {peer: goLibrary, ratio: 0.95},
	"bls12381-g2-msm-on-device":       {peer: goLibrary, ratio: 0.95},
	"bn254-g1-msm-host-slices":        {peer: goLibrary, ratio: 0.95},
	"bn254-g1-msm-equal-scalars":      {peer: plainMSM, ratio: 1 / 1.5},
	"bn254-g1-msm-few-scalars":        {peer: plainMSM, ratio: 1 / 1.5},
	"bn254-g1-msm-mostly-bits":        {peer: plainMSM, ratio: 1 / 1.5},
	"blob-commitment":                 {peer: goEthKZG, ratio: 0.95},
	"blob-commitment-in-batches":      {peer: goEthKZG, ratio: 0.95},
	"groth16":                         {peer: goLibrary, ratio: 0.95},

	"dex-amount-out-host-slices": {peer: goLibrary, ratio: 0.95},
	"dex-swap-step-host-slices":  {peer: goLibrary, ratio: 0.95},
}

var cudaGoals = map[string]goal{
	"ckks-mul-relin":         {peer: goLibrary, figure: 2000},
	"ckks-rotate":            {peer: goLibrary},
	"bfv-mul-relin":          {peer: goLibrary},
	"tfhe-gates-host-slices": {figure: 8000},

	"matmul-float32":        {peer: pyTorch("cuda"), ratio: 0.8},
	"matmul-bfloat16":       {peer: pyTorch("cuda"), ratio: 0.5},
	"matmul-bfloat16-small": {peer: pyTorch("cuda"), ratio: 0.4},
	"matmul-bfloat16-large": {peer: pyTorch("cuda"), ratio: 0.4},
	"matmul-bfloat16-odd":   {peer: pyTorch("cuda"), ratio: 0.4},
	"matvec-bfloat16":       {peer: pyTorch("cuda"), ratio: 0.9},
	"add":                   {peer: pyTorch("cuda"), ratio: 0.95},
	"gelu":                  {peer: pyTorch("cuda"), ratio: 0.95},
	"sum-all":               {peer: pyTorch("cuda"), ratio: 0.9},
	"sum-axis0":             {peer: pyTorch("cuda"), ratio: 0.9},
	"sum-axis1":             {peer: pyTorch("cuda"), ratio: 0.9},
	"transpose":             {peer: pyTorch("cuda"), ratio: 2},
	"softmax":               {peer: pyTorch("cuda"), ratio: 1},
	"softmax-bfloat16":      {peer: pyTorch("cuda"), ratio: 1.5},
	"layernorm":             {peer: pyTorch("cuda"), ratio: 1},
	"fused-gelu":            {peer: pyTorch("cuda"), ratio: 1.8},
	"attention":             {peer: pyTorch("cuda"), ratio: 0.8},
	"conv":                  {peer: pyTorch("cuda"), ratio: 0.4},
	"add-small":             {peer: pyTorch("cuda"), figure: 6.5},
	"graph-replay":          {figure: 1.3},
	"gpt2-decode":           {figure: 1000},
	"upload":                {peer: pyTorch("cuda"), figure: 15},
	"sha256-on-device":      {figure: 6000},
	"sha256-host-slices":    {peer: goSHA256, figure: 120},
	"kernel-scale":          {peer: byHand, ratio: 1 / 1.1},
	"kernel-smooth":         {peer: byHand, ratio: 1 / 1.1},
	"plugin-scale":          {peer: byHand, ratio: 1 / 1.1},
	"plugin-smooth":         {peer: byHand, ratio: 1 / 1.1},

	"secp256k1-verify-on-device":    {peer: goLibrary, figure: 5000},
	"secp256k1-recover-host-slices": {peer: goLibrary, figure: 3000},
	"p256-verify-on-device":         {peer: goLibrary, figure: 3000},
	"ed25519-verify-on-device":      {peer: goLibrary, figure: 5000},

	"bls-batch-verify-host-slices": {peer: goLibrary},
	"bls-aggregate-host-slices":    {peer: goLibrary},

	"mlkem768-encapsulate-on-device":           {peer: goLibrary, figure: 3000},
	"mlkem768-decapsulate-on-device":           {peer: goLibrary},
	"mldsa65-verify-on-device":                 {peer: goLibrary, figure: 1000},
	"mlkem768-keygen-host-slices":              {peer: goLibrary},
	"mlkem768-encapsulate-host-slices":         {peer: goLibrary},
	"mlkem768-encapsulate-one-key-host-slices": {peer: goLibrary},
	"mlkem768-decapsulate-host-slices":         {peer: goLibrary},
	"mlkem768-decapsulate-one-key-host-slices": {peer: goLibrary},
	"mldsa65-keygen-host-slices":               {peer: goLibrary},
	"mldsa65-sign-host-slices":                 {peer: goLibrary},
	"mldsa65-sign-one-key-host-slices":         {peer: goLibrary},
	"mldsa65-verify-host-slices":               {peer: goLibrary},
	"mldsa65-verify-one-key-host-slices":       {peer: goLibrary},
	"slhdsa-sha2-128f-keygen-host-slices":      {peer: goLibrary},
	"slhdsa-sha2-128f-sign-host-slices":        {peer: goLibrary},
	"slhdsa-sha2-128f-verify-host-slices":      {peer: goLibrary},
	"slhdsa-shake-128f-keygen-host-slices":     {peer: goLibrary},
	"slhdsa-shake-128f-sign-host-slices":       {peer: goLibrary},
	"slhdsa-shake-128f-verify-host-slices":     {peer: goLibrary},

	"keccak256-on-device":     {peer: goLibrary, figure: 3000},
	"keccak256-host-slices":   {peer: goLibrary},
	"sha512-on-device":        {peer: goLibrary},
	"blake3-on-device":        {peer: goLibrary},
	"blake3-long-on-device":   {peer: goLibrary},
	"merkle-root-on-device":   {peer: goLibrary},
	"merkle-root-host-slices": {peer: goLibrary},

	"bn254-product-on-device":     {peer: goLibrary, figure: 35_000},
	"bn254-mul-on-device":         {peer: goLibrary},
	"bn254-ntt-log16-on-device":   {peer: goLibrary},
	"bn254-ntt-log20-on-device":   {peer: goLibrary, figure: 700},
	"bn254-ntt-log22-on-device":   {peer: goLibrary},
	"bn254-ntt-log24-on-device":   {peer: goLibrary},
	"bn254-ntt-log20-host-slices": {peer: goLibrary},
	"bn254-poseidon2-host-slices": {peer: goLibrary},

	"bn254-g1-msm-log16-on-device":    {peer: goLibrary},
	"bn254-g1-msm-log20-on-device":    {peer: goLibrary, figure: 25},
	"bn254-g1-msm-log22-on-device":    {peer: goLibrary},
	"bn254-g2-msm-on-device":          {peer: goLibrary},
	"bls12381-g1-msm-log16-on-device": {peer: goLibrary},
	"bls12381-g1-msm-log20-on-device": {peer: goLibrary, figure: 50},
	"bls12381-g1-msm-log22-on-device": {peer: goLibrary},
	"bls12381-g2-msm-on-device":       {peer: goLibrary},
	"bn254-g1-msm-host-slices":        {peer: goLibrary},
	"bn254-g1-msm-precomputed":        {peer: plainMSM},
	"bn254-g1-msm-equal-scalars":      {peer: plainMSM, ratio: 1 / 1.5},
	"bn254-g1-msm-few-scalars":        {peer: plainMSM, ratio: 1 / 1.5},
	"bn254-g1-msm-mostly-bits":        {peer: plainMSM, ratio: 1 / 1.5},
	"blob-commitment":                 {peer: goEthKZG},
	"blob-commitment-in-batches":      {peer: goEthKZG},
	"groth16":                         {peer: goLibrary, ratio: 3},

	"dex-amount-out-on-device":   {peer: goLibrary, figure: 300},
	"dex-amount-out-host-slices": {peer: goLibrary},
	"dex-swap-step-on-device":    {peer: goLibrary, ratio: 20},
	"dex-swap-step-host-slices":  {peer: goLibrary},
	"dex-match-1-book":           {peer: ourCPU},
	"dex-match-1000-books":       {peer: ourCPU},
	"dex-match-100000-books":     {peer: ourCPU},
}

// cudaVariants are the rows that CUDA serves with kernels of its own, so that other backends have no target.
var cudaVariants = regexp.MustCompile("^(matmul|attention|conv|gpt2|graph|add-small)")

func goalOf(device gpu.Device, row string) goal {
	switch {
	case device.Backend == gpu.CPU:
		return cpuGoals[row]
	case device.Backend == gpu.CUDA:
		return cudaGoals[row]
	case device.IsSoftware:
		return goal{}
	case cudaVariants.MatchString(row):
		return goal{peer: ourCUDA}
	}
	if device.Backend == gpu.Vulkan {
		return goal{peer: ourCUDA, ratio: 0.8}
	}
	return goal{peer: ourCUDA, ratio: 0.7}
}
