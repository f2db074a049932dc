package driver

import "fmt"

// Info describes a device.
type Info struct {
	Backend       Backend `json:"backend"`
	Index         int     `json:"index"` // counted within the backend
	Name          string  `json:"name"`
	Vendor        string  `json:"vendor"`
	DriverVersion string  `json:"driverVersion,omitempty"`

	IsDiscrete      bool `json:"isDiscrete"`
	IsUnifiedMemory bool `json:"isUnifiedMemory"`
	// IsSoftware marks a GPU API that is emulated on the CPU, such as lavapipe.
	IsSoftware bool `json:"isSoftware"`

	TotalMemory uint64 `json:"totalMemory"` // bytes
	// MaxWorkgroupSize is the most threads in one group.
	MaxWorkgroupSize int `json:"maxWorkgroupSize"`
	// SIMDWidth is the threads in a subgroup, or the float32 lanes of a CPU's vector.
	SIMDWidth int `json:"simdWidth"`
	// ComputeUnits is the number of multiprocessors or cores, or 0 when unknown.
	ComputeUnits int `json:"computeUnits"`

	Capabilities Capabilities `json:"capabilities"`
}

// Capabilities are a device's optional features and its limits.
type Capabilities struct {
	Float64 bool `json:"float64"`
	// Subgroups reports that kernels can shuffle values within a subgroup.
	Subgroups bool `json:"subgroups"`
	// MatrixUnits reports tensor cores, cooperative matrices or the like.
	MatrixUnits bool `json:"matrixUnits"`
	// RawAddresses reports that the device's memory implements [Addressable].
	RawAddresses bool `json:"rawAddresses"`
	// SplitsWideStores reports that a 64-bit store is two, so that racing ones can mix their halves.
	SplitsWideStores bool `json:"splitsWideStores,omitempty"`
	// ComputeCapability is CUDA's major*10 + minor, and 0 elsewhere.
	ComputeCapability int `json:"computeCapability,omitempty"`
	// InstructionSet is the SIMD extension that a CPU device uses.
	InstructionSet string `json:"instructionSet,omitempty"`

	MaxBufferSize   uint64 `json:"maxBufferSize"`   // bytes in one allocation
	MaxSharedMemory int    `json:"maxSharedMemory"` // bytes for one group
	MaxGroups       [3]int `json:"maxGroups"`       // per axis, in one launch
}

// String returns a short description, such as "cuda:0 (NVIDIA H100)".
func (i Info) String() string { return fmt.Sprintf("%s:%d (%s)", i.Backend, i.Index, i.Name) }
