// Package tile is the core of the portable products: a group stages a few inner
// indices of both factors in shared memory, and each thread multiplies them into
// its share of a square of sums.
package tile

import "github.com/puregpu/puregpu/internal/kernels/arith"

// The sides of the square that a group computes.
const (
	Small = 64
	Large = 128
)

const (
	// GroupSize is the threads that share a square.
	GroupSize = 256
	// Depth is how much of the inner dimension one round stages.
	Depth = 8
)

// The staging areas hold two rounds of both factors, so that one barrier a round is enough.
type (
	// SmallStaging serves a Small square.
	SmallStaging[V arith.Value] [2 * 2 * Depth * Small / 4][4]V
	// LargeStaging serves a Large one.
	LargeStaging [2 * 2 * Depth * Large / 4][4]float32
)

// Slot returns where a quad of one inner index lies. The swizzle moves the second
// half of a round to other banks, for the threads that write down a column.
func Slot(inner, quad, side int32) int32 { return inner*(side/4) + (quad ^ inner&4) }

// Sums is a thread's results: up to 2×2 blocks of 4×4, which lie 64 apart. Each quad is a row of a block.
type Sums[V arith.Value] [16][4]V

// QuadsOf returns which quad of a block's rows and columns a thread computes.
// 32 neighbouring threads cover 4×8 of them, so that they read few distinct ones.
func QuadsOf(thread int32) (row, column int32) {
	return thread>>6<<2 | thread>>3&3, thread>>2&8 | thread&7
}

// PlaceOf returns where in the square one of a thread's quads of sums starts.
func PlaceOf(thread, quad int32) (row, column int32) {
	row, column = QuadsOf(thread)
	return quad>>3*Small + row*4 + quad&3, quad>>2&1*Small + column*4
}

// TakeFirst removes the first quad. Moving the rest up keeps them in registers,
// as an index would not, and lets the epilogue be a loop.
func (total *Sums[V]) TakeFirst(side int32) [4]V {
	first := total[0]
	//simt:unroll
	for i := range int32(15) {
		if i+1 < side*side/(4*GroupSize) {
			total[i] = total[i+1]
		}
	}
	return first
}

// AddRound adds the product of the factors that are staged from baseA and from baseB.
func (total *Sums[V]) AddRound(staging [][4]V, baseA, baseB, rowQuad, columnQuad, side int32) {
	blocks := side / Small
	//simt:unroll
	for inner := range int32(Depth) {
		var rows, columns [2][4]V
		//simt:unroll
		for block := range int32(2) {
			if block < blocks {
				rows[block] = staging[baseA+Slot(inner, rowQuad, side)+block*Small/4]
				columns[block] = staging[baseB+Slot(inner, columnQuad, side)+block*Small/4]
			}
		}
		//simt:unroll
		for i := range int32(8) {
			//simt:unroll
			for j := range int32(8) {
				if max(i, j)>>2 < blocks {
					total[i>>2*8+j>>2*4+i&3][j&3] += rows[i>>2][i&3] * columns[j>>2][j&3]
				}
			}
		}
	}
}
