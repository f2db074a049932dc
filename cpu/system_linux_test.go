package cpu

import (
	"strings"
	"testing"
	"testing/fstest"
)

func filesOf(contents map[string]string) linuxFiles {
	root := fstest.MapFS{}
	for name, text := range contents {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return linuxFiles{root}
}

func TestLinuxMemory(t *testing.T) {
	const meminfo = "MemTotal:   100 kB\nMemFree:   10 kB\nMemAvailable:   50 kB\n"
	for name, c := range map[string]struct {
		files            map[string]string
		total, available uint64
	}{
		"empty root": {nil, unknown, unknown},
		"no limit": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n",
		}, 102400, 51200},
		"limit on a parent": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/memory.max": "9000\n", "sys/fs/cgroup/a/memory.current": "5000\n",
			"sys/fs/cgroup/a/memory.stat": "anon 1\ninactive_file 2000\n",
		}, 9000, 6000},
		"version 1, in a container and over its limit": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "5:cpu:/x\n4:hugetlb,memory:/pod/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "7100\n",
		}, 7000, 0},
	} {
		if total, available := filesOf(c.files).memory(); total != c.total || available != c.available {
			t.Errorf("%s: got %d of %d, want %d of %d", name, available, total, c.available, c.total)
		}
	}
}

func TestLinuxProcessor(t *testing.T) {
	for cpuinfo, want := range map[string][2]string{
		"vendor_id\t: GenuineIntel\nmodel\t: 1\nmodel name\t: Xeon 1\n": {"Xeon 1", "Intel"},
		"CPU implementer\t: 0x41\nCPU part\t: 0xd40\n":                  {"Arm processor 0xd40", "Arm"},
		"": {},
	} {
		if name, vendor := filesOf(map[string]string{"proc/cpuinfo": cpuinfo}).processor(); [2]string{name, vendor} != want {
			t.Errorf("got %q by %q, want %q", name, vendor, want)
		}
	}
}

// FuzzLinuxFiles checks that a control group can only lower the machine's figures, and never past its limit.
func FuzzLinuxFiles(f *testing.F) {
	f.Add("MemTotal: 100 kB\nMemAvailable: 50 kB\nmodel name: x", "0::/a\n4:memory:/../b\n", "9000\n", "5000\n", "inactive_file 2000\n")
	f.Fuzz(func(t *testing.T, info, groups, limit, usage, stat string) {
		machine := map[string]string{"proc/meminfo": info, "proc/cpuinfo": info}
		mostTotal, mostAvailable := filesOf(machine).memory()
		machine["proc/self/cgroup"] = "0::/\n" + groups
		machine["sys/fs/cgroup/memory.max"], machine["sys/fs/cgroup/memory.current"], machine["sys/fs/cgroup/memory.stat"] = limit, usage, stat
		total, available := filesOf(machine).memory()
		if bound := amount(limit, unknown); total != min(mostTotal, bound) || available > min(mostAvailable, bound) {
			t.Errorf("got %d of %d", available, total)
		}
		if name, _ := filesOf(machine).processor(); strings.Contains(name, "\n") {
			t.Errorf("the processor is called %q", name)
		}
	})
}
