package main

import "testing"

func TestItChecksItsResult(t *testing.T) {
	for _, untrusted := range []bool{false, true} {
		if err := run("", untrusted); err != nil {
			t.Error(err)
		}
	}
}
