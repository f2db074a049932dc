package plan

import (
	"math"
	"reflect"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// ScalarBits returns a Go bool or number as an element of type t. A float type
// takes the nearest value; any other must hold it exactly.
func ScalarBits(t dtype.Type, scalar any) (uint64, error) {
	from, bits, ok := scalarElement(scalar)
	if !ok {
		return 0, errs.BadArgument("a scalar is a Go bool or number, not %T", scalar)
	}
	if !t.IsValid() {
		return 0, errs.BadArgument("%s is no element type", t)
	}
	converted := dtype.Convert(t, from, bits)
	asFloat := func(t dtype.Type, bits uint64) float64 {
		return math.Float64frombits(dtype.Convert(dtype.Float64, t, bits))
	}
	if !t.IsFloat() && (asFloat(t, converted) != asFloat(from, bits) || !from.IsFloat() && dtype.Convert(from, t, converted) != bits) {
		return 0, errs.BadArgument("%s cannot hold %v", t, scalar)
	}
	return converted, nil
}

func scalarElement(scalar any) (t dtype.Type, bits uint64, ok bool) {
	if narrow, ok := scalar.(interface{ Float32() float32 }); ok && reflect.ValueOf(scalar).CanUint() {
		return dtype.Float32, uint64(math.Float32bits(narrow.Float32())), true
	}
	switch v := reflect.ValueOf(scalar); {
	case v.CanFloat():
		return dtype.Float64, math.Float64bits(v.Float()), true
	case v.CanInt():
		return dtype.Int64, uint64(v.Int()), true
	case v.CanUint():
		return dtype.Uint64, v.Uint(), true
	case v.Kind() == reflect.Bool && v.Bool():
		return dtype.Bool, 1, true
	default:
		return dtype.Bool, 0, v.Kind() == reflect.Bool
	}
}
