package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// multiplyPlainly compares a batch of float32 products with the portable kernel's, and returns the log.
func (c *card) multiplyPlainly(t *testing.T, multiply func(op *matMulOp, q device.Queue) error) string {
	t.Helper()
	err := try(c.Device, func(trial *Trial) error {
		random := func(rows, columns int) Operand { return trial.Random(dtype.Float32, 3, rows, columns) }
		portable := matMulOp{random(50, 60), random(50, 40), random(40, 60), Epilogue{Alpha: 1}}
		op := portable
		op.dst = random(50, 60)
		got := op.dst
		return cmp.Or(portable.byTiles(trial.Queue, smallTiles), multiply(&op, trial.Queue), trial.Compare(got, portable.dst, 0x1p-16))
	})
	if err != nil {
		t.Error(err)
	}
	return c.log.String()
}

func TestCuBLASIsOneMoreVariant(t *testing.T) {
	standin.Need(t)
	t.Setenv("PUREGPU_CACHE", "off")
	source, err := os.ReadFile(filepath.Join("testdata", "cublaslt.cc"))
	if err != nil {
		t.Fatal(err)
	}
	path, err := standin.Build(standin.Sources{"cublaslt.cc": source}, "-O2", "cublaslt.cc")
	if err != nil {
		t.Fatal(err)
	}
	library, err := dl.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	open := func(options device.Options) *card {
		c := (&card{describe: asHardware, options: options}).open(t)
		find := c.sim.Library().Lookup
		events := [...]dl.Proc{find("cuEventCreate"), find("cuEventRecord"), find("cuEventSynchronize"), find("cuEventDestroy_v2")}
		library.Lookup("attach").Call(uintptr(unsafe.Pointer(&events)))
		return c
	}

	c := open(device.Options{CuBLAS: true, CuBLASLibrary: path})
	if log := c.multiplyPlainly(t, (*matMulOp).OnDevice); !strings.Contains(log, "cuBLASLt]") || strings.Contains(log, "dropped") {
		t.Errorf("the library did not compete:\n%s", log)
	}
	c.multiplyPlainly(t, (*matMulOp).byLibrary)
	if libraryTiles[dtype.Float16].usable(c.Queue()) {
		t.Error("a type that the library refuses is usable")
	}
	if log := open(device.Options{CuBLASLibrary: path}).multiplyPlainly(t, (*matMulOp).OnDevice); strings.Contains(log, "cuBLASLt") {
		t.Errorf("the library competed without being switched on:\n%s", log)
	}
	if log := open(device.Options{CuBLAS: true, CuBLASLibrary: path + ".absent"}).multiplyPlainly(t, (*matMulOp).OnDevice); !strings.Contains(log, ".absent") {
		t.Errorf("the log does not name the missing library:\n%s", log)
	}
}
