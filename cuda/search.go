package cuda

import (
	"os"
	"path/filepath"
	"runtime"
)

func (o Options) driverLibraries() []string {
	switch {
	case o.Library != "":
		return []string{o.Library}
	case runtime.GOOS == "linux":
		return []string{"libcuda.so.1"}
	case runtime.GOOS == "windows":
		return []string{"nvcuda.dll"}
	}
	return nil
}

// release is one major version of a library of the toolkit.
type release struct {
	major          int
	linux, windows string
}

var (
	runtimeReleases = []release{
		{13, "libcudart.so.13", "cudart64_13.dll"},
		{12, "libcudart.so.12", "cudart64_12.dll"},
		{11, "libcudart.so.11.0", "cudart64_110.dll"},
	}
	compilerReleases = []release{
		{13, "libnvrtc.so.13", "nvrtc64_130_0.dll"},
		{12, "libnvrtc.so.12", "nvrtc64_120_0.dll"},
	}
)

// toolkitLibraries lists the chosen library, or else the candidates, newest first. It leaves
// out those that would load and not suit the driver, unless its version is unknown, as 0.
func toolkitLibraries(chosen string, releases []release, driverVersion Version) []string {
	if chosen != "" {
		return []string{chosen}
	}
	var names []string
	for _, release := range releases {
		if driverVersion != 0 && release.major > driverVersion.major() {
			continue
		}
		switch runtime.GOOS {
		case "linux":
			names = append(names, release.linux)
			names = append(names, inToolkits(release.linux, "lib64", "lib")...)
		case "windows":
			names = append(names, release.windows)
			names = append(names, inToolkits(release.windows, "bin", filepath.Join("bin", "x64"))...)
		}
	}
	return names
}

// inToolkits returns the paths at which an installed toolkit has the file.
func inToolkits(file string, folders ...string) []string {
	var paths []string
	for _, root := range []string{os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"), "/usr/local/cuda"} {
		if !filepath.IsAbs(root) {
			continue
		}
		for _, folder := range folders {
			path := filepath.Join(root, folder, file)
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
