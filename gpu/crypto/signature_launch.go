package crypto

import (
	"crypto/elliptic"
	"encoding/binary"
	"math/big"
	"sync"
	"unsafe"

	"filippo.io/edwards25519"
	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/signature"
	"github.com/puregpu/puregpu/internal/kernels/signature/gen"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/internal/verify"
)

// signaturesPerLaunch fills the device twice over, and keeps a launch far from a desktop's GPU watchdog.
func signaturesPerLaunch(q device.Queue) int { return 6 * signature.GroupSize * plan.ComputeUnits(q) }

// schemeInput is the items of one launch.
type schemeInput struct {
	signature.Batch
	count, hashedBytes            int
	keys, data, table, signatures device.Span
}

// schemeKernels is the device's side of one curve.
type schemeKernels interface {
	name() string
	// uploadMultiples returns the generator's table. Sending it with each call costs
	// little beside one check, and leaves no memory in use between calls.
	uploadMultiples(q device.Queue) (*device.Buffer, error)
	launch(q device.Queue, results device.Span, in *schemeInput, multiples device.Span) error
}

type curveKernels[P curve.Group[P]] struct {
	curve     string
	generator func() P
	prepare   func(device.Queue, device.Grid, device.Slice[signature.Task[P]], device.Span, device.Span, device.Slice[hash.Message], device.Span, signature.Batch) error
	combine   func(device.Queue, device.Grid, device.Slice[signature.Task[P]], device.Slice[P], signature.Scheme) error
	finish    func(device.Queue, device.Grid, device.Span, device.Slice[signature.Task[P]], device.Span, signature.Batch) error
}

// These are functions, so that a program links only the kernels that it calls.

func secp256k1Kernels() schemeKernels {
	return &curveKernels[curve.Secp256k1]{"secp256k1", secp256k1Generator, gen.PrepareSecp256k1, gen.CombineSecp256k1, gen.FinishSecp256k1}
}

func p256Kernels() schemeKernels {
	return &curveKernels[curve.P256]{"P-256", p256Generator, gen.PrepareP256, gen.CombineP256, gen.FinishP256}
}

func ed25519Kernels() schemeKernels {
	return &curveKernels[curve.Edwards]{"edwards25519", edwardsGenerator, gen.PrepareEd25519, gen.CombineEd25519, gen.FinishEd25519}
}

// multiplesByCurve holds the bytes of each table that has been needed.
var multiplesByCurve sync.Map

func (k *curveKernels[P]) name() string { return k.curve }

func (k *curveKernels[P]) uploadMultiples(q device.Queue) (*device.Buffer, error) {
	multiples, ok := multiplesByCurve.Load(k.curve)
	if !ok {
		multiples, _ = multiplesByCurve.LoadOrStore(k.curve, device.Bytes(curve.Multiples(k.generator())))
	}
	table, err := q.WithScope(nil).Scratch(len(multiples.([]byte)))
	if err != nil {
		return nil, err
	}
	if err := q.Write(table.Span(), multiples.([]byte)); err != nil {
		batch.Free(table)
		return nil, err
	}
	return table, nil
}

func (k *curveKernels[P]) launch(q device.Queue, results device.Span, in *schemeInput, multiples device.Span) error {
	var task signature.Task[P]
	scratch, err := q.WithScope(nil).Scratch(in.count * int(unsafe.Sizeof(task)))
	if err != nil {
		return err
	}
	defer batch.Free(scratch)
	tasks, grid := device.Slice[signature.Task[P]](scratch.Span()), device.Cover(in.count, signature.GroupSize)
	// Decoding a key, and an inverse, each take about as many products as a scalar has bits, and the sum ten times that.
	powers := in.count * 2 * 8 * numberSize * algebra.ProductCost(numberSize)
	if err := k.prepare(q.WithCost(powers+in.hashedBytes*hashedByteCost), grid, tasks, in.keys, in.data, device.Slice[hash.Message](in.table), in.signatures, in.Batch); err != nil {
		return err
	}
	if err := k.combine(q.WithCost(10*powers), grid, tasks, device.Slice[P](multiples), in.Scheme); err != nil {
		return err
	}
	return k.finish(q.WithCost(powers), grid, results, tasks, in.signatures, in.Batch)
}

func affine[C curve.Shape[F], F field.PrimeArithmetic[F, curve.Scalar]](p curve.Point[C, F], x, y *big.Int) curve.Point[C, F] {
	p.X, p.Y, p.Z = p.X.FromInteger(field.FromBig[curve.Scalar](x)), p.Y.FromInteger(field.FromBig[curve.Scalar](y)), p.Z.One()
	return p
}

func secp256k1Generator() curve.Secp256k1 {
	return affine(curve.Secp256k1{}, secp256k1.Params().Gx, secp256k1.Params().Gy)
}

func p256Generator() curve.P256 {
	return affine(curve.P256{}, elliptic.P256().Params().Gx, elliptic.P256().Params().Gy)
}

func edwardsGenerator() curve.Edwards {
	p, _ := curve.DecodeEdwards(field.FromLittleEndian[curve.Scalar](edwards25519.NewGeneratorPoint().Bytes(), 0))
	return p
}

func bip340Challenge() [8]uint32 {
	var block [16]uint32
	tag := verify.BIP340Tag()
	for i := range block {
		block[i] = binary.BigEndian.Uint32(tag[4*i:])
	}
	return hash.SHA256Start(block)
}
