package simd

import (
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/arith"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct{ have, limit, want string }{
		{"avx512 avx2 go", "", "avx512"},
		{"avx512 avx2 go", " AVX2 ", "avx2"},
		{"avx512 avx2 go", "neon", "go"},
		{"avx2 go", "avx512", "avx2"},
		{"neon go", "avx2", "neon"},
		{"neon go", "go", "go"},
	} {
		var sets []*Set
		for name := range strings.FieldsSeq(c.have) {
			sets = append(sets, &Set{Name: name})
		}
		if got, err := choose(sets, c.limit); err != nil || got.Name != c.want {
			t.Errorf("of %s, up to %q: got %s and %v, want %s", c.have, c.limit, got.Name, err, c.want)
		}
	}
	if got, err := choose(Supported(), "sse9"); got.Name != "go" || err == nil || !strings.Contains(err.Error(), "sse9") {
		t.Errorf("an unknown name gave %s and %v", got.Name, err)
	}
}

func TestShortOperandsPanic(t *testing.T) {
	const n = 64
	for _, set := range Supported() {
		ops, lanes := &set.Float32, set.Float32.Lanes()
		full, short := make([]float32, n*n), make([]float32, n-1)
		whole, cut := Matrix[float32]{full, 0, n, 1}, Matrix[float32]{short, 0, n, 1}
		backwards := Matrix[float32]{full, 0, -n, 1}
		for name, call := range map[string]func(){
			"Binary":  func() { ops.Binary(arith.Add, full[:n], full[:n], short, false) },
			"Widen":   func() { set.Float16.Widen(full[:n], make([]uint16, n-1)) },
			"Round":   func() { set.Float16.Round(make([]uint16, n), short) },
			"Dots":    func() { ops.Dots(full[:4], cut, full[:n]) },
			"AddRows": func() { ops.AddRows(full[:n], backwards, full[:4]) },
			"Tile c":  func() { ops.Tile(&cut, &whole, &whole, 2, lanes, 2, 0, false) },
			"Tile a":  func() { ops.Tile(&whole, &backwards, &whole, 2, lanes, 2, 0, false) },
			"Tile b":  func() { ops.Tile(&whole, &whole, &cut, 2, lanes, 2, 0, false) },
			"Copy":    func() { ops.Copy(whole, cut.transposed(), 16, 16) },
		} {
			t.Run(set.Name+"/"+name, func(t *testing.T) {
				defer func() {
					if recover() == nil {
						t.Error("no panic")
					}
				}()
				call()
			})
		}
	}
}
