package main

import (
	"crypto/rand"
	"errors"
	"sync"

	goethkzg "github.com/crate-crypto/go-eth-kzg"

	"github.com/puregpu/puregpu/internal/benchmark"
)

var ethereumSetup = sync.OnceValues(goethkzg.NewContext4096Secure)

// goEthKZG gives one blob all cores, and each of a batch one core.
var goEthKZG = peer{"go-eth-kzg", func(_ benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	context, err := ethereumSetup()
	if err != nil {
		return 0, err
	}
	var blob goethkzg.Blob
	for at := 0; at < len(blob); at += goethkzg.SerializedScalarSize {
		_, _ = rand.Read(blob[at:][:goethkzg.SerializedScalarSize]) // it never fails
		blob[at] %= 0x73                                            // the top byte of the modulus
	}
	failures, goroutines := make([]error, ours.Shape[0]), min(ours.Shape[0]-1, 1)
	seconds := onAllCores(settings, len(failures), func(start, end int) {
		for i := start; i < end; i++ {
			_, failures[i] = context.BlobToKZGCommitment(&blob, goroutines)
		}
	})
	return seconds, errors.Join(failures...)
}}
