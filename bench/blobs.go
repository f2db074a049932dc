package main

import (
	"crypto/rand"
	"sync"

	goethkzg "github.com/crate-crypto/go-eth-kzg"
)

var ethereumSetup = sync.OnceValues(goethkzg.NewContext4096Secure)

// goEthKZG gives one blob all cores, and each of a batch one core.
var goEthKZG = peer{"go-eth-kzg", func(c contest, use func(rival) error) error {
	context, err := ethereumSetup()
	if err != nil {
		return err
	}
	var blob goethkzg.Blob
	for at := 0; at < len(blob); at += goethkzg.SerializedScalarSize {
		_, _ = rand.Read(blob[at:][:goethkzg.SerializedScalarSize]) // it never fails
		blob[at] %= 0x73                                            // the top byte of the modulus
	}
	count := c.ours.Shape[0]
	return use(rival{c.ours.Amount, onAllCores(count, func(start, end int) (err error) {
		for i := start; i < end && err == nil; i++ {
			_, err = context.BlobToKZGCommitment(&blob, min(count-1, 1))
		}
		return err
	}), versionOf("github.com/crate-crypto/go-eth-kzg")})
}}
