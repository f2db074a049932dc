package adapters

import (
	"errors"
	"io"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

type fake struct {
	info     driver.Info
	unusable error
}

func (f *fake) Facts() (*driver.Info, error) { return &f.info, f.unusable }

func TestTheBestDeviceComesFirst(t *testing.T) {
	list := []*fake{
		{driver.Info{Name: "f", IsSoftware: true}, io.EOF},
		{driver.Info{Name: "e", IsSoftware: true}, nil},
		{driver.Info{Name: "d", IsDiscrete: true}, io.EOF},
		{driver.Info{Name: "b"}, nil},
		{driver.Info{Name: "c"}, nil},
		{driver.Info{Name: "a", IsDiscrete: true}, nil},
	}
	Sort(list)
	infos, _ := Infos(list, nil)
	for index, name := range "abcdef" {
		if infos[index].Name != string(name) || infos[index].Index != index {
			t.Errorf("at %d is %+v", index, infos[index])
		}
	}
	for index, opens := range map[int]bool{-1: false, 0: true, 3: false, 4: true, 6: false} {
		if picked, err := Pick(list, index); opens && picked != list[index] || !opens && !errors.Is(err, driver.ErrBackendNotAvail) {
			t.Errorf("at %d: %v", index, err)
		}
	}
}
