package kernelc_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/kernelc/randprog"
	"github.com/puregpu/puregpu/internal/kernelc/source"
	"github.com/puregpu/puregpu/internal/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random program")
	seedCount = flag.Int("programs", 0, "how many random programs to run, in place of the tier's number")
	keepIn    = flag.String("keep", "", "a folder that receives the random programs' source")
)

const (
	programsPerKernel = 2
	inputsPerProgram  = 64
	recordRoom        = 256 // bytes; more than a randprog.Record takes
)

// randomKernel runs each of its programs on one input, with a record in a buffer or in shared memory.
const randomKernel = `
//simt:kernel group=1
func Kernel%d(t *simt.Thread, digests []uint64, inputs [][4]uint64, records []Record) {
	i := t.GlobalX()
	for n := range %d {
		memory := %s
		*memory = table
		memory.B, memory.G, memory.K[1] = uint32(inputs[i][0]), int64(inputs[i][1]), [2]uint64{inputs[i][2], inputs[i][3]}
		switch digest := &digests[n*len(inputs)+i]; n {
		%s}
	}
}
`

// randomMain reads the inputs and writes every kernel's digests.
const randomMain = `package main

import (
	"encoding/json"
	"os"

	"github.com/puregpu/puregpu/kernels/simt"
)

func main() {
	var inputs [][4]uint64
	must(json.NewDecoder(os.Stdin).Decode(&inputs))
	var all [][]uint64
	for _, kernel := range [...]func(*simt.Thread, []uint64, [][4]uint64, []Record){%s} {
		digests, records := make([]uint64, %d*len(inputs)), make([]Record, len(inputs))
		grid := simt.Grid{Groups: [3]int{len(inputs)}, GroupSize: [3]int{1}}
		must(grid.Run(func(t *simt.Thread) { kernel(t, digests, inputs, records) }))
		all = append(all, digests)
	}
	must(json.NewEncoder(os.Stdout).Encode(all))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
`

func randomSource(t *testing.T, batches [][]uint64) (programs, main []byte) {
	text := "package main\n\nimport \"" + source.SimtPath + "\"\n" + randprog.Prelude
	var kernels []string
	for _, seeds := range batches {
		var cases string
		for n, seed := range seeds {
			text += "\n" + randprog.Program(seed)
			cases += fmt.Sprintf("case %d:\n*digest = Program%d(memory, *memory, inputs[i])\n", n, seed)
		}
		memory := []string{"&records[i]", "simt.Shared[Record](t)"}[batchNumber(seeds)%2]
		text += fmt.Sprintf(randomKernel, seeds[0], len(seeds), memory, cases)
		kernels = append(kernels, fmt.Sprint("Kernel", seeds[0]))
	}
	programs, err := format.Source([]byte(text))
	check(t, err)
	return programs, fmt.Appendf(nil, randomMain, strings.Join(kernels, ", "), programsPerKernel)
}

func batchNumber(seeds []uint64) uint64 { return seeds[0] / programsPerKernel }

