//go:build !noasm

package simd

// Go runs only on arm64 processors that have NEON.
func assemblySets() []*Set { return []*Set{newNEON()} }
