package rocm

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
)

// target is what code is compiled for.
type target struct {
	id       string // a processor and its modes, such as "gfx90a:sramecc+:xnack-"
	waveSize int
}

func (t target) processor() string {
	processor, _, _ := strings.Cut(t.id, ":")
	return processor
}

// hasMatrixUnits reports CDNA's matrix cores, or the WMMA instructions from RDNA 3 on.
func (t target) hasMatrixUnits() bool {
	name := t.processor()
	for _, family := range []string{"gfx908", "gfx90a", "gfx94", "gfx95", "gfx11", "gfx12"} {
		if strings.HasPrefix(name, family) {
			return true
		}
	}
	return false
}

func (s *started) describe(index int) (driver.Info, target, error) {
	q := cudalike.NewQuery(s.api, index)
	integrated, threads := q.Attribute(deviceIntegrated) != 0, q.Attribute(deviceMaxThreads)
	// The hardware counts an axis in threads, with 32 bits, whatever the attributes say.
	groups := func(attribute uintptr) int {
		return min(q.Attribute(attribute), int(math.MaxUint32/uint32(max(threads, 2))))
	}
	info := driver.Info{
		Backend:          driver.ROCm,
		Index:            index,
		Name:             q.Name,
		Vendor:           "AMD",
		DriverVersion:    "HIP " + s.version.String(),
		IsDiscrete:       !integrated,
		IsUnifiedMemory:  integrated,
		TotalMemory:      q.Memory,
		MaxWorkgroupSize: threads,
		SIMDWidth:        q.Attribute(deviceWaveSize),
		ComputeUnits:     q.Attribute(deviceMultiprocessors),
		Capabilities: driver.Capabilities{
			Float64:         true,
			Subgroups:       true,
			RawAddresses:    true,
			MaxBufferSize:   q.Memory,
			MaxSharedMemory: q.Attribute(deviceMaxShared),
			MaxGroups:       [3]int{groups(deviceMaxGridX), groups(deviceMaxGridY), groups(deviceMaxGridZ)},
		},
	}
	if q.Err != nil {
		return driver.Info{}, target{}, q.Err
	}
	id, err := s.targetID(index)
	if err != nil {
		return driver.Info{}, target{}, err
	}
	t := target{id, info.SIMDWidth}
	if !strings.HasPrefix(id, "gfx") || t.waveSize != 32 && t.waveSize != 64 {
		return driver.Info{}, target{}, fmt.Errorf("%w: device %d has the unknown architecture %q, with waves of %d",
			driver.ErrBackendNotAvail, index, id, t.waveSize)
	}
	// Many devices have a generic name, or none.
	info.Name = strings.TrimSpace(info.Name + " " + t.processor())
	info.Capabilities.MatrixUnits = t.hasMatrixUnits()
	return info, t, nil
}

// targetID reads the one property that has no attribute.
func (s *started) targetID(index int) (string, error) {
	get, offset := hipGetDevicePropertiesR0600, targetOffset6
	if s.version.major() == 5 {
		get, offset = hipGetDeviceProperties, targetOffset5
	}
	if s.api.Procs[get] == 0 {
		return "", fmt.Errorf("%w: %s has no function %s", driver.ErrBackendNotAvail, s.api.Name, s.api.Symbols[get])
	}
	var properties [4096]byte // more than any release fills
	err := s.api.Call(get, uintptr(unsafe.Pointer(&properties)), uintptr(index))
	return cudalike.CString(properties[offset:]), err
}
