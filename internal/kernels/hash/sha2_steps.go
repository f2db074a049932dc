package hash

// SHA256Initial returns the state before the first block.
func SHA256Initial() [8]uint32 { return sha256Initial }

// SHA256Constants returns those of the rounds.
func SHA256Constants() [64]uint32 { return sha256Constants }

// SHA512Constants returns those of the rounds.
func SHA512Constants() [80]uint64 { return sha512Constants }

// SHA512Initial returns the state before the first block.
func SHA512Initial() [8]uint64 { return sha512Initial }

// SHA512Compress takes in one block of big-endian words.
func SHA512Compress(state *[8]uint64, window [16]uint64) { sha512Compress(state, window) }
