package main

import (
	"strings"
	"testing"
)

func TestItFindsTheDamagedSignatures(t *testing.T) {
	var out strings.Builder
	if err := run(&out, 1100); err != nil || !strings.Contains(out.String(), "refused the 2 damaged") {
		t.Errorf("got %q, %v", out.String(), err)
	}
	if run(&out, -1) == nil {
		t.Error("a negative count was accepted")
	}
}
