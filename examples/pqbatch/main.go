// Command pqbatch plays a server in a batch of ML-KEM-768 key exchanges, whose clients
// use crypto/mlkem. It checks that both sides have each secret, and prints the rate.
package main

import (
	"bytes"
	"cmp"
	"crypto/mlkem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

func main() {
	count := flag.Int("n", 20_000, "how many keys to exchange")
	flag.Parse()
	log.SetFlags(0)
	if err := run(os.Stdout, *count); err != nil {
		log.Fatal(err)
	}
}

const maxClients = 1 << 20 // each holds 8 KB

func run(out io.Writer, count int) (err error) {
	if count < 1 || count > maxClients {
		return fmt.Errorf("-n is %d, and must be from 1 to %d", count, maxClients)
	}
	clients, keys := make([]*mlkem.DecapsulationKey768, count), make([][]byte, count)
	for i := range clients {
		if clients[i], err = mlkem.GenerateKey768(); err != nil {
			return err
		}
		keys[i] = clients[i].EncapsulationKey().Bytes()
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
	var replies []lattice.Encapsulated
	var elapsed time.Duration
	for range rounds {
		start := time.Now()
		if replies, err = s.Lattice().MLKEM(lattice.MLKEM768).EncapsulateBatch(keys); err != nil {
			return err
		}
		elapsed = time.Since(start)
	}
	for i, reply := range replies {
		secret, err := clients[i].Decapsulate(reply.Ciphertext)
		if err := cmp.Or(reply.Err, err); err != nil {
			return fmt.Errorf("exchange %d: %w", i, err)
		} else if !bytes.Equal(secret, reply.Secret) {
			return fmt.Errorf("the two sides of exchange %d have different secrets", i)
		}
	}
	_, err = fmt.Fprintf(out, "answered %d key exchanges on %s at %.0f a second, and crypto/mlkem got every secret\n",
		count, s.Device(), float64(count)/elapsed.Seconds())
	return err
}
