package plan

import (
	"bytes"
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// card is a device, by default a CUDA stand-in, that lists the matrix kernels that it loads, and may alter them and its description.
type card struct {
	capability int
	options    device.Options
	describe   func(info *driver.Info)
	// sabotage is some text in the tensor-core kernels, and what replaces it.
	sabotage [2]string

	*device.Device
	sim    *cudasim.Sim
	log    bytes.Buffer
	loaded []string
}

type cardDriver struct {
	driver.Driver
	card *card
}

type cardDevice struct {
	driver.Device
	card *card
}

func (d cardDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return cardDevice{opened, d.card}, err
}

func (d cardDevice) Info() driver.Info {
	info := d.Device.Info()
	if info.ComputeUnits = 2; d.card.describe != nil { // so that small products take large tiles
		d.card.describe(&info)
	}
	return info
}

func (d cardDevice) Load(p *driver.Program) (driver.Kernel, error) {
	if name, ok := strings.CutPrefix(p.Name, "matmul."); ok {
		d.card.loaded = append(d.card.loaded, name)
	}
	if old := d.card.sabotage[0]; old != "" && strings.Contains(p.Name, "TensorCore") {
		source, err := p.Build(driver.CUDASource)
		if err != nil {
			return nil, err
		}
		p = cudasim.WithSource(*p, strings.ReplaceAll(string(source), old, d.card.sabotage[1]))
	}
	return d.Device.Load(p)
}

func (c *card) open(t *testing.T) *card {
	c.sim = cudasim.New(t, cudasim.Options{ComputeCapability: c.capability})
	return c.openOn(t, c.sim.Driver())
}

func (c *card) openOn(t *testing.T, d driver.Driver) *card {
	c.options.Logger = slog.New(slog.NewTextHandler(&c.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	if c.Device, err = device.Open(cardDriver{d, c}, 0, c.options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if inUse := c.Stats().BytesInUse; inUse > 0 {
			t.Errorf("%d bytes leaked", inUse)
		}
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

// multiply compares a product of the given sizes, added to its destination in place, with the portable kernel's.
func (c *card) multiply(t *testing.T, elements dtype.Type, batch, m, k, n int) {
	t.Helper()
	err := try(c.Device, func(trial *Trial) error {
		a, b := trial.Random(elements, batch, m, k), trial.Random(elements, batch, k, n)
		got, want := trial.Random(elements, batch, m, n), trial.Random(elements, batch, m, n)
		e := Epilogue{Alpha: 1, Activation: arith.ReLU, Residual: got}
		portable := matMulOp{want, a, b, e}
		return cmp.Or(portable.byTiles(trial.Queue, smallTiles), FusedMatMul(trial.Queue, got, a, b, &e), trial.Compare(got, want, 0x1p-7))
	})
	if err != nil {
		t.Error(err)
	}
}

// expectLaunch is multiply that must launch one variant, once.
func (c *card) expectLaunch(t *testing.T, variant *tiling, elements dtype.Type, size [4]int) {
	t.Helper()
	variant.usable(c.Queue()) // its check launches it too
	trace, err := c.Queue().StartTrace()
	if err != nil {
		t.Fatal(err)
	}
	c.multiply(t, elements, size[0], size[1], size[2], size[3])
	if err := trace.Stop(); err != nil {
		t.Fatal(err)
	}
	name := variant.kernel.Describe().Name
	entries, _ := trace.Entries()
	if entries = slices.DeleteFunc(entries, func(e device.TraceEntry) bool { return e.Name != name }); len(entries) != 1 {
		t.Errorf("%s%v launched %s %d times, want once", elements, size, name, len(entries))
	}
}

func (c *card) expect(t *testing.T, dropped int, loaded ...string) {
	t.Helper()
	if want := append([]string{"SmallFloat32"}, loaded...); !slices.Equal(c.loaded, want) {
		t.Errorf("loaded %v, want %v", c.loaded, want)
	}
	if strings.Count(c.log.String(), "dropped") != dropped {
		t.Errorf("want %d dropped kernels in the log:\n%s", dropped, &c.log)
	}
}

func TestEachCardGetsItsKernels(t *testing.T) {
	t.Run("7.0", func(t *testing.T) {
		c := (&card{capability: 70}).open(t)
		c.multiply(t, dtype.Float32, 1, 260, 19, 390)
		c.multiply(t, dtype.BFloat16, 1, 260, 19, 390)
		c.expect(t, 0, "RegistersFloat32", "LargeFloat32")
	})
	t.Run("99 KB of shared memory", func(t *testing.T) {
		c := (&card{capability: 86, describe: func(info *driver.Info) { info.Capabilities.MaxSharedMemory = 99 << 10 }}).open(t)
		c.multiply(t, dtype.BFloat16, 1, 260, 19, 390)
		if bfloat16Tiles[2].usable(c.Queue()) {
			t.Error("the widest tiles cannot fit")
		}
		c.expect(t, 0, "TensorCoreLargeBFloat16")
	})
}

func TestEveryVariantPassesItsCheckOnSplitGrids(t *testing.T) {
	c := (&card{describe: func(info *driver.Info) { info.Capabilities.MaxGroups = [3]int{3, 1, 2} }}).open(t)
	variants := slices.Concat([]*tiling{registerTiles}, float16Tiles[:], bfloat16Tiles[:])
	if !testenv.Named("cuda-standin") {
		variants = variants[:1]
	}
	for _, v := range variants {
		if !v.usable(c.Queue()) {
			t.Errorf("%s was dropped: %s", v.kernel.Describe().Name, &c.log)
		}
	}
	c.multiply(t, dtype.Float32, 3, 9*128+1, 5, 129) // more than one band of tiles
	c.multiply(t, dtype.BFloat16, 5, 130, 13, 70)
}

func TestAWrongVariantIsDropped(t *testing.T) {
	sabotages := map[string][2]string{
		"a wait that is too short": {"waitForCopies<kStages - 2>();\n        __syncthreads();", "waitForCopies<kStages - 1>();\n        __syncthreads();"},
		"a missing barrier":        {"__syncthreads();\n        spare = reading;", "spare = reading;"},
		"swapped fragments":        {"halves[0], halves[1]", "halves[1], halves[0]"},
	}
	for name, sabotage := range sabotages {
		t.Run(name, func(t *testing.T) {
			if !testenv.Named("cuda-standin") && name != "a wait that is too short" {
				t.Skip("only in the full tier")
			}
			c := (&card{sabotage: sabotage}).open(t)
			var users sync.WaitGroup
			for range 3 {
				users.Go(func() { c.multiply(t, dtype.BFloat16, 1, 40, 200, 50) })
			}
			users.Wait()
			c.expect(t, 1, "TensorCoreSmallBFloat16")
			if !strings.Contains(c.log.String(), "by the portable kernel") {
				t.Errorf("the log does not give the difference:\n%s", &c.log)
			}
		})
	}
}

func TestACheckThatRunsOutOfMemoryIsRepeated(t *testing.T) {
	c := new(card).open(t)
	c.SetMemoryLimit(200 << 10)
	if registerTiles.usable(c.Queue()) {
		t.Error("an unchecked variant is usable")
	}
	c.SetMemoryLimit(0)
	if !registerTiles.usable(c.Queue()) {
		t.Errorf("the variant was not checked again: %s", &c.log)
	}
}

func asHardware(info *driver.Info) { info.IsSoftware = false }

// race enters a slow kernel before a fast one, and returns whether the fast one won and how often they ran.
func (c *card) race(q device.Queue) (fastWon bool, runs int) {
	winner := Fastest(q, "a class", func() Contest {
		return Contest{[]*device.Kernel{largeTiles.kernel, smallTiles.kernel}, func(q device.Queue, entrant int) error {
			runs++
			buffer, err := q.NewBuffer([]int{32 << 20, 16}[entrant])
			if err != nil {
				return err
			}
			return buffer.Close()
		}}
	})
	return winner == smallTiles.kernel, runs
}

func TestTuningIsCachedInMemoryAndOnDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PUREGPU_CACHE", dir)
	expect := func(what string, c *card, wantFast, wantTimed bool) {
		t.Helper()
		if fast, runs := c.race(c.Queue()); fast != wantFast || runs > 0 != wantTimed {
			t.Errorf("%s: the fast kernel won: %v, after %d runs\n%s", what, fast, runs, &c.log)
		}
	}
	hardware := func() *card { return (&card{describe: asHardware}).open(t) }
	first := hardware()
	expect("first use", first, true, true)
	expect("another session", hardware(), true, false)
	expect("deterministic", (&card{describe: asHardware, options: device.Options{Deterministic: true}}).open(t), false, false)
	expect("software", new(card).open(t), false, false)

	entries, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil || len(entries) != 1 {
		t.Fatalf("the cache holds %v: %v", entries, err)
	}
	if err := os.WriteFile(entries[0], []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect("second use", first, true, false)
	expect("a damaged cache", hardware(), true, true)
	expect("another driver", (&card{describe: func(info *driver.Info) { info.IsSoftware, info.DriverVersion = false, "new" }}).open(t), true, true)
}

func TestARecordingIsCheckedButNotTimed(t *testing.T) {
	t.Setenv("PUREGPU_CACHE", "off")
	c := (&card{describe: asHardware}).open(t)
	graph, err := c.Queue().RecordGraph(func(q device.Queue) error {
		if !registerTiles.usable(q) {
			t.Errorf("the check failed: %s", &c.log)
		}
		if _, runs := c.race(q); runs > 0 {
			t.Error("kernels were timed during a recording")
		}
		return nil
	})
	if err = cmp.Or(err, graph.Close()); err != nil {
		t.Fatal(err)
	}
	if fastWon, _ := c.race(c.Queue()); fastWon {
		t.Error("the choice changed within a session")
	}
}

func TestTuningLeavesOperandsAlone(t *testing.T) {
	t.Setenv("PUREGPU_CACHE", "off")
	c := (&card{describe: asHardware}).open(t)
	c.multiply(t, dtype.Float32, 1, 100, 40, 100)
	if !strings.Contains(c.log.String(), "timed kernels") {
		t.Errorf("nothing was timed:\n%s", &c.log)
	}
}
