//go:build darwin || freebsd

package cpu

import (
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// sysctls names what the kernel is asked.
var sysctls = map[string]struct {
	model, memory string
	sparePages    []string
}{
	"darwin": {"machdep.cpu.brand_string", "hw.memsize",
		[]string{"vm.page_free_count", "vm.page_pageable_external_count"}},
	"freebsd": {"hw.model", "hw.physmem",
		[]string{"vm.stats.vm.v_free_count", "vm.stats.vm.v_inactive_count"}},
}[runtime.GOOS]

func adviseHugePages([]byte) {}

func identify() (name, vendor string) {
	name, _ = unix.Sysctl(sysctls.model) // the caller has a default
	return strings.TrimSpace(name), vendorIn(name)
}

func systemMemory() (total, available uint64) {
	total, err := unix.SysctlUint64(sysctls.memory)
	if err != nil {
		return unknown, unknown
	}
	for _, name := range sysctls.sparePages {
		pages, err := unix.SysctlUint32(name)
		if err != nil {
			return total, unknown
		}
		available += uint64(pages) * uint64(os.Getpagesize())
	}
	return total, available
}
