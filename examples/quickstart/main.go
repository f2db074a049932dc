// Command quickstart multiplies two matrices on the best device it finds, checks
// the result, and prints the rate. Given three paths, it multiplies the first two
// .npy files and writes the product to the third.
package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/puregpu/puregpu/gpu"
)

func main() {
	if len(os.Args) != 1 && len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: quickstart [A.npy B.npy C.npy]")
		os.Exit(2)
	}
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(paths []string) (err error) {
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }() // frees every tensor too
	fmt.Println("device:", s.Device())
	if len(paths) > 0 {
		return multiplyFiles(s, paths[0], paths[1], paths[2])
	}
	return multiplyRandom(s)
}

func multiplyFiles(s *gpu.Session, pathA, pathB, pathC string) error {
	a, err := s.Tensor().Load(pathA)
	if err != nil {
		return err
	}
	b, err := s.Tensor().Load(pathB)
	if err != nil {
		return err
	}
	c, err := s.Tensor().MatMul(a, b)
	if err != nil {
		return err
	}
	if err := s.Tensor().Save(pathC, c); err != nil {
		return err
	}
	fmt.Printf("wrote %s: %s%v\n", pathC, c.DType(), c.Shape())
	return nil
}

func multiplyRandom(s *gpu.Session) error {
	n := 2048
	if s.Device().IsSoftware {
		n = 256
	}
	hostA, hostB := randomMatrix(n), randomMatrix(n)
	a, err := gpu.FromSlice(s, hostA, n, n)
	if err != nil {
		return err
	}
	b, err := gpu.FromSlice(s, hostB, n, n)
	if err != nil {
		return err
	}
	c, err := s.Tensor().MatMul(a, b) // the first call also loads the kernel
	if err != nil {
		return err
	}
	elapsed, err := fastestRun(s, func() error { return s.Tensor().MatMulInto(c, a, b) })
	if err != nil {
		return err
	}
	hostC, err := gpu.ToSlice[float32](c)
	if err != nil {
		return err
	}
	if err := check(hostA, hostB, hostC, n); err != nil {
		return err
	}
	fmt.Printf("float32 MatMul of %d×%d: %v, %.1f GFLOP/s, result checked\n",
		n, n, elapsed.Round(time.Microsecond), 2*math.Pow(float64(n), 3)/elapsed.Seconds()/1e9)
	return nil
}

func randomMatrix(n int) []float32 {
	m := make([]float32, n*n)
	for i := range m {
		m[i] = 2*rand.Float32() - 1
	}
	return m
}

func fastestRun(s *gpu.Session, work func() error) (time.Duration, error) {
	fastest := time.Duration(math.MaxInt64)
	for range 5 {
		start := time.Now()
		if err := errors.Join(work(), s.Sync()); err != nil {
			return 0, err
		}
		fastest = min(fastest, time.Since(start))
	}
	return fastest, nil
}

// check compares C·x with A·(B·x) for a random x, which tests every element of C in n² steps.
func check(a, b, c []float32, n int) error {
	x := make([]float64, n)
	for i := range x {
		x[i] = 1 + rand.Float64()
	}
	got, want := times(c, x), times(a, times(b, x))
	for row := range got {
		if !(math.Abs(got[row]-want[row]) <= 1e-5*float64(n)) {
			return fmt.Errorf("row %d of the product is wrong: it sums to %g, not %g", row, got[row], want[row])
		}
	}
	return nil
}

func times(matrix []float32, x []float64) []float64 {
	y := make([]float64, len(x))
	for i, element := range matrix {
		y[i/len(x)] += float64(element) * x[i%len(x)]
	}
	return y
}
