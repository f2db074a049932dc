package anyargs_test

import (
	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
	"github.com/puregpu/puregpu/internal/anyargs"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
	"github.com/puregpu/puregpu/metal"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

// exempt is what has no way to return an error.
var exempt = []string{
	// Kernel code calls these, and they are translated for devices. As Go, their panic is the launch's error.
	`^kernels/simt\.(\w+|(Thread|Rows)\.\w+)$`,
	// It reports through the test that it is given.
	`^conformance\.Run$`,
}

// library has every exported function, and the types with methods that none of those leads to.
func library() *anyargs.API {
	return anyargs.NewAPI(
		driver.Error{}, driver.Param{}, cuda.Error{}, rocm.Error{}, dex.SettlementError{}, device.Slice[float32]{},
		simt.BFloat16(0), simt.Float16(0), simt.Float8E4M3(0), simt.Float8E5M2(0),
		cpu.New,
		cuda.New,
		driver.NewBackend, driver.ParseBackend,
		metal.New,
		opencl.New,
		rocm.New,
		vulkan.New,
		webgpu.New,
		gpu.Backends, gpu.Cover, gpu.Cover2D, gpu.DefaultSession, gpu.Deterministic, gpu.Devices, gpu.Diagnose, gpu.FromSlice[float32],
		gpu.Input[float32], gpu.LoadPlugin, gpu.LoadPluginWith, gpu.LookupKernel, gpu.NewSession, gpu.Output[float32], gpu.ParseBackend,
		gpu.PluginKernels, gpu.ReadSlice[float32], gpu.Register, gpu.RequireGPU, gpu.ToSlice[float32], gpu.Value[float32], gpu.Version,
		gpu.WithBackend, gpu.WithCuBLAS, gpu.WithDevice, gpu.WithDriver, gpu.WithLogger, gpu.WithMemoryLimit,
		crypto.BLAKE3, crypto.BLAKE3DeriveKey, crypto.BLAKE3Keyed, crypto.Chunks, crypto.Flat, crypto.Keccak256, crypto.List, crypto.On,
		crypto.Packed, crypto.Pairwise, crypto.RFC6962, crypto.SHA256, crypto.SHA3_256, crypto.SHA512, crypto.SHAKE128, crypto.SHAKE256,
		device.Broken, device.Bytes[float32], device.Cover, device.Elements[float32], device.Groups, device.HostGrid, device.NewFunction,
		device.NewScope, device.Open, device.ParamOf[float32],
		dex.MaxSqrtPrice, dex.MinSqrtPrice, dex.NewRoute, dex.On,
		fhe.On,
		leveled.BFV, leveled.BGV, leveled.BGVParameters, leveled.CKKS, leveled.CKKSParameters, leveled.DiagonalsOf[complex128],
		leveled.MatrixRotations[uint64], leveled.SumRotations,
		ntt.NewRing,
		tfhe.DefaultParameters, tfhe.GenerateKeys, tfhe.NewEvaluator,
		lattice.On,
		ml.On,
		tensor.FromSlice[float32], tensor.Lazy, tensor.NewFile, tensor.On, tensor.OpenFile, tensor.ReadSlice[float32], tensor.ToSlice[float32],
		tensor.TypeOf[float32], tensor.Where,
		zk.On, zk.Prime,
		babybear.On, babybear.Poseidon2,
		bls12381.G1, bls12381.G2, bls12381.KZG, bls12381.On, bls12381.Poseidon2,
		bn254.G1, bn254.G2, bn254.KZG, bn254.On, bn254.Poseidon, bn254.Poseidon2,
		eip4844.LoadSetup, eip4844.New, eip4844.ReadSetup, eip4844.VersionedHash,
		goldilocks.On, goldilocks.Poseidon2,
		dtype.Convert, dtype.ConvertBelowFloat64, dtype.Parse,
		fmath.Acos[float32], fmath.Acosh[float32], fmath.Asin[float32], fmath.Asinh[float32], fmath.Atan[float32], fmath.Atanh[float32],
		fmath.Copysign[float32], fmath.Cos[float32], fmath.Cosh[float32], fmath.Erf[float32], fmath.Exp10[float32], fmath.Exp2[float32],
		fmath.Exp[float32], fmath.Expm1[float32], fmath.FastNormalCDF[float32], fmath.Inf[float32], fmath.IsFinite[float32], fmath.IsNaN[float32],
		fmath.Log10[float32], fmath.Log1p[float32], fmath.Log2[float32], fmath.Log[float32], fmath.Mod[float32], fmath.NaN[float32],
		fmath.NormalCDF[float32], fmath.Pow[float32], fmath.Sigmoid[float32], fmath.SinCos[float32], fmath.Sin[float32], fmath.Sinh[float32],
		fmath.Tan[float32], fmath.Tanh[float32],
	).Without(exempt...)
}
