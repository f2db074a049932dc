package generate

// Philox returns four random words for a counter, by Philox4x32-10 of Salmon,
// Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// It is not for cryptography.
func Philox(seed, low, high uint64) [4]uint32 {
	const multiplier0, multiplier1, bump0, bump1 = 0xd2511f53, 0xcd9e8d57, 0x9e3779b9, 0xbb67ae85
	c := [4]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	key0, key1 := uint32(seed), uint32(seed>>32)
	//simt:unroll
	for range 10 {
		p0, p1 := uint64(c[0])*multiplier0, uint64(c[2])*multiplier1
		c = [4]uint32{uint32(p1>>32) ^ c[1] ^ key0, uint32(p1), uint32(p0>>32) ^ c[3] ^ key1, uint32(p0)}
		key0, key1 = key0+bump0, key1+bump1
	}
	return c
}
