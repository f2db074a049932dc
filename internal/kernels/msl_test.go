package kernels_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/metalsim"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestMSLIsValid(t *testing.T) {
	t.Parallel()
	testenv.NeedTool(t, "clang-19")
	checked := 0
	for _, p := range bundles(t) {
		source, err := p.Build(driver.MSL)
		if errors.Is(err, driver.ErrNotSupported) {
			continue // it uses float64, or is written for another backend alone
		} else if err != nil {
			t.Fatal(err)
		}
		checked++
		t.Run(strings.Replace(strings.TrimSuffix(p.Name, ".zip"), "gen/builds/", "", 1), func(t *testing.T) {
			t.Parallel()
			if err := metalsim.Check(t, source); err != nil {
				t.Error(err)
			}
		})
	}
	if checked == 0 {
		t.Error("found no MSL")
	}
}
