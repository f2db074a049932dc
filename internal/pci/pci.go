// Package pci names the makers of GPUs.
package pci

import "fmt"

var vendorNames = map[uint32]string{
	0x1002: "AMD", 0x1010: "Imagination", 0x106b: "Apple", 0x10de: "NVIDIA", 0x13b5: "Arm",
	0x1414: "Microsoft", 0x14e4: "Broadcom", 0x1ae0: "Google", 0x5143: "Qualcomm", 0x8086: "Intel",
	0x10005: "Mesa",
}

// VendorName takes a PCI vendor ID, or one that Khronos gave in its place.
func VendorName(id uint32) string {
	if name, ok := vendorNames[id]; ok {
		return name
	}
	return fmt.Sprintf("vendor %#04x", id)
}
