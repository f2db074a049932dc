package cpu

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func adviseHugePages(block []byte) {
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // a kernel without them refuses, which is fine
}

func identify() (name, vendor string) { return linuxFiles{os.DirFS("/")}.processor() }

func systemMemory() (total, available uint64) {
	total, available = linuxFiles{os.DirFS("/")}.memory()
	// The system call answers also where /proc is not mounted.
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		total = min(total, info.Totalram*uint64(info.Unit))
	}
	return total, available
}

// linuxFiles reads /proc and /sys. A missing file reads as empty.
type linuxFiles struct{ root fs.FS }

func (f linuxFiles) read(elements ...string) string {
	text, _ := fs.ReadFile(f.root, path.Join(elements...))
	return string(text)
}

var armImplementers = map[string]string{
	"0x41": "Arm", "0x42": "Broadcom", "0x43": "Cavium", "0x46": "Fujitsu", "0x48": "HiSilicon",
	"0x4e": "NVIDIA", "0x51": "Qualcomm", "0x61": "Apple", "0x6d": "Microsoft", "0xc0": "Ampere",
}

func (f linuxFiles) processor() (name, vendor string) {
	text := f.read("proc/cpuinfo")
	name = cmp.Or(field(text, "model name", ":"), field(text, "uarch", ":"), field(text, "cpu", ":"))
	vendor = cmp.Or(vendorIn(field(text, "vendor_id", ":")), armImplementers[field(text, "CPU implementer", ":")])
	if part := field(text, "CPU part", ":"); name == "" && part != "" {
		name = strings.TrimSpace(vendor + " processor " + part)
	}
	return name, vendor
}

// cgroupFiles names the memory controller's files in one version of control groups.
type cgroupFiles struct{ mount, limit, usage, reclaimable string }

// cgroupVersions is keyed by the controller that /proc/self/cgroup lists.
var cgroupVersions = map[string]cgroupFiles{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"},
}

// memory returns the tightest figures among the machine's and those of every enclosing control group.
func (f linuxFiles) memory() (total, available uint64) {
	text := f.read("proc/meminfo")
	total, available = amount(field(text, "MemTotal", ":"), unknown), amount(field(text, "MemAvailable", ":"), unknown)
	for line := range strings.Lines(f.read("proc/self/cgroup")) {
		_, membership, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(membership, ":")
		for controller := range strings.SplitSeq(controllers, ",") {
			if files, ok := cgroupVersions[controller]; ok {
				limit, room := f.cgroupMemory(files, path.Join("/", group))
				total, available = min(total, limit), min(available, room)
			}
		}
	}
	return total, available
}

func (f linuxFiles) cgroupMemory(files cgroupFiles, group string) (total, available uint64) {
	total, available = unknown, unknown
	if group != "/" {
		total, available = f.cgroupMemory(files, path.Dir(group))
	}
	limit := amount(f.read(files.mount, group, files.limit), unknown)
	if limit == unknown {
		return total, available
	}
	used := amount(f.read(files.mount, group, files.usage), 0)
	used -= min(used, amount(field(f.read(files.mount, group, "memory.stat"), files.reclaimable, " "), 0))
	return min(total, limit), min(available, limit-min(limit, used))
}

// field returns the value on the first line of text that has the given key.
func field(text, key, separator string) string {
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, separator); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// amount parses a number of bytes or of "kB".
func amount(text string, otherwise uint64) uint64 {
	digits, inKiB := strings.CutSuffix(strings.TrimSpace(text), " kB")
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil {
		return otherwise
	}
	if inKiB {
		n <<= 10
	}
	return n
}
