package zk

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/poseidon"
	"github.com/puregpu/puregpu/internal/kernels/poseidon/gen"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Hasher is Poseidon or Poseidon2 with its parameters, from the package of a field. It belongs to no session.
type Hasher[E comparable] sealed.Hasher[E]

func (h *Hasher[E]) permutation() *algebra.Permutation[E] {
	return (*sealed.Hasher[E])(h).Permutation()
}

// Width returns the number of elements in a state.
func (h *Hasher[E]) Width() int { return int(h.permutation().Width) }

// Lengths returns how many elements one hash takes, and how many it gives.
func (h *Hasher[E]) Lengths() (inputs, outputs int) {
	in, out := h.permutation().Digest()
	return int(max(in, 0)), int(out)
}

// TreeLen returns the length of the Merkle tree over leaves with n elements in all, or 0 if there is no such tree.
func (h *Hasher[E]) TreeLen(n int) (total int) {
	inputs, outputs := h.Lengths()
	for inputs > outputs && inputs%outputs == 0 && n >= inputs && n%inputs == 0 {
		n = n / inputs * outputs
		total += n
	}
	if n != outputs {
		return 0
	}
	return total
}

func (f Field[E, V]) beginWith(op string, h *Hasher[E], digest bool) (device.Queue, error) {
	q, err := f.begin(op)
	if err != nil {
		return q, err
	}
	p := h.permutation()
	if digest && p.Second && p.Width%2 != 0 {
		err = errs.BadArgument("Poseidon2 hashes at an even width, not %d", p.Width)
	}
	return q, q.Fail(cmp.Or(f.checkField("the hasher", p.Field), err))
}

// Permute applies a hasher's permutation to each row of its width. It works in place.
func (f Field[E, V]) Permute(dst, states V, h *Hasher[E]) error {
	q, err := f.beginWith("Permute", h, false)
	if err != nil {
		return err
	}
	return f.permute(q, dst, states, h.permutation(), h.Width(), h.Width(), false)
}

// Hash gives a digest for each row of inputs, with the lengths of [Hasher.Lengths].
func (f Field[E, V]) Hash(dst, inputs V, h *Hasher[E]) error {
	q, err := f.beginWith("Hash", h, true)
	if err != nil {
		return err
	}
	in, out := h.Lengths()
	return f.permute(q, dst, inputs, h.permutation(), in, out, true)
}

func (f Field[E, V]) permute(q device.Queue, dst, src V, p *algebra.Permutation[E], inputs, outputs int, digest bool) error {
	rows, err := rowsOf(length[E](src), inputs)
	return f.run(q, call[E]{
		names: []string{"the input"}, rows: rows, products: p.Products() / inputs, inPlace: !digest,
		host: func(ctx context.Context, dst []E, in [][]E) error { return p.Run(ctx, dst, in[0], digest) },
		device: func(w *work[E], dst device.Span, in []device.Span) {
			w.permute(dst, in[0], w.upload(p.Constants), p, inputs, outputs, digest)
		},
	}, cmp.Or(err, sameLength(length[E](dst), rows*outputs)), dst, src)
}

// MerkleTree hashes leaves, each as long as a digest, level by level. dst gets the levels above
// the leaves from the bottom up, and so ends with the root; [Hasher.TreeLen] is its length. A node has
// as many children as one hash takes, and the number of leaves is a power of that.
func (f Field[E, V]) MerkleTree(dst, leaves V, h *Hasher[E]) error {
	q, err := f.beginWith("MerkleTree", h, true)
	if err != nil {
		return err
	}
	inputs, outputs := h.Lengths()
	total := h.TreeLen(length[E](leaves))
	if total == 0 && length[E](leaves) > 0 {
		err = errs.BadShape("%d elements are not the leaves of a full tree whose hash turns %d into %d", length[E](leaves), inputs, outputs)
	}
	return f.run(q, call[E]{
		names: []string{"leaves"}, products: h.permutation().Products() / inputs,
		host: func(ctx context.Context, dst []E, in [][]E) (err error) {
			for level := in[0]; len(dst) > 0 && err == nil; {
				n := len(level) / inputs * outputs
				err = h.permutation().Run(ctx, dst[:n], level, true)
				level, dst = dst[:n], dst[n:]
			}
			return err
		},
		device: func(w *work[E], dst device.Span, in []device.Span) {
			constants := w.upload(h.permutation().Constants)
			for level, at := in[0], 0; at < total; at += lenOf[E](level) {
				above := part[E](dst, at, at+lenOf[E](level)/inputs*outputs)
				w.permute(above, level, constants, h.permutation(), inputs, outputs, true)
				level = above
			}
		},
	}, cmp.Or(err, sameLength(length[E](dst), total)), dst, leaves)
}

// MerklePath returns the siblings of a leaf, and then of each node above it but the root, from
// leaves and the tree that MerkleTree made of them. A level's siblings are in their order, less the node itself.
func (f Field[E, V]) MerklePath(leaves, tree V, h *Hasher[E], leaf int) ([]E, error) {
	q, err := f.beginWith("MerklePath", h, true)
	if err != nil {
		return nil, err
	}
	inputs, outputs := h.Lengths()
	n := length[E](leaves)
	switch total := h.TreeLen(n); {
	case total == 0 || total != length[E](tree):
		return nil, q.Fail(errs.BadShape("%d elements are not the tree over leaves of %d", length[E](tree), n))
	case leaf < 0 || leaf >= n/outputs:
		return nil, q.Fail(errs.BadArgument("there is no leaf %d among %d", leaf, n/outputs))
	}
	var path []E
	children := make([]E, inputs)
	for level, start, next, at := leaves, 0, 0, leaf*outputs; n > outputs; level, start, next = tree, next, next+n {
		if err := f.readAt(q, children, level, start+at-at%inputs); err != nil {
			return nil, q.Fail(err)
		}
		path = append(append(path, children[:at%inputs]...), children[at%inputs+outputs:]...)
		n, at = n/inputs*outputs, at/inputs*outputs
	}
	return path, nil
}

func (f Field[E, V]) readAt(q device.Queue, dst []E, src V, start int) error {
	if values, ok := any(src).([]E); ok {
		copy(dst, values[start:])
		return nil
	}
	v := any(src).(*Vector[E])
	if err := f.checkVector("the vector", v); err != nil {
		return err
	}
	return q.Read(device.Bytes(dst), part[E](v.span, start, start+len(dst)))
}

func (w *work[E]) permute(dst, src, constants device.Span, p *algebra.Permutation[E], inputs, outputs int, digest bool) {
	var launch func(device.Queue, device.Grid, words, words, words, poseidon.Shape, bool, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = gen.Permute32
	case 8:
		launch = gen.Permute64
	default:
		launch = gen.Permute256
	}
	for first, end := range launches(lenOf[E](src)/inputs, p.Products()) {
		to, from := part[E](dst, first*outputs, end*outputs), part[E](src, first*inputs, end*inputs)
		w.Do(func(q device.Queue) error {
			q = multiplying[E](q, (end-first)*p.Products())
			return launch(q, device.Cover(end-first, poseidon.GroupSize), words(to), words(from), words(constants), p.Shape, digest, w.field.Modulus)
		})
	}
}
