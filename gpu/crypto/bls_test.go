package crypto

import (
	"bytes"
	"errors"
	"math/big"
	"slices"
	"strings"
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/testenv"
)

func keyOf(secret int) []byte {
	return new(new(g1Point).ScalarMultiplicationBase(big.NewInt(int64(secret))).Bytes())[:]
}

func hashOf(message []byte) g2Point {
	hash, _ := bls12381.HashToG2(message, []byte(blsSuite))
	return hash
}

// onNarrowSites runs a test on the CPU and through the kernels, with windows of three points.
func onNarrowSites(t *testing.T, test func(t *testing.T, v blsVerifier)) {
	d, err := device.Open(testenv.Disguise(cpu.New()), 0, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	for name, site := range map[string]blsSite{"host": hostSite(t.Context()), "device": deviceSite(d.Queue().For("test"))} {
		site.limit = 3
		t.Run(name, func(t *testing.T) { test(t, blsVerifier{site, blsKeys(), blsSignatures()}) })
	}
}

func TestBLSGroupsSpanWindows(t *testing.T) {
	keys := [][]byte{keyOf(1), keyOf(2), keyOf(3), keyOf(4), keyOf(5), keyOf(6), keyOf(7), nil, keyOf(8), keyOf(9), keyOf(0)}
	onNarrowSites(t, func(t *testing.T, v blsVerifier) {
		sums, err := sumGroups(v.blsSite, v.keys, grouped([][][]byte{keys[:2], nil, keys[:7], keys, keys[4:6]}))
		if err != nil {
			t.Fatal(err)
		}
		for i, secret := range map[int]int{0: 3, 2: 28, 4: 11} {
			if got := v.keys.aggregate(&sums[i]); !bytes.Equal(got.Point, keyOf(secret)) {
				t.Errorf("group %d gave %x, %v", i, got.Point, got.Err)
			}
		}
		for i, detail := range map[int]string{1: "empty", 3: "key 7 is no"} {
			if err := v.keys.aggregate(&sums[i]).Err; err == nil || !strings.Contains(err.Error(), detail) {
				t.Errorf("group %d gave the error %v", i, err)
			}
		}
	})
}

func TestBLSAggregatesSpanWindows(t *testing.T) {
	var keys, messages [][]byte
	var sum g2Point
	for i := range 5 {
		keys, messages = append(keys, keyOf(i+1)), append(messages, []byte{byte(i % 4)})
		hash := hashOf(messages[i])
		sum.Add(&sum, hash.ScalarMultiplication(&hash, big.NewInt(int64(i+1))))
	}
	signatures := slices.Repeat([][]byte{new(sum.Bytes())[:]}, 3)
	onNarrowSites(t, func(t *testing.T, v blsVerifier) {
		verdicts := make([]bool, 3)
		err := v.verifyAggregates(verdicts, [][][]byte{keys, append(keys[:5:5], keys[0], nil), keys},
			[][][]byte{messages, append(messages[:5:5], nil, nil), messages}, signatures)
		if err != nil || !slices.Equal(verdicts, []bool{true, false, true}) {
			t.Errorf("got %v, %v", verdicts, err)
		}
	})
}

// A wrong weighted sum would change no verdict: every claim would just be checked by itself.
func TestBLSSearchClearsAllButABadClaimsNeighbours(t *testing.T) {
	const count = 2*blsFanIn + 1
	var claims blsClaims
	hash := hashOf(nil)
	for i := range int64(count) {
		claims.keys = append(claims.keys, *new(g1Point).ScalarMultiplicationBase(big.NewInt(i + 1)))
		claims.hashes, claims.signatures = append(claims.hashes, hash), append(claims.signatures, *new(g2Point).ScalarMultiplication(&hash, big.NewInt(i+1)))
	}
	onNarrowSites(t, func(t *testing.T, v blsVerifier) {
		if suspects, err := v.findSuspects(claims); err != nil || len(suspects) > 0 {
			t.Errorf("valid claims left the suspects %v, %v", suspects, err)
		}
		spoilt := blsClaims{claims.keys, claims.hashes, slices.Clone(claims.signatures)}
		spoilt.signatures[blsFanIn+1] = hash
		if suspects, err := v.findSuspects(spoilt); err != nil || !slices.Equal(suspects, appendRange(nil, blsFanIn, 2*blsFanIn)) {
			t.Errorf("one bad claim left the suspects %v, %v", suspects, err)
		}
	})
}

func TestBLSCallsComeInParts(t *testing.T) {
	count := mostBLSPoints + 2
	keys, messages, signatures := make([][]byte, count), make([][]byte, count), make([][]byte, count)
	messages[count-1] = []byte("last")
	keys[count-1], signatures[count-1] = keyOf(1), new(new(hashOf(messages[count-1])).Bytes())[:]
	d, err := device.Open(cpu.New(), 0, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = d.Close() }()
	verdicts, err := On(d.Queue()).BatchVerifyBLS(keys, messages, signatures)
	if err != nil || slices.Index(verdicts, true) != count-1 {
		t.Errorf("the first valid item is %d of %d, with the error %v", slices.Index(verdicts, true), count, err)
	}
}

// rationedDriver is a GPU on which one launch fails, once none are left.
type (
	rationedDriver struct {
		driver.Driver
		left *int
	}
	rationedDevice struct {
		driver.Device
		left *int
	}
	rationedStream struct {
		driver.Stream
		left *int
	}
)

func (d rationedDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return rationedDevice{opened, d.left}, err
}

func (d rationedDevice) NewStream() (driver.Stream, error) {
	s, err := d.Device.NewStream()
	return rationedStream{s, d.left}, err
}

func (s rationedStream) Launch(k driver.Kernel, l *driver.Launch) error {
	if *s.left--; *s.left == -1 {
		return driver.ErrKernelFailed
	}
	return s.Stream.Launch(k, l)
}

func TestBLSGivesNoVerdictsAfterAFailedLaunch(t *testing.T) {
	var left int
	d, err := device.Open(rationedDriver{cpu.New(), &left}, 0, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = d.Close() }()
	key, signature := keyOf(1), new(new(hashOf(nil)).Bytes())[:]
	for allowed := 0; ; allowed++ {
		left = allowed
		verdicts, err := On(d.Queue()).BatchVerifyBLS([][]byte{key, key}, [][]byte{nil, {1}}, [][]byte{signature, signature})
		if d.Stats().BytesInUse != 0 {
			t.Errorf("after %d launches, memory is still in use", allowed)
		}
		if left >= 0 {
			if err != nil || allowed == 0 || !slices.Equal(verdicts, []bool{true, false}) {
				t.Errorf("with all %d launches it gave %v, %v", allowed, verdicts, err)
			}
			return
		} else if verdicts != nil || !errors.Is(err, driver.ErrKernelFailed) {
			t.Fatalf("a failure after %d launches gave %v, %v", allowed, verdicts, err)
		}
	}
}
