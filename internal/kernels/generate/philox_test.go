package generate

import (
	"math"
	"testing"
)

// Seeded numbers must stay the same from one release to the next.
func TestPhiloxKeepsItsStream(t *testing.T) {
	if got := Philox(0, 0, 0); got != [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8} {
		t.Errorf("for zeros got %#x", got)
	}
	if got := Philox(math.MaxUint64, math.MaxUint64, math.MaxUint64); got != [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd} {
		t.Errorf("for ones got %#x", got)
	}
}
