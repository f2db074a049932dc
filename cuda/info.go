package cuda

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

func (s *started) deviceCount() (int, error) {
	var count int32
	if err := s.api.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return 0, unavailable(err)
	}
	if count == 0 {
		return 0, fmt.Errorf("%w: %s", driver.ErrBackendNotAvail, startAdvice[errNoDevice])
	}
	return int(count), nil
}

// deviceInfo needs no context, so listing devices takes none of their memory.
func (s *started) deviceInfo(index int) (driver.Info, error) {
	var (
		handle int32
		name   [256]byte
		memory uint64
	)
	err := s.api.call(cuDeviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(index))
	if err == nil {
		err = s.api.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(handle))
	}
	if err == nil {
		err = s.api.call(cuDeviceTotalMem, uintptr(unsafe.Pointer(&memory)), uintptr(handle))
	}
	attribute := func(which uintptr) int {
		var value int32
		if err == nil {
			err = s.api.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(handle))
		}
		return int(value)
	}

	integrated := attribute(deviceIntegrated) != 0
	capability := attribute(deviceCapabilityMajor)*10 + attribute(deviceCapabilityMinor)
	info := driver.Info{
		Backend:          driver.CUDA,
		Index:            index,
		Name:             cString(name[:]),
		Vendor:           "NVIDIA",
		DriverVersion:    "CUDA " + s.version.String(),
		IsDiscrete:       !integrated,
		IsUnifiedMemory:  integrated,
		TotalMemory:      memory,
		MaxWorkgroupSize: attribute(deviceMaxThreads),
		SIMDWidth:        attribute(deviceWarpSize),
		ComputeUnits:     attribute(deviceMultiprocessors),
		Capabilities: driver.Capabilities{
			Float64:           true,
			Subgroups:         true,
			MatrixUnits:       capability >= 70,
			RawAddresses:      true,
			ComputeCapability: capability,
			MaxBufferSize:     memory,
			MaxSharedMemory:   max(attribute(deviceMaxShared), attribute(deviceMaxSharedOptIn)),
			MaxGroups:         [3]int{attribute(deviceMaxGridX), attribute(deviceMaxGridY), attribute(deviceMaxGridZ)},
		},
	}
	if err != nil {
		return driver.Info{}, unavailable(err)
	}
	return info, nil
}

func capabilityString(capability int) string {
	return fmt.Sprintf("%d.%d", capability/10, capability%10)
}
