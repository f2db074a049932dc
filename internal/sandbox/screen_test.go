package sandbox

import (
	"errors"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

// FuzzModule checks what the screen is for: that what passes it compiles in memory that its size accounts for.
func FuzzModule(f *testing.F) {
	f.Add(assemble(onePage, store7+copyAcross))
	f.Add(assemble(onePage, "\x02\x40\x41\x00\x0e\x01\x00\x00\x0b"))
	f.Add(append(assemble(onePage, ""), section(dataSection, "\x00\x41\x00\x0b"+sized("data"))...))
	f.Fuzz(func(t *testing.T, code []byte) {
		testenv.LimitAllocation(t, 32<<20+len(code)<<12, func() {
			k, err := Module{Code: code, MemoryLimit: 1 << 20, Untrusted: true, CacheDir: "off"}.Open(onHeap)
			if err == nil {
				err = k.Close()
			}
			if err != nil && !errors.Is(err, driver.ErrKernelFailed) {
				t.Errorf("%v is of no known kind", err)
			}
		})
	})
}
