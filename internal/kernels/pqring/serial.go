package pqring

import "github.com/puregpu/puregpu/internal/kernels/pq"

// Apply is the kernel of that name for one core of the host. It leaves the result in a, and spoils b.
func (t *Tables) Apply(a, b *[pq.Degree]uint32, steps Steps) {
	t.prepare(a, steps&ForwardA != 0)
	if steps.UsesB() {
		t.prepare(b, steps&ForwardB != 0)
		for lane := range uint32(GroupSize) {
			x := (*Quad)(a[4*lane:])
			*x = t.Combine(t.Roots, lane, *x, Quad(b[4*lane:]), steps)
		}
	}
	if steps&InverseA != 0 {
		t.inverse(a)
	}
}

func (t *Tables) prepare(x *[pq.Degree]uint32, transform bool) {
	r := t.Ring
	for i := 0; i < len(x); i += len(Quad{}) {
		*(*Quad)(x[i:]) = r.Canonical(Quad(x[i:]))
	}
	for blocks := 1; transform && blocks < len(t.Roots); blocks *= 2 {
		half := pq.Degree / 2 / blocks
		for block, root := range t.Roots[blocks : 2*blocks] {
			low, high := x[2*block*half:][:half], x[(2*block+1)*half:][:half]
			for i := range low {
				low[i], high[i] = r.Butterfly(low[i], high[i], root)
			}
		}
	}
}

func (t *Tables) inverse(x *[pq.Degree]uint32) {
	r := t.Ring
	for blocks := len(t.Roots) / 2; blocks > 0; blocks /= 2 {
		half := pq.Degree / 2 / blocks
		for block := range blocks {
			low, high, root := x[2*block*half:][:half], x[(2*block+1)*half:][:half], t.Roots[2*blocks-1-block]
			for i := range low {
				low[i], high[i] = r.InverseButterfly(low[i], high[i], root)
			}
		}
	}
	for i := range x {
		x[i] = r.Mul(x[i], r.Scale)
	}
}