// digestsFromGo builds the files as one program, without touching the module, and runs it.
func digestsFromGo(t *testing.T, folder string, files map[string][]byte, inputs [][4]uint64) (digests [][]uint64) {
	dir, replacements := t.TempDir(), map[string]string{}
	if *keepIn != "" {
		dir = *keepIn
	}
	for path, text := range files {
		replacements[path] = filepath.Join(dir, filepath.Base(path))
		check(t, os.WriteFile(replacements[path], text, 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replacements})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	encoded, err := json.Marshal(inputs)
	check(t, err)

	command := exec.CommandContext(t.Context(), "go", "run", "-overlay", filepath.Join(dir, "overlay.json"), folder)
	command.Stdin, command.Stderr = strings.NewReader(string(encoded)), t.Output()
	output, err := command.Output()
	check(t, err)
	check(t, json.Unmarshal(output, &digests))
	return digests
}

func programInputs() [][4]uint64 {
	pool := integerInputs()
	inputs := make([][4]uint64, inputsPerProgram)
	for i := range inputs {
		x, y := pool[i*101%len(pool)], pool[(i*389+len(pool)-1)%len(pool)]
		inputs[i] = [4]uint64{x.A, y.B, y.A, x.B}
	}
	return inputs
}

func randomBatches(targets []target) [][]uint64 {
	count := 4
	if *seedCount > 0 {
		count = *seedCount
	} else if slices.ContainsFunc(targets, func(each target) bool { return testenv.Named(each.name) }) {
		count = 96
	}
	seeds := make([]uint64, count)
	for i := range seeds {
		seeds[i] = *firstSeed + uint64(i)
	}
	return slices.Collect(slices.Chunk(seeds, programsPerKernel))
}

// runs reports whether a target gets the batch with the given number.
func (of target) runs(batch int) bool {
	switch named := testenv.Named(of.name); {
	case *seedCount > 0 || named && !of.slow:
		return true
	case named:
		return batch < 6
	}
	return batch < 2
}

// virtualPackage returns a folder inside the module that exists only in overlays.
func virtualPackage(t *testing.T, name string) string {
	testenv.NeedTool(t, "go")
	return filepath.Join(testenv.Root(t), "internal", "kernelc", "virtual", name)
}

func TestRandomProgramsMatchGo(t *testing.T) { runRandomPrograms(t, targets, strings.NewReplacer()) }

// Every program mentions float64, so a device that lacks it would otherwise skip them all.
func TestRandomProgramsWithoutFloat64MatchGo(t *testing.T) {
	lacking := slices.DeleteFunc(slices.Clone(targets), func(each target) bool { return !each.lacksFloat64 })
	runRandomPrograms(t, lacking, strings.NewReplacer("float32 | float64", "float32", "float64", "float32"))
}

func runRandomPrograms(t *testing.T, targets []target, rewrite *strings.Replacer) {
	t.Parallel()
	folder, batches, inputs := virtualPackage(t, "random"), randomBatches(targets), programInputs()
	programs, main := randomSource(t, batches)
	programs = []byte(rewrite.Replace(string(programs)))
	files := map[string][]byte{filepath.Join(folder, "programs.go"): programs, filepath.Join(folder, "main.go"): main}
	want := digestsFromGo(t, folder, files, inputs)

	files[filepath.Join(folder, "main.go")] = []byte("package main\n") // its imports are slow to check
	loaded, err := source.Load(".", files, folder)
	check(t, err)
	kernels, err := loaded.Kernels(loaded.Roots[0])
	check(t, err)
	if len(kernels) != len(batches) {
		t.Fatalf("found %d kernels, want %d", len(kernels), len(batches))
	}
	for i, seeds := range batches {
		// The programs never panic, so a checked build must agree too, and report nothing.
		translation, err := kernelc.Translate(loaded, kernels[i], kernelc.Options{Checked: batchNumber(seeds)%3 == 2})
		check(t, err)
		for _, target := range targets {
			if !target.runs(i) {
				continue
			}
			t.Run(fmt.Sprintf("%s/%d-%d", target.name, seeds[0], seeds[len(seeds)-1]), func(t *testing.T) {
				t.Parallel()
				q := open(t, target.start(t))
				got := runRandomKernel(t, q, target.build(t, translation), inputs)
				for n, seed := range seeds {
					from, to := n*len(inputs), (n+1)*len(inputs)
					expectSame(t, fmt.Sprintf("digests of program %d", seed), got[from:to], want[i][from:to])
				}
			})
		}
	}
}

func runRandomKernel(t *testing.T, q device.Queue, program *driver.Program, inputs [][4]uint64) []uint64 {
	kernel := &device.Kernel{Describe: func() *driver.Program { return program }}
	needKernel(t, q, kernel)
	digests, records := zeroed[uint64](t, q, programsPerKernel*len(inputs)), zeroed[[recordRoom]byte](t, q, len(inputs))
	args := []struct {
		header  driver.GridHeader
		lengths [3]int
	}{{lengths: [3]int{digests.Len(), len(inputs), len(inputs)}}}
	check(t, q.Launch(kernel, device.Groups(len(inputs)), device.Bytes(args), digests.Span(), upload(t, q, inputs).Span(), records.Span()))
	return download(t, q, digests)
}
