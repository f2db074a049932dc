package gpu

import (
	"errors"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
)

// Devices lists the devices of every backend, in the order that Auto considers them, without opening any.
func Devices() []Device {
	var all []Device
	for _, d := range drivers() {
		if infos, err := d.Devices(); err == nil {
			all = append(all, infos...)
		}
	}
	return all
}

// Backends lists the backends on which a session starts here, software devices included.
func Backends() []Backend {
	var working []Backend
	for _, diagnosis := range Diagnose() {
		if diagnosis.Works() {
			working = append(working, diagnosis.Backend)
		}
	}
	return working
}

// Diagnosis is the state of one backend on this machine.
type Diagnosis struct {
	Backend Backend
	// Requirements says what the backend looks for, and what provides it.
	Requirements driver.Requirements
	// Err says why the backend lists no device.
	Err     error
	Devices []DeviceDiagnosis
}

// DeviceDiagnosis is the result of opening a device and running the self-test on it.
type DeviceDiagnosis struct {
	Device Device
	Err    error
}

// Works reports whether any of the backend's devices passed.
func (d Diagnosis) Works() bool {
	return slices.ContainsFunc(d.Devices, func(d DeviceDiagnosis) bool { return d.Err == nil })
}

// Diagnose tries every device of every backend.
func Diagnose() []Diagnosis {
	var all []Diagnosis
	for _, d := range drivers() {
		diagnosis := Diagnosis{Backend: d.Backend(), Requirements: d.Requirements()}
		var infos []Device
		infos, diagnosis.Err = d.Devices()
		for _, info := range infos {
			opened, err := device.Open(d, info.Index, device.Options{})
			if err == nil {
				err = errors.Join(selfTest(opened), opened.Close())
			}
			diagnosis.Devices = append(diagnosis.Devices, DeviceDiagnosis{info, err})
		}
		all = append(all, diagnosis)
	}
	return all
}
