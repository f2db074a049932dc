package cpu

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func identify() (name, vendor string) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return "", ""
	}
	defer func() { _ = key.Close() }()
	// The caller has defaults for values that are missing.
	name, _, _ = key.GetStringValue("ProcessorNameString")
	vendor, _, _ = key.GetStringValue("VendorIdentifier")
	return strings.TrimSpace(name), vendorIn(vendor + " " + name)
}

var globalMemoryStatusEx = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _        uint32
	total, available uint64
	_                [5]uint64 // the page file and the address space
}

func systemMemory() (total, available uint64) {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	if ok, _, _ := globalMemoryStatusEx.Call(uintptr(unsafe.Pointer(&status))); uint32(ok) == 0 {
		return unknown, unknown
	}
	return status.total, status.available
}
