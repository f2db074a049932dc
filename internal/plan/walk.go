package plan

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
)

// Walk returns the walk over layouts of one shape.
func Walk[P strided.Positions](layouts ...*layout.Layout) strided.Walk[P] {
	w := strided.NewWalk(offsets[P](layouts))
	addAxes(&w, layouts, layouts[0].Rank)
	return w
}

// Quads returns the walk in runs of four along the last axis of layouts of one shape.
func Quads[P strided.Positions](layouts ...*layout.Layout) (q strided.Quads[P]) {
	startQuads(&q, layouts...)
	return q
}

// startQuads is Quads in a zero value, which spares copies of it.
func startQuads[P strided.Positions](q *strided.Quads[P], layouts ...*layout.Layout) {
	last := layouts[0].Rank - 1
	q.Start(offsets[P](layouts), layouts[0].Dims[last], strides[P](layouts, last))
	addAxes(&q.Walk, layouts, last)
}

// Singles is Quads with one element in each run, for fewer than 8 axes.
func Singles[P strided.Positions](layouts ...*layout.Layout) (q strided.Quads[P]) {
	var none P
	q.Start(offsets[P](layouts), 1, none)
	addAxes(&q.Walk, layouts, layouts[0].Rank)
	return q
}

func addAxes[P strided.Positions](w *strided.Walk[P], layouts []*layout.Layout, count int) {
	for axis := count - 1; axis >= 0; axis-- {
		w.AddOuter(layouts[0].Dims[axis], strides[P](layouts, axis))
	}
}

func offsets[P strided.Positions](layouts []*layout.Layout) (p P) {
	for i, l := range layouts {
		p[i] = l.Offset
	}
	return p
}

func strides[P strided.Positions](layouts []*layout.Layout, axis int) (p P) {
	for i, l := range layouts {
		p[i] = l.Strides[axis]
	}
	return p
}
