package main

import (
	"io"
	"strings"
	"testing"
)

func TestScoresAndAdds(t *testing.T) {
	var out strings.Builder
	if err := run(&out, []string{"237", "83"}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "1024 scores, each within 0.000") || !strings.HasSuffix(out.String(), "237 + 83 = 320\n") {
		t.Error(out.String())
	}
	if run(io.Discard, []string{"256", "1"}) == nil || run(io.Discard, []string{"1"}) == nil {
		t.Error("bad arguments were accepted")
	}
}
