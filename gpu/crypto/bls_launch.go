package crypto

import (
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/bls"
	"github.com/puregpu/puregpu/internal/kernels/curve"
)

// blsKernels is the device's side of a group.
type blsKernels[A any] interface {
	// Sum puts the decoded points after the one carried, and returns the results of
	// the last level and each encoding's status. A sum with a bad point is arbitrary.
	Sum(site blsSite, carried A, encodings [][]byte, levels [][]bls.Task) ([]A, []bls.Status, error)
	// Combine returns the results of every level, the first of which works on points.
	Combine(site blsSite, points []A, levels [][]bls.Task) ([][]A, error)
}

// groupKernels works on points P, which lie in memory as three of gnark-crypto's coordinates E.
type groupKernels[A ~struct{ X, Y E }, E comparable, Methods interface {
	*E
	SetOne() *E
	Inverse(*E) *E
	Mul(x, y *E) *E
}, P any] struct {
	encodedSize    int
	subgroupScalar curve.ShortScalar
	decoder        func(device.Queue, device.Grid, device.Slice[P], device.Slice[bls.Status], device.Span) error
	combiner       func(device.Queue, device.Grid, device.Slice[P], device.Slice[bls.Status], device.Slice[P], device.Slice[bls.Task]) error
}

type projective[E any] struct{ x, y, z E }

func (k *groupKernels[A, E, Methods, P]) pointSize() int { return int(unsafe.Sizeof(projective[E]{})) }

// About the products of coordinates in a square root, and in the longest task.
const decodingProducts, taskProducts = 600, 2000

func (k *groupKernels[A, E, Methods, P]) multiplying(q device.Queue, products int) device.Queue {
	return q.WithCost(products * algebra.ProductCost(k.encodedSize))
}

func (k *groupKernels[A, E, Methods, P]) Sum(site blsSite, carried A, encodings [][]byte, levels [][]bls.Task) ([]A, []bls.Status, error) {
	r := batch.Begin(*site.queue)
	defer r.End()
	count, size, statuses := len(encodings), k.pointSize(), make([]bls.Status, len(encodings))
	rows, marks, points := r.Scratch(count*k.encodedSize), r.Scratch(len(device.Bytes(statuses))), r.Scratch((1+2*count)*size)
	r.Do(func(q device.Queue) error { return q.Write(points.Range(0, size), k.toProjective([]A{carried})) })
	r.Do(func(q device.Queue) error {
		return batch.WriteRows(q, rows, k.encodedSize, func(row []byte, i int) {
			if copy(row, encodings[i]); len(encodings[i]) != len(row) {
				clear(row) // which lacks the flag for compression
			}
		})
	})
	decoded := points.Range(size, 2*count*size)
	r.Do(func(q device.Queue) error {
		return k.decoder(k.multiplying(q, count*decodingProducts), device.Cover(count, bls.GroupSize), device.Slice[P](decoded), device.Slice[bls.Status](marks), rows)
	})
	tests := make([]bls.Task, count)
	for i := range tests {
		tests[i] = bls.Task{Scalar: k.subgroupScalar, Factor: uint32(i), First: uint32(count + i), End: uint32(count + i + 1)}
	}
	k.launch(r, device.Span{}, marks, decoded, tests)
	for _, tasks := range levels {
		points = k.level(r, points, tasks)
	}
	r.Do(func(q device.Queue) error { return q.Read(device.Bytes(statuses), marks) })
	sums := k.readAffine(site, r, points)
	return sums, statuses, r.Err
}

func (k *groupKernels[A, E, Methods, P]) Combine(site blsSite, points []A, levels [][]bls.Task) ([][]A, error) {
	r := batch.Begin(*site.queue)
	defer r.End()
	latest, results := r.Upload(k.toProjective(points)), make([][]A, len(levels))
	for i, tasks := range levels {
		latest = k.level(r, latest, tasks)
		results[i] = k.readAffine(site, r, latest)
	}
	return results, r.Err
}

func (k *groupKernels[A, E, Methods, P]) level(r *batch.Steps, points device.Span, tasks []bls.Task) device.Span {
	results := r.Scratch(len(tasks) * k.pointSize())
	k.launch(r, results, device.Span{}, points, tasks)
	return results
}

func (k *groupKernels[A, E, Methods, P]) launch(r *batch.Steps, results, statuses, points device.Span, tasks []bls.Task) {
	table := device.Slice[bls.Task](r.Upload(device.Bytes(tasks)))
	r.Do(func(q device.Queue) error {
		return k.combiner(k.multiplying(q, len(tasks)*taskProducts), device.Cover(len(tasks), bls.GroupSize), device.Slice[P](results), device.Slice[bls.Status](statuses), device.Slice[P](points), table)
	})
}

func (k *groupKernels[A, E, Methods, P]) toProjective(points []A) []byte {
	converted := make([]projective[E], len(points))
	for i, point := range points {
		if affine := (struct{ X, Y E })(point); affine == (struct{ X, Y E }{}) {
			Methods(&converted[i].y).SetOne()
		} else {
			converted[i].x, converted[i].y = affine.X, affine.Y
			Methods(&converted[i].z).SetOne()
		}
	}
	return device.Bytes(converted)
}

// readAffine leans on the inverse of 0 being 0, which makes the identity gnark-crypto's infinity.
func (k *groupKernels[A, E, Methods, P]) readAffine(site blsSite, r *batch.Steps, span device.Span) []A {
	points := make([]projective[E], span.Size()/k.pointSize())
	affine := make([]A, len(points))
	r.Do(func(q device.Queue) error { return q.Read(device.Bytes(points), span) })
	r.Do(func(device.Queue) error {
		return site.onAllCores(len(points), func(i int) {
			p := &points[i]
			scale := Methods(&p.z).Inverse(&p.z)
			affine[i] = A{*Methods(&p.x).Mul(&p.x, scale), *Methods(&p.y).Mul(&p.y, scale)}
		})
	})
	return affine
}
