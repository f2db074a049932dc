package zk

import (
	"fmt"
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// What can be wrong with a point. Each wraps ErrInvalidArgument.
var (
	ErrPointLength     = errs.Reason("an encoded point has the wrong length")
	ErrCoordinateRange = errs.Reason("a coordinate is out of range")
	ErrNotOnCurve      = errs.Reason("a point is not on the curve")
	ErrOutsideSubgroup = errs.Reason("a point is outside the subgroup")
)

// pointGrain is the fewest points that are worth a core to check.
const pointGrain = 1024

// flaw returns why points[i] is no point of the curve, or nil.
func (g Group[P, E]) flaw(points []P, i int) error {
	if !g.group().Encoding.InRange(device.Bytes(points[i : i+1])) {
		return ErrCoordinateRange
	} else if !g.group().IsOnCurve(&points[i]) {
		return ErrNotOnCurve
	}
	return nil
}

// checkCurve names the first of points that has a flaw.
func (g Group[P, E]) checkCurve(name string, points []P) error {
	var mu sync.Mutex
	first := len(points)
	parallel.For(len(points), pointGrain, func(start, end int) {
		for i := start; i < end; i++ {
			if g.flaw(points, i) != nil {
				mu.Lock()
				defer mu.Unlock()
				first = min(first, i)
				return
			}
		}
	})
	if first == len(points) {
		return nil
	}
	return fmt.Errorf("%w: %s[%d], in %s", g.flaw(points, first), name, first, g.group().Name)
}

// Check refuses the first point that is off the curve or else the first outside the subgroup.
func (g Group[P, E]) Check(points []P) error {
	q, err := g.begin("Check")
	if err != nil {
		return err
	}
	if err := g.checkCurve("points", points); err != nil {
		return q.Fail(err)
	}
	return g.checkSubgroup(q, points)
}

// Decoded is a point, or why an encoding holds none.
type Decoded[P any] struct {
	// Point is infinity with an error.
	Point P
	// Err is ErrPointLength, ErrCoordinateRange, ErrNotOnCurve or ErrOutsideSubgroup.
	Err error
}

// DecodeOptions says what Decode accepts.
type DecodeOptions struct {
	// SkipSubgroupCheck accepts any point of the curve, as EIP-2537's additions do.
	SkipSubgroupCheck bool
}

// Decode reads points as Ethereum's precompiles take them: EIP-196 and EIP-197 on BN254, and EIP-2537
// on BLS12-381. Parsing is a host step, and the test for the subgroup runs on the device.
func (g Group[P, E]) Decode(encodings [][]byte, options DecodeOptions) ([]Decoded[P], error) {
	q, err := g.begin("Decode")
	if err != nil {
		return nil, err
	}
	points, decoded := make([]P, len(encodings)), make([]Decoded[P], len(encodings))
	parallel.For(len(points), pointGrain, func(start, end int) {
		for i := start; i < end; i++ {
			switch {
			case len(encodings[i]) != g.group().Encoding.Size():
				decoded[i].Err = ErrPointLength
			case !g.group().Encoding.Decode(device.Bytes(points[i:i+1]), encodings[i]):
				decoded[i].Err = ErrCoordinateRange
			default:
				decoded[i].Err = g.flaw(points, i)
			}
			if decoded[i].Err != nil {
				clear(points[i : i+1])
			}
			decoded[i].Point = points[i]
		}
	})
	if options.SkipSubgroupCheck {
		return decoded, nil
	}
	outside, err := g.outsiders(q, points)
	if err != nil {
		return nil, err
	}
	for i := range outside {
		if outside[i] {
			decoded[i] = Decoded[P]{Err: ErrOutsideSubgroup}
		}
	}
	return decoded, nil
}

// Encode undoes Decode, on the host.
func (g Group[P, E]) Encode(points []P) ([][]byte, error) {
	q, err := g.begin("Encode")
	if err != nil {
		return nil, err
	}
	if err := g.checkCurve("points", points); err != nil {
		return nil, q.Fail(err)
	}
	encodings := make([][]byte, len(points))
	parallel.For(len(points), pointGrain, func(start, end int) {
		for i := start; i < end; i++ {
			encodings[i] = g.group().Encoding.Encode(device.Bytes(points[i : i+1]))
		}
	})
	return encodings, nil
}
