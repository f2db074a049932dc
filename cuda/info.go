package cuda

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
)

func (s *started) deviceCount() (int, error) {
	var count int32
	if err := s.api.Call(cudalike.DeviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return 0, unavailable(err)
	}
	if count == 0 {
		return 0, fmt.Errorf("%w: %s", driver.ErrBackendNotAvail, startAdvice[errNoDevice])
	}
	return int(count), nil
}

func (s *started) deviceInfo(index int) (driver.Info, error) {
	q := cudalike.NewQuery(s.api, index)
	integrated := q.Attribute(deviceIntegrated) != 0
	capability := q.Attribute(deviceCapabilityMajor)*10 + q.Attribute(deviceCapabilityMinor)
	info := driver.Info{
		Backend:          driver.CUDA,
		Index:            index,
		Name:             q.Name,
		Vendor:           "NVIDIA",
		DriverVersion:    "CUDA " + s.version.String(),
		IsDiscrete:       !integrated,
		IsUnifiedMemory:  integrated,
		TotalMemory:      q.Memory,
		MaxWorkgroupSize: q.Attribute(deviceMaxThreads),
		SIMDWidth:        q.Attribute(deviceWarpSize),
		ComputeUnits:     q.Attribute(deviceMultiprocessors),
		Capabilities: driver.Capabilities{
			Float64:           true,
			Subgroups:         true,
			MatrixUnits:       capability >= 70,
			RawAddresses:      true,
			ComputeCapability: capability,
			MaxBufferSize:     q.Memory,
			MaxSharedMemory:   max(q.Attribute(deviceMaxShared), q.Attribute(deviceMaxSharedOptIn)),
			MaxGroups:         [3]int{q.Attribute(deviceMaxGridX), q.Attribute(deviceMaxGridY), q.Attribute(deviceMaxGridZ)},
		},
	}
	if q.Err != nil {
		return driver.Info{}, unavailable(q.Err)
	}
	return info, nil
}

func capabilityString(capability int) string {
	return fmt.Sprintf("%d.%d", capability/10, capability%10)
}
