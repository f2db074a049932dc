//go:build !noasm

package simd

import "golang.org/x/sys/cpu"

func assemblySets() []*Set {
	// F16C, which package cpu does not report, is older than AVX2 and comes with it everywhere.
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512BW:
		return []*Set{newAVX2()}
	}
	return []*Set{newAVX512(), newAVX2()}
}
