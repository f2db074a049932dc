package doctest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

var update = flag.Bool("update", false, "write the table in docs/support.md")

// operation is a call, or a few that belong together, for each of the types that it might take.
type operation struct {
	name  string
	types []string
	call  func(s *gpu.Session, typ string) error
}

// gpus says which build each backend loads, and which kinds of device it has.
var gpus = []struct {
	name                        string
	format                      driver.Format
	withFloat64, withoutFloat64 bool
}{
	{"CUDA", driver.PTX, true, false}, {"ROCm", driver.CUDASource, true, false}, {"Metal", driver.MSL, false, true},
	{"Vulkan", driver.SPIRV, true, true}, {"OpenCL", driver.OpenCLC, true, true}, {"WebGPU", driver.WGSL, true, true},
}

type survey struct {
	cpu           *gpu.Session
	with, without *prober
	built         map[string]bool
}

func (v *survey) hasBuilds(kernels map[*driver.Program]bool, format driver.Format) bool {
	for k := range kernels {
		key := k.Name + string(format)
		if _, known := v.built[key]; !known {
			_, err := k.Build(format)
			v.built[key] = err == nil
		}
		if !v.built[key] {
			return false
		}
	}
	return true
}

// cells returns the types that the CPU takes, and then what each GPU backend makes of them.
func (v *survey) cells(t *testing.T, op operation) string {
	var taken []string
	var refusal error
	never, sometimes := make([][]string, len(gpus)), make([][]string, len(gpus))
	for _, typ := range op.types {
		call := func(s *gpu.Session) error { return op.call(s, typ) }
		if err := attempt(v.cpu, call); err != nil {
			refusal = err
			continue
		}
		taken = append(taken, typ)
		wide, worksWide := v.with.kernelsOf(call)
		narrow, worksNarrow := v.without.kernelsOf(call)
		for i, g := range gpus {
			with, without := worksWide && v.hasBuilds(wide, g.format), worksNarrow && v.hasBuilds(narrow, g.format)
			if onAny := g.withFloat64 && with || g.withoutFloat64 && without; !onAny {
				never[i] = append(never[i], typ)
			} else if g.withFloat64 && !with || g.withoutFloat64 && !without {
				sometimes[i] = append(sometimes[i], typ)
			}
		}
	}
	if len(taken) == 0 {
		t.Errorf("%s took no type: %v", op.name, refusal)
	}
	cells := []string{typeNames(taken), "all"}
	for i := range gpus {
		cells = append(cells, "all"+listed(" but ", never[i], "")+listed("; ", sometimes[i], "†"))
	}
	return strings.Join(cells, " | ")
}

func listed(before string, names []string, after string) string {
	if len(names) == 0 {
		return ""
	}
	return before + strings.Join(names, ", ") + after
}

// table has a row for all operations that fare alike.
func (v *survey) table(t *testing.T, title string, operations []operation) string {
	var rows []string
	names := map[string][]string{}
	for _, op := range operations {
		cells := v.cells(t, op)
		if names[cells] = append(names[cells], op.name); !slices.Contains(rows, cells) {
			rows = append(rows, cells)
		}
	}
	text := "\n## " + title + "\n\n| Operations | Types | CPU |"
	for _, g := range gpus {
		text += " " + g.name + " |"
	}
	text += "\n" + strings.Repeat("|---", 3+len(gpus)) + "|\n"
	for _, cells := range rows {
		text += fmt.Sprintf("| %s | %s |\n", strings.Join(names[cells], ", "), cells)
	}
	return text
}

func TestSupportTableIsCurrent(t *testing.T) {
	if !testenv.Full() && !*update {
		t.Skip("it runs with PUREGPU_BACKENDS set")
	}
	const marker = "<!-- The rest is generated. -->\n"
	path := filepath.Join(testenv.Root(t), "docs", "support.md")
	page := string(must(os.ReadFile(path)))
	introduction, _, _ := strings.Cut(page, marker)

	v := &survey{open(t, cpu.New()), newProber(t, true), newProber(t, false), map[string]bool{}}
	want := introduction + marker +
		v.table(t, "Tensors", methodsOf((*gpu.Session).Tensor)) + v.table(t, "ML", methodsOf((*gpu.Session).ML)) +
		v.table(t, "Cryptography", cryptoOperations) + v.table(t, "Zero knowledge", zkOperations) +
		v.table(t, "Post-quantum", latticeOperations) + v.table(t, "Homomorphic encryption", fheOperations) +
		v.table(t, "Exchanges", dexOperations)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Errorf("%s is stale; run go test ./internal/doctest -run Support -update", path)
	}
}
