package dl_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/testenv"
)

const byValueSource = `struct digits { long long d[5]; };
long long join(long long a, long long b, struct digits s) {
	long long n = 10 * a + b;
	for (int i = 0; i < 5; i++) n = 10 * n + s.d[i];
	return n;
}
float halve(long long n) { return n / 2.0f; }`

func TestStructArgumentsAndFloatResults(t *testing.T) {
	if !dl.Supported {
		t.Skip("this build loads no libraries")
	}
	path := filepath.Join(t.TempDir(), "byvalue.so")
	command := exec.CommandContext(t.Context(), testenv.NeedTool(t, "g++"), "-shared", "-fPIC", "-o", path, "-x", "c", "-")
	command.Stdin = strings.NewReader(byValueSource)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	library, err := dl.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := dl.CallWithStruct(library.Lookup("join"), [5]int64{3, 4, 5, 6, 7}, 1, 2); got != 1234567 {
		t.Errorf("the arguments arrived as %d", got)
	}
	if got := library.Lookup("halve").CallForFloat32(5); got != 2.5 {
		t.Errorf("got %v, want 2.5", got)
	}
}
