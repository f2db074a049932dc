package gpu

import (
	"errors"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
)

type renamedDriver struct {
	driver.Driver
	backend Backend
}

func (d renamedDriver) Backend() Backend { return d.backend }

func TestRegister(t *testing.T) {
	builtIn := drivers()
	t.Cleanup(func() { registry.drivers = builtIn })
	mine := driver.NewBackend(" Mine")
	if parsed, err := ParseBackend("MINE"); err != nil || parsed != mine || driver.NewBackend("mine") != mine || driver.NewBackend("CUDA") != CUDA {
		t.Errorf("the new backend %d parses as %d, %v", mine, parsed, err)
	}
	if _, err := NewSession(WithBackend(mine)); !errors.Is(err, ErrBackendNotAvail) {
		t.Errorf("a backend without a driver gave %v", err)
	}
	if err := Register(renamedDriver{cpu.New(), mine}); err != nil {
		t.Fatal(err)
	}
	if all := drivers(); all[len(all)-2].Backend() != mine || all[len(all)-1].Backend() != CPU {
		t.Error("Auto would not try it just before the CPU")
	}
	for _, d := range []driver.Driver{nil, cpu.New(), renamedDriver{backend: mine}, renamedDriver{backend: Auto}, renamedDriver{backend: 99}} {
		if err := Register(d); !errors.Is(err, ErrInvalidArgument) {
			t.Errorf("registering %v gave %v", d, err)
		}
	}
}
