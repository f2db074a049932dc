package testenv

import "github.com/puregpu/puregpu/driver"

// Disguise makes the CPU's driver pass for a GPU's: its streams hide that they run Go code,
// so operations launch their kernels, which run as plain Go.
func Disguise(cpu driver.Driver) driver.Driver { return disguisedDriver{cpu} }

type (
	disguisedDriver struct{ driver.Driver }
	disguisedDevice struct{ driver.Device }
	disguisedStream struct{ driver.Stream }
)

func (d disguisedDriver) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return disguisedDevice{opened}, err
}

func (d disguisedDevice) NewStream() (driver.Stream, error) {
	s, err := d.Device.NewStream()
	return disguisedStream{s}, err
}
