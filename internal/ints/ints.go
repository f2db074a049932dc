// Package ints rounds sizes and counts, which are not negative.
package ints

// CeilDiv returns how many parts of a size cover n.
func CeilDiv(n, size int) int { return (n + size - 1) / size }

// RoundUp returns the least multiple that is n or more.
func RoundUp(n, multiple int) int { return CeilDiv(n, multiple) * multiple }
