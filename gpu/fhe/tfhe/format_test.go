package tfhe

import (
	"bytes"
	stdencoding "encoding"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/testenv"
)

type storable interface {
	stdencoding.BinaryMarshaler
	stdencoding.BinaryUnmarshaler
}

func oneOfEach() map[string]storable {
	return map[string]storable{"secret": new(SecretKey), "evaluation": new(EvaluationKey), "ciphertexts": new(Ciphertexts)}
}

// The samples have an LWE dimension of 4, and must never be made again.
func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/version1." + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVersion1StillComputes(t *testing.T) {
	objects := oneOfEach()
	for name, object := range objects {
		if err := object.UnmarshalBinary(sample(t, name)); err != nil {
			t.Fatal(err)
		}
		if again, err := object.MarshalBinary(); err != nil || !bytes.Equal(again, sample(t, name)) {
			t.Errorf("%s is written differently: %v", name, err)
		}
	}
	c, negation := objects["ciphertexts"].(*Ciphertexts), signOf(sumOf(0, -1, 0, 0, 0))
	newHostKey(objects["evaluation"].(*EvaluationKey)).runTile(&negation, c.words, [][]uint32{c.words})
	if got, err := objects["secret"].(*SecretKey).DecryptBits(c); !slices.Equal(got, []bool{false, true, false, false, true, true, true, false}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestDamageIsNamed(t *testing.T) {
	for name, object := range oneOfEach() {
		data := sample(t, name)
		body := data[:len(data)-crc32.Size]
		changed := func(at int, to byte) []byte { return slices.Replace(slices.Clone(body), at, at+1, to) }
		for what, c := range map[string]struct {
			data []byte
			want error
		}{
			"nothing":            {nil, fhe.ErrDamaged},
			"a short file":       {data[:len(data)-1], fhe.ErrDamaged},
			"a changed bit":      {append(changed(50, body[50]^1), data[len(body):]...), fhe.ErrDamaged},
			"another start":      {sealed(changed(0, 'X')), fhe.ErrDamaged},
			"a word too few":     {sealed(body[:len(body)-4]), fhe.ErrDamaged},
			"a huge dimension":   {sealed(changed(11, 0x7f)), fhe.ErrDamaged},
			"no levels":          {sealed(changed(13, 0)), fhe.ErrDamaged},
			"only a header":      {sealed(body[:8+binary.Size(header{})]), fhe.ErrDamaged},
			"a later version":    {sealed(changed(4, 2)), fhe.ErrNewFormat},
			"some other objects": {sample(t, map[bool]string{true: "ciphertexts", false: "secret"}[name == "secret"]), driver.ErrInvalidArgument},
		} {
			if err := object.UnmarshalBinary(c.data); !errors.Is(err, c.want) {
				t.Errorf("%s for %s: got %v, want %v", what, name, err, c.want)
			}
		}
		if _, err := object.MarshalBinary(); err == nil {
			t.Errorf("a failed read filled the %s", name)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	for name := range oneOfEach() {
		data := sample(f, name)
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for name, object := range oneOfEach() {
			var err error
			if testenv.LimitAllocation(t, 8*len(body), func() { err = object.UnmarshalBinary(sealed(body)) }); err != nil {
				continue
			}
			if again, err := object.MarshalBinary(); !bytes.Equal(again, sealed(body)) {
				t.Errorf("%s does not come back: %v", name, err)
			}
		}
	})
}

func TestBadParametersAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Parameters)
		want   error
	}{
		"a short key":     {func(p *Parameters) { p.LWEDimension-- }, fhe.ErrInsecure},
		"little noise":    {func(p *Parameters) { p.LWEDeviation /= 2 }, fhe.ErrInsecure},
		"no ring noise":   {func(p *Parameters) { p.GLWEDeviation = 0 }, fhe.ErrInsecure},
		"much noise":      {func(p *Parameters) { p.LWEDeviation *= 100 }, fhe.ErrTooNoisy},
		"endless noise":   {func(p *Parameters) { p.LWEDeviation = math.Inf(1) }, fhe.ErrTooNoisy},
		"few digits":      {func(p *Parameters) { p.KeySwitchLevels = 1 }, fhe.ErrTooNoisy},
		"too many digits": {func(p *Parameters) { p.BootstrapLevels = 4 }, driver.ErrInvalidArgument},
		"not a number":    {func(p *Parameters) { p.GLWEDeviation = math.NaN() }, driver.ErrInvalidArgument},
		"the zero value":  {func(p *Parameters) { *p = Parameters{} }, driver.ErrInvalidArgument},
	} {
		p := DefaultParameters()
		c.change(&p)
		if _, _, err := GenerateKeys(p, KeyOptions{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
