package cuda

import (
	"os"
	"path/filepath"
	"runtime"
)

func (o Options) driverLibraries() []string {
	switch {
	case o.DriverLibrary != "":
		return []string{o.DriverLibrary}
	case runtime.GOOS == "linux":
		return []string{"libcuda.so.1"}
	case runtime.GOOS == "windows":
		return []string{"nvcuda.dll"}
	}
	return nil
}

var runtimeReleases = []struct {
	major          int
	linux, windows string
}{
	{13, "libcudart.so.13", "cudart64_13.dll"},
	{12, "libcudart.so.12", "cudart64_12.dll"},
	{11, "libcudart.so.11.0", "cudart64_110.dll"},
}

// runtimeLibraries lists the candidates, newest first. It leaves out those that
// would load and then refuse the driver, unless its version is unknown, as 0.
func (o Options) runtimeLibraries(driverVersion Version) []string {
	if o.RuntimeLibrary != "" {
		return []string{o.RuntimeLibrary}
	}
	var names []string
	for _, release := range runtimeReleases {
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
