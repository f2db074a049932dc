package simd

import (
	"math/rand/v2"
	"testing"
)

func TestTile(t *testing.T) { eachFloat(t, testTile, testTile) }

func testTile[T float](t *testing.T, ops *Ops[T]) {
	random := newRandom()
	for rows := 1; rows <= TileRows; rows++ {
		for cols := ops.Lanes(); cols <= ops.TileCols(); cols += ops.Lanes() {
			for depth := 1; depth <= 13; depth++ {
				add := random.IntN(2) == 0
				a := guardedMatrix(random, rows, depth, smallInteger[T])
				if random.IntN(2) == 0 {
					a = guardedMatrix(random, depth, rows, smallInteger[T]).transposed()
				}
				b, c := guardedMatrix(random, depth, cols, smallInteger[T]), guardedMatrix(random, rows, cols, awkward[T])
				want := c.clone()
				for i := range rows {
					for j := range cols {
						var sum T
						for p := range depth {
							sum += *a.at(i, p) * *b.at(p, j)
						}
						if add {
							sum += *want.at(i, j)
						}
						*want.at(i, j) = sum
					}
				}
				ops.Tile(&c, &a, &b, rows, cols, depth, 1<<40, add)
				checkSame(t, c.Data, want.Data, rows, cols, depth, add)
			}
		}
	}
}

func TestPack(t *testing.T) {
	for _, set := range Supported() {
		t.Run(set.Name+"/every type", func(t *testing.T) {
			testPack(t, set.Float32.Pack, set.Float32.TileCols(), func(x float32) float32 { return x })
			testPack(t, set.Float64.Pack, set.Float64.TileCols(), func(x float64) float64 { return x })
			testPack(t, set.Float16.Pack, set.Float32.TileCols(), set.Float16.decode)
			testPack(t, set.BFloat16.Pack, set.Float32.TileCols(), set.BFloat16.decode)
		})
	}
}

func testPack[T float, S Number](t *testing.T, pack func([]T, int, Matrix[S], int, int), cols int, decode func(S) T) {
	random := newRandom()
	for rows := 1; rows <= 5; rows++ {
		for strips := range 4 {
			stride := rows*cols + random.IntN(3)
			src := guardedMatrix(random, rows, strips*cols, func(r *rand.Rand) S { return S(r.IntN(1 << 16)) })
			dst, got := guarded(random, strips*stride, smallInteger[T])
			values, want := expectation(dst, got)
			for i := range rows {
				for j := range strips * cols {
					values[j/cols*stride+i*cols+j%cols] = decode(*src.at(i, j))
				}
			}
			pack(dst, stride, src, rows, strips)
			checkSame(t, got, want, rows, strips)
		}
	}
}

func TestMatrixByVector(t *testing.T) {
	eachFloat(t, testWideRows, testWideRows)
	eachNarrow(t, func(t *testing.T, f *Narrow) {
		testRows(t, f.Dots, f.AddRows, func(r *rand.Rand) uint16 { return f.encode(smallInteger[float32](r)) }, f.decode)
	})
}

func testWideRows[T float](t *testing.T, ops *Ops[T]) {
	testRows(t, ops.Dots, ops.AddRows, smallInteger[T], func(x T) T { return x })
}

func testRows[T float, S Number](t *testing.T, dots, addRows func([]T, Matrix[S], []T), draw func(*rand.Rand) S, decode func(S) T) {
	random := newRandom()
	check := func(name string, routine func([]T, Matrix[S], []T), given, logical Matrix[S], outputs, inputs int) {
		x, _ := guarded(random, inputs, smallInteger[T])
		dst, got := guarded(random, outputs, smallInteger[T])
		values, want := expectation(dst, got)
		for i := range values {
			for j := range x {
				values[i] += decode(*logical.at(i, j)) * x[j]
			}
		}
		routine(dst, given, x)
		checkSame(t, got, want, name, outputs, inputs)
	}
	for rows := 1; rows <= 3*rowGroup+1; rows++ {
		for cols := 1; cols <= 83; cols++ {
			m := guardedMatrix(random, rows, cols, draw)
			check("Dots", dots, m, m, rows, cols)
			check("AddRows", addRows, m, m.transposed(), cols, rows)
		}
	}
}

func TestCopy(t *testing.T) {
	eachFloat(t, testCopy, testCopy)
	for _, set := range Supported() {
		t.Run(set.Name+"/uint16", func(t *testing.T) { testCopy(t, &set.Uint16) })
	}
}

func testCopy[T Number](t *testing.T, ops *Ops[T]) {
	random := newRandom()
	draw := func(r *rand.Rand) T { return T(r.IntN(1 << 16)) }
	sizes := []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 32, 35, 70}
	for _, rows := range sizes {
		for _, cols := range sizes {
			layouts := func() []Matrix[T] {
				return []Matrix[T]{guardedMatrix(random, rows, cols, draw), guardedMatrix(random, cols, rows, draw).transposed()}
			}
			repeated := guardedMatrix(random, rows, 1, draw)
			repeated.ColStride = 0
			for _, src := range append(layouts(), repeated) {
				for _, dst := range layouts() {
					want := dst.clone()
					for i := range rows * cols {
						*want.at(i/cols, i%cols) = *src.at(i/cols, i%cols)
					}
					ops.Copy(dst, src, rows, cols)
					checkSame(t, dst.Data, want.Data, rows, cols, src.RowStride, src.ColStride)
				}
			}
		}
	}
}
