package eip4844

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/toysetup"
)

// A small setup has its counts on lines 1 and 2, and then lines 3 to 6, 7 to 9, and 10 to 13.
const smallG1, smallG2 = 4, 3

func readSmall(text string) (*Setup, error) { return readSetup(strings.NewReader(text), smallG1) }

func smallText() string { return string(toysetup.Text(smallG1, smallG2)) }

func TestLayoutDoesNotChangeASetup(t *testing.T) {
	clean := smallText()
	want, err := readSmall(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":       "\n\r\n" + strings.ReplaceAll(clean, "\n", "\n \t\n\n"),
		"indented":          strings.ReplaceAll(clean, "\n", " \n\t"),
		"no last line end":  strings.TrimSpace(clean),
		"capitals":          strings.ToUpper(clean),
		"a byte order mark": "\ufeff" + clean,
		"no monomial form":  strings.Join(strings.Fields(clean)[:2+smallG1+smallG2], "\n"),
	} {
		if got, err := readSmall(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got another setup, or the error %v", name, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	lines := strings.Fields(smallText())
	with := func(changes map[int]string) string {
		changed := slices.Clone(lines)
		for number, text := range changes {
			changed[number-1] = text
		}
		return strings.Join(changed, "\n")
	}
	swapped := func(a, b int) string { return with(map[int]string{a: lines[b-1], b: lines[a-1]}) }
	outsider := bls12381.GeneratePointNotInG1(fp.NewElement(7))
	for _, c := range []struct{ text, want string }{
		{"", "ends before"},
		{with(map[int]string{1: "8"}), "line 1: the count"},
		{with(map[int]string{2: "1"}), "line 2: the count"},
		{with(map[int]string{2: "99999999999999999999"}), "line 2: the count"},
		{with(map[int]string{13: ""}), "it has 10 points"},
		{with(nil) + "\n" + lines[2], "it has 12 points"},
		{"\n\n" + with(map[int]string{4: "zz"}), "line 6 is not hexadecimal"},
		{with(map[int]string{4: lines[3][2:]}), "line 4: an encoded point has the wrong length"},
		{with(map[int]string{8: lines[2]}), "line 8: an encoded point has the wrong length"},
		{with(map[int]string{5: "80" + strings.Repeat("00", 46) + "01"}), "line 5: a point is not on the curve"},
		{with(map[int]string{12: fmt.Sprintf("%x", new(bls12381.G1Affine).FromJacobian(&outsider).Bytes())}), "line 12: a point is outside the subgroup"},
		{with(map[int]string{3: "c0" + strings.Repeat("00", 47)}), "line 3 holds the point at infinity"},
		{with(map[int]string{6: strings.Repeat("a", 5000)}), "line 6 is too long"},
		{with(map[int]string{6: lines[4]}), "do not add up"},
		{swapped(4, 5), "do not match its secret"},
		{swapped(7, 8), "not the generator"},
		{with(map[int]string{9: lines[7]}), "not the powers"},
		{with(map[int]string{13: lines[11]}), "monomial form do not match"},
		{strings.Join(slices.Concat(lines[:2], lines[9:], lines[6:9], lines[2:6]), "\n"), "Lagrange form do not"},
	} {
		if _, err := readSmall(c.text); !errors.Is(err, ErrDamagedSetup) || !errors.Is(err, driver.ErrInvalidArgument) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want %q", err, c.want)
		}
	}
}

func TestOtherFailuresAreNoDamage(t *testing.T) {
	if _, err := ReadSetup(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) || errors.Is(err, ErrDamagedSetup) {
		t.Errorf("a failing reader gave %v", err)
	}
	if _, err := LoadSetup(filepath.Join(t.TempDir(), "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := ReadSetup(nil); !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("a nil reader gave %v", err)
	}
}

// No change of a few bytes gives the powers of another secret, so what is accepted must be the one setup.
func FuzzReadSetup(f *testing.F) {
	clean := smallText()
	want, err := readSmall(clean)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{clean, strings.ReplaceAll(clean, "\n", "\r\n\n"), clean[:len(clean)/2], "4\n2\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := readSetup(bytes.NewReader(text), smallG1)
		if err != nil && !errors.Is(err, ErrDamagedSetup) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got another setup, or the error %v", err)
		}
	})
}
