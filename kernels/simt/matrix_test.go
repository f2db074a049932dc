package simt

import "testing"

func TestMatrixMulAdd(t *testing.T) {
	var a, b, c, got, want [8][8]float32
	for i := range 64 {
		a[i/8][i%8], b[i/8][i%8], c[i/8][i%8] = float32(i*i%13), float32(i*7%11-5), float32(i)
	}
	want = c
	for i := range 512 {
		want[i/64][i%8] += a[i/64][i/8%8] * b[i/8%8][i%8]
	}
	grid := Grid{Groups: [3]int{1}, GroupSize: [3]int{32}, SubgroupSize: 32}
	err := grid.Run(func(thread *Thread) {
		row, column := FragmentPlace(int32(thread.Lane()))
		sum := MatrixMulAdd(thread, Fragment(a[row][column:]), Fragment(b[row][column:]), Fragment(c[row][column:]))
		copy(got[row][column:], sum[:])
	})
	if err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
