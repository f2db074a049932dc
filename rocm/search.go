package rocm

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// system is where libraries are looked for.
type system struct {
	os      string
	folders []string // of installations that the loader may not know
}

func thisSystem() system {
	s, folder := system{os: runtime.GOOS}, "lib"
	if s.os == "windows" {
		folder = "bin"
	}
	for _, root := range []string{os.Getenv("ROCM_PATH"), os.Getenv("HIP_PATH"), "/opt/rocm"} {
		if path := filepath.Join(root, folder); filepath.IsAbs(root) && !slices.Contains(s.folders, path) {
			s.folders = append(s.folders, path)
		}
	}
	return s
}

// installed returns the files in the folders that match a pattern, the newest release first.
func installed(pattern string, folders []string) (paths []string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range slices.Backward(entries) {
			if matches, _ := filepath.Match(pattern, entry.Name()); matches {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths
}

// runtimeLibraries lists the candidates, newest first.
func (o Options) runtimeLibraries(s system) (names []string) {
	if o.Library != "" {
		return []string{o.Library}
	}
	for _, name := range map[string][]string{
		"linux":   {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"},
		"windows": {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"},
	}[s.os] {
		names = append(append(names, name), installed(name, s.folders)...)
	}
	return names
}

// compilerLibraries lists the candidates for a runtime's hiprtc, the nearest to it first.
func (o Options) compilerLibraries(s system, runtimeName string, v version) []string {
	if o.CompilerLibrary != "" {
		return []string{o.CompilerLibrary}
	}
	name := fmt.Sprint("libhiprtc.so.", v.major())
	var beside []string
	if filepath.IsAbs(runtimeName) {
		beside = []string{filepath.Dir(runtimeName)}
	}
	if s.os != "windows" {
		// Before HIP 7 the runtime holds a compiler too, and at first there was no other.
		return slices.Concat(installed(name, beside), []string{name}, installed(name, s.folders), []string{runtimeName})
	}
	// The runtime comes with the display driver and hiprtc with the SDK, so their releases may differ.
	name = fmt.Sprintf("hiprtc%02d%02d.dll", v.major(), v.minor())
	folders := slices.Concat(beside, s.folders)
	return slices.Concat(installed(name, folders), []string{name},
		installed(fmt.Sprintf("hiprtc%02d??.dll", v.major()), folders), installed("hiprtc0[5-7]??.dll", folders))
}
