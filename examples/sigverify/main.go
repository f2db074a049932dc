// Command sigverify signs a batch of messages with Ed25519, damages a few of the
// signatures, checks them all on the best device, and prints the rate.
package main

import (
	"crypto/ed25519"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

func main() {
	count := flag.Int("n", 20_000, "how many signatures to check")
	flag.Parse()
	log.SetFlags(0)
	if err := run(os.Stdout, *count); err != nil {
		log.Fatal(err)
	}
}

func isDamaged(i int) bool { return i%1000 == 7 }

func run(out io.Writer, count int) (err error) {
	if count < 1 {
		return fmt.Errorf("-n is %d, and must be at least 1", count)
	}
	keys, messages, signatures := make([][]byte, count), make([][]byte, count), make([][]byte, count)
	for i := range count {
		key, secret, err := ed25519.GenerateKey(nil)
		if err != nil {
			return err
		}
		keys[i], messages[i] = key, fmt.Appendf(nil, "payment %d", i)
		if signatures[i] = ed25519.Sign(secret, messages[i]); isDamaged(i) {
			signatures[i][0] ^= 1
		}
	}

	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	// The first calls load the kernels, and show the session whether the GPU beats the CPU.
	rounds := 5
	if s.Backend() == gpu.CPU {
		rounds = 1
	}
	var verdicts []bool
	var elapsed time.Duration
	for range rounds {
		start := time.Now()
		if verdicts, err = s.Crypto().VerifyEd25519(keys, messages, signatures, crypto.Ed25519Options{}); err != nil {
			return err
		}
		elapsed = time.Since(start)
	}
	refused := 0
	for i, valid := range verdicts {
		if valid == isDamaged(i) {
			return fmt.Errorf("signature %d has the wrong verdict", i)
		} else if !valid {
			refused++
		}
	}
	_, err = fmt.Fprintf(out, "checked %d signatures on %s at %.0f a second, and refused the %d damaged ones\n",
		count, s.Device(), float64(count)/elapsed.Seconds(), refused)
	return err
}
