package simt

// Word is a 32-bit type, which a subgroup can exchange.
type Word interface {
	~int32 | ~uint32 | ~float32
}

// SubgroupSize returns the number of threads that run in step: a power of two
// up to 64 that depends on the device.
func (t *Thread) SubgroupSize() int { return t.team.subgroupSize }

// Subgroup returns the index of the thread's subgroup in its group.
func (t *Thread) Subgroup() int { return t.index() / t.team.subgroupSize }

// Lane returns the thread's index in its subgroup. How lanes map to local
// positions depends on the device.
func (t *Thread) Lane() int { return t.index() % t.team.subgroupSize }

// Shuffle returns the value that the given lane of the subgroup passed, with
// lane taken modulo the subgroup's size. Like a barrier, it must be reached by
// every thread of the group.
func Shuffle[T Word](t *Thread, value T, lane int) T {
	// Alternating halves lets a fast thread start its next shuffle while a slow one still reads.
	slots := t.team.exchange[t.turn]
	t.turn ^= 1
	slots[t.index()] = BitCast[uint32](value)
	t.Barrier()
	return BitCast[T](slots[t.index()-t.Lane()+lane&(t.SubgroupSize()-1)])
}

// SubgroupSum returns the sum of value over the subgroup to each of its threads.
func SubgroupSum[T Word](t *Thread, value T) T {
	for distance := t.SubgroupSize() >> 1; distance > 0; distance >>= 1 {
		value += Shuffle(t, value, t.Lane()^distance)
	}
	return value
}

// SubgroupMax returns the greatest value in the subgroup to each of its threads.
func SubgroupMax[T Word](t *Thread, value T) T {
	for distance := t.SubgroupSize() >> 1; distance > 0; distance >>= 1 {
		value = max(value, Shuffle(t, value, t.Lane()^distance))
	}
	return value
}

// SubgroupMin returns the least value in the subgroup to each of its threads.
func SubgroupMin[T Word](t *Thread, value T) T {
	for distance := t.SubgroupSize() >> 1; distance > 0; distance >>= 1 {
		value = min(value, Shuffle(t, value, t.Lane()^distance))
	}
	return value
}

// SubgroupPrefixSum returns the sum of value over the lanes up to and including this one.
func SubgroupPrefixSum[T Word](t *Thread, value T) T {
	for distance := 1; distance < t.SubgroupSize(); distance <<= 1 {
		if earlier := Shuffle(t, value, t.Lane()-distance); t.Lane() >= distance {
			value += earlier
		}
	}
	return value
}
