package simd

func assemblySets() []*Set { return nil }
