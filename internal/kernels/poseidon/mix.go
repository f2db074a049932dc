package poseidon

import "github.com/puregpu/puregpu/internal/kernels/field"

func mixDense[E any, F field.Finite[E]](f F, x, spare *[MaxWidth]E, constants []uint32, shape Shape) {
	for i := range shape.Width {
		var sum E
		for j := range shape.Width {
			sum = f.Add(sum, f.Mul(x[j], f.Load(constants, int(shape.MatrixAt+i*shape.Width+j))))
		}
		spare[i] = sum
	}
	for i := range shape.Width {
		x[i] = spare[i]
	}
}

// mixDiagonal adds the sum of all to a multiple of each. Below a width of 4 the
// multiples are 1, but for a last of 2 in partial rounds.
func mixDiagonal[E any, F field.Finite[E]](f F, x *[MaxWidth]E, constants []uint32, shape Shape, full bool) {
	sum := x[0]
	for i := int32(1); i < shape.Width; i++ {
		sum = f.Add(sum, x[i])
	}
	for i := range shape.Width {
		multiple := x[i]
		if shape.Width >= 4 {
			multiple = f.Mul(multiple, f.Load(constants, int(shape.MatrixAt+i)))
		} else if !full && i == shape.Width-1 {
			multiple = f.Add(multiple, multiple)
		}
		x[i] = f.Add(multiple, sum)
	}
}

// mixBlocks is Poseidon2's external layer for a width that 4 divides.
func mixBlocks[E any, F field.Finite[E]](f F, x *[MaxWidth]E, shape Shape) {
	for block := int32(0); block < shape.Width; block += 4 {
		a, b, c, d := x[block], x[block+1], x[block+2], x[block+3]
		// Either matrix stays the same when the halves of its input and of its output are both swapped.
		for half := block; half < block+4; half += 2 {
			x[half], x[half+1] = upperRows(f, a, b, c, d, shape.Circulant)
			a, b, c, d = c, d, a, b
		}
	}
	for column := int32(0); column < 4 && shape.Width > 4; column++ {
		sum := x[column]
		for i := column + 4; i < shape.Width; i += 4 {
			sum = f.Add(sum, x[i])
		}
		for i := column; i < shape.Width; i += 4 {
			x[i] = f.Add(x[i], sum)
		}
	}
}

// upperRows multiplies by the rows 2 3 1 1 and 1 2 3 1, or else 5 7 1 3 and 4 6 1 1.
func upperRows[E any, F field.Finite[E]](f F, a, b, c, d E, circulant bool) (first, second E) {
	pair := f.Add(a, b)
	common := f.Add(f.Add(c, d), b)
	if circulant {
		common = f.Add(common, pair)
		return f.Add(common, pair), f.Add(common, f.Add(c, c))
	}
	double := f.Add(pair, pair)
	second = f.Add(f.Add(double, double), f.Add(common, b))
	return f.Add(f.Add(second, pair), f.Add(d, d)), second
}
