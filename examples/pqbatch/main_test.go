package main

import (
	"strings"
	"testing"
)

func TestBothSidesGetEverySecret(t *testing.T) {
	var out strings.Builder
	if err := run(&out, 100); err != nil || !strings.Contains(out.String(), "answered 100 key exchanges") {
		t.Errorf("got %q, %v", out.String(), err)
	}
	if run(&out, 0) == nil || run(&out, maxClients+1) == nil {
		t.Error("a count out of range was accepted")
	}
}
