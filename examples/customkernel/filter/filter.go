// Package filter holds an image filter, written as a kernel.
package filter

import "github.com/puregpu/puregpu/kernels/simt"

//go:generate go run github.com/puregpu/puregpu/cmd/puregpu build

const (
	// Tile is the width and the height of the square that one group filters.
	Tile = 16
	// Radius is how far a pixel's neighbourhood reaches.
	Radius = 2
	span   = Tile + 2*Radius
)

// Size is an image's extent in pixels.
type Size struct{ Width, Height int }

// Weights has a factor for each pixel of a neighbourhood.
type Weights [2*Radius + 1][2*Radius + 1]int32

// Convolve sets each RGBA pixel of dst to the weighted mean of its neighbours in
// src. Past the border, the nearest pixel repeats.
//
//simt:kernel group=16x16
func Convolve(t *simt.Thread, dst, src []uint32, size Size, weights Weights, divisor int32) {
	// The group reads its tile and the rim round it once, and not once for each neighbour.
	tile := simt.Shared[[span][span]uint32](t)
	for i := t.LocalY()*Tile + t.LocalX(); i < span*span; i += Tile * Tile {
		x := clamp(t.GroupX()*Tile+i%span-Radius, size.Width-1)
		y := clamp(t.GroupY()*Tile+i/span-Radius, size.Height-1)
		tile[i/span][i%span] = src[y*size.Width+x]
	}
	t.Barrier()
	if t.GlobalX() >= size.Width || t.GlobalY() >= size.Height {
		return
	}

	var sums [4]int32
	for dy := range weights {
		for dx, weight := range weights[dy] {
			pixel := tile[t.LocalY()+dy][t.LocalX()+dx]
			for channel := range sums {
				sums[channel] += weight * int32(pixel>>(8*channel)&0xff)
			}
		}
	}
	var pixel uint32
	for channel, sum := range sums {
		pixel |= uint32(clamp(sum/divisor, 255)) << (8 * channel)
	}
	dst[t.GlobalY()*size.Width+t.GlobalX()] = pixel
}

func clamp[T int | int32](value, most T) T { return max(min(value, most), 0) }
