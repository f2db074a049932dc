//go:build !linux && !darwin && !freebsd && !windows

package cpu

func adviseHugePages([]byte) {}

func identify() (name, vendor string) { return "", "" }

func systemMemory() (total, available uint64) { return unknown, unknown }
