package layout

import "github.com/puregpu/puregpu/internal/errs"

// Transpose reorders the axes. With none given, it reverses them.
func (l *Layout) Transpose(axes []int) (Layout, error) {
	out := Layout{Offset: l.Offset}
	if len(axes) == 0 {
		for axis := l.Rank - 1; axis >= 0; axis-- {
			out.Append(l.Dims[axis], l.Strides[axis])
		}
		return out, nil
	}
	if len(axes) != l.Rank {
		return Layout{}, errs.BadShape("axes %v are not a permutation of the axes of shape %v", shown(axes), *l)
	}
	if _, err := l.Axes(axes); err != nil {
		return Layout{}, err
	}
	for _, axis := range axes {
		axis = (axis + l.Rank) % l.Rank
		out.Append(l.Dims[axis], l.Strides[axis])
	}
	return out, nil
}

// Slice keeps start:end:step of one axis, by Python's rules: negative bounds
// count from the end, and bounds past either end are clamped.
func (l *Layout) Slice(axis, start, end, step int) (Layout, error) {
	axis, err := l.Axis(axis)
	if err != nil {
		return Layout{}, err
	}
	if step == 0 {
		return Layout{}, errs.BadShape("the step along axis %d of shape %v is 0", axis, *l)
	}
	dim := l.Dims[axis]
	step = min(max(step, -dim-1), dim+1)
	lowest, highest := 0, dim
	if step < 0 {
		lowest, highest = -1, dim-1
	}
	clamp := func(bound int) int {
		if bound < 0 {
			bound += dim
		}
		return min(max(bound, lowest), highest)
	}
	start, end = clamp(start), clamp(end)

	out := *l
	if step > 0 {
		out.Dims[axis] = max(end-start+step-1, 0) / step
	} else {
		out.Dims[axis] = max(start-end-step-1, 0) / -step
	}
	if out.Dims[axis] > 0 {
		out.Offset += start * l.Strides[axis]
	}
	if out.Dims[axis] > 1 {
		out.Strides[axis] *= step
	}
	return out, nil
}

// Infer returns the dense layout of a shape that has as many elements as l.
// One of its sizes may be -1, which stands for whatever fits.
func (l *Layout) Infer(shape []int) (Layout, error) {
	resolved, open := shown(shape), -1
	for axis, dim := range shape {
		if dim == -1 && open < 0 {
			resolved[axis], open = 1, axis
		} else if dim < 0 {
			return Layout{}, errs.BadShape("shape %v may hold one -1 and no other negative size", shown(shape))
		}
	}
	out, err := Dense(resolved...)
	if err != nil {
		return Layout{}, err
	}
	known := out.Count()
	if open >= 0 && known > 0 {
		resolved[open] = l.Count() / known
		if out, err = Dense(resolved...); err != nil {
			return Layout{}, err
		}
	}
	if out.Count() != l.Count() || open >= 0 && known == 0 {
		return Layout{}, errs.BadShape("cannot reshape %v to %v", *l, shown(shape))
	}
	return out, nil
}

// Reshape gives l the shape of target, which has as many elements. It reports
// false when no strides can express that, so that the elements must be copied.
func (l *Layout) Reshape(target *Layout) (Layout, bool) {
	out := target.Packed()
	out.Offset = l.Offset
	if l.IsContiguous() {
		return out, true
	}
	runs := *l
	Coalesce(&runs)
	// Each axis of the result must divide what is left of one run of evenly spaced elements.
	run, used := runs.Rank-1, 1
	for axis := out.Rank - 1; axis >= 0; axis-- {
		dim := out.Dims[axis]
		if dim == 1 {
			continue
		}
		if runs.Dims[run]/used%dim != 0 {
			return Layout{}, false
		}
		out.Strides[axis] = runs.Strides[run] * used
		if used *= dim; used == runs.Dims[run] {
			run, used = run-1, 1
		}
	}
	return out, true
}
