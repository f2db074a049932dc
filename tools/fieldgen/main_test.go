package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheConstantsAreCurrent(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../internal/kernels/field/primes.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the constants are stale (%v); run go generate ./internal/kernels/field", err)
	}
}
