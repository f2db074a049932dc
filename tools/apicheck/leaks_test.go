package main

import (
	"errors"
	"testing"
)

func TestInternalTypesStayOutOfTheAPI(t *testing.T) {
	for declarations, want := range map[string]error{
		"func F(*inner.T) {}":                      errLeak,
		"var V []inner.T":                          errLeak,
		"type S struct{ F inner.T }":               errLeak,
		"type S int; func (*S) M(inner.T) {}":      errLeak,
		"type I interface{ M() inner.T }":          errLeak,
		"type S struct{ f inner.T }":               nil,
		"type S inner.T; func f(inner.T) {}":       nil,
		"type A = inner.T; func F(a A, _ ...A) {}": nil,
	} {
		if err := leaks(api(t, `import "`+modulePath+`/internal/inner"; `+declarations)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", declarations, err, want)
		}
	}
}
