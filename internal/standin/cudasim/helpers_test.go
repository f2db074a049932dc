package cudasim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for set-up steps that other tests cover.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const argsSize = 32

// kernel returns a program with one buffer, called out, and one argument, called choice.
func kernel(groupSize [3]int, declarations, body string) *driver.Program {
	return cudasim.WithSource(
		driver.Program{Name: "test", GroupSize: groupSize, Writes: []bool{true}, ArgsSize: argsSize},
		declarations+`
struct Args { unsigned first[3], total[3]; long long choice; };
extern "C" __global__ void __launch_bounds__(1024) puregpu_kernel(char* b0, const __grid_constant__ Args args) {
  unsigned* out = (unsigned*)b0;
  const int choice = args.choice;
  const unsigned t = threadIdx.x;
`+body+"\n}\n")
}

// run launches a kernel over a zeroed buffer of words, and returns the buffer.
func run(t testing.TB, sim *cudasim.Sim, p *driver.Program, groups [3]int, words int, choice byte) ([]uint32, error) {
	t.Helper()
	device := must(sim.Driver().Open(0))
	loaded, err := device.Load(p)
	check(t, err)
	stream, event := must(device.NewStream()), must(device.NewEvent(false))
	memory, host := must(device.Alloc(4*words)), must(device.AllocHost(4*words))
	defer func() {
		check(t, errors.Join(loaded.Close(), stream.Close(), event.Close(), memory.Free(), host.Free(), device.Close()))
	}()

	all := driver.Range{Memory: memory, Size: 4 * words}
	args := make([]byte, argsSize)
	args[24] = choice
	check(t, stream.Zero(all))
	check(t, stream.Launch(loaded, &driver.Launch{Groups: groups, Buffers: []driver.Range{all}, Args: args}))
	check(t, stream.Download(host, 0, all))
	check(t, stream.Record(event))
	err = event.Wait()
	return slices.Clone(unsafe.Slice((*uint32)(unsafe.Pointer(&host.Bytes()[0])), words)), err
}

func wantViolation(t *testing.T, sim *cudasim.Sim, text string) {
	t.Helper()
	if got := sim.TakeViolations(); len(got) != 1 || !strings.Contains(got[0], text) {
		t.Errorf("violations are %q, want one with %q", got, text)
	}
}
