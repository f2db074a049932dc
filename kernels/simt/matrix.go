package simt

// Fragment is one thread's share of an 8×8 matrix that a subgroup of 32 holds:
// two neighbours in a row, which [FragmentPlace] locates.
type Fragment [2]float32

// FragmentPlace returns the row and the first column of a lane's fragment.
func FragmentPlace(lane int32) (row, column int32) {
	return lane>>2&4 | lane>>1&3, lane>>1&4 | lane&1<<1
}

// laneOf is the inverse of FragmentPlace.
func laneOf(row, column int32) int { return int(row&4<<2 | column&4<<1 | row&3<<1 | column>>1&1) }

// MatrixMulAdd returns the thread's fragment of a×b + c, summed in any order. The
// subgroup has 32 threads, and every thread of the group must reach the call.
// On Metal it is one instruction, which only Apple's GPUs have.
//
//simt:intrinsic
func MatrixMulAdd(t *Thread, a, b, c Fragment) Fragment {
	row, column := FragmentPlace(int32(t.Lane()))
	for inner := range int32(8) {
		x := Shuffle(t, a[inner&1], laneOf(row, inner))
		c[0] += x * Shuffle(t, b[0], laneOf(inner, column))
		c[1] += x * Shuffle(t, b[1], laneOf(inner, column))
	}
	return c
}
