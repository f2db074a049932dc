package driver_test

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

func FuzzBundle(f *testing.F) {
	for _, claimed := range []uint64{0, 1 << 28, 1 << 62} {
		var bundle strings.Builder
		archive := zip.NewWriter(&bundle)
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: string(driver.PTX), UncompressedSize64: claimed}); err != nil || archive.Close() != nil {
			f.Fatal(err)
		}
		f.Add(bundle.String())
	}
	f.Fuzz(func(t *testing.T, bundle string) {
		const mostInflated = 1032
		testenv.LimitAllocation(t, 8*mostInflated*len(bundle), func() {
			_, err := (&driver.Program{Bundle: bundle}).Build(driver.PTX)
			if err != nil && errors.Is(err, driver.ErrKernelFailed) == errors.Is(err, driver.ErrNotSupported) {
				t.Errorf("%v should wrap exactly one sentinel", err)
			}
		})
	})
}
