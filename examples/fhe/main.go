// Command fhe scores encrypted features with a logistic model under CKKS, and adds two encrypted
// bytes with TFHE gates. In each, the function that evaluates gets only public keys.
//
//	fhe [A B]
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"

	"github.com/puregpu/puregpu/gpu"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, args []string) (err error) {
	if len(args) == 0 {
		args = []string{"200", "87"}
	}
	a, errA := strconv.ParseUint(args[0], 10, 8)
	b, errB := strconv.ParseUint(args[len(args)-1], 10, 8)
	if len(args) != 2 || errA != nil || errB != nil {
		return errors.New("usage: fhe [A B], with numbers from 0 to 255")
	}
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	people, worst, err := scorePrivately(s)
	if err != nil {
		return err
	}
	sum, err := addPrivately(s, byte(a), byte(b))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "on %s\nCKKS: %d scores, each within %.4f of the plain model's\nTFHE: %d + %d = %d\n", s.Device().Name, people, worst, a, b, sum)
	return err
}

// steps keeps the first error of a chain of calls. A call on the nil result of a failed one just fails too.
type steps[T any] struct{ err error }

func (s *steps[T]) get(result T, err error) T {
	if s.err == nil {
		s.err = err
	}
	return result
}
