package plugin

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/errs"
)

// Find returns the file that a path or a name stands for.
func Find(name string) (string, error) {
	if name == "" {
		return "", errs.BadArgument("a plugin's name is empty")
	}
	if filepath.Base(name) != name {
		return name, nil
	}
	// A name alone never picks up a file from the working directory; a file's name does.
	if _, err := os.Stat(name); err == nil && filepath.Ext(name) != "" {
		return name, nil
	}
	file, searched := strings.TrimSuffix(name, Extension)+Extension, folders()
	for _, folder := range searched {
		if info, err := os.Stat(filepath.Join(folder, file)); err == nil && !info.IsDir() {
			return filepath.Join(folder, file), nil
		}
	}
	return "", fmt.Errorf("%w: no %s in %s; for a file in the working directory, say ./%s", fs.ErrNotExist, file, strings.Join(searched, ", "), name)
}

func folders() []string {
	listed := slices.Concat(filepath.SplitList(os.Getenv("PUREGPU_PLUGIN_PATH")), filepath.SplitList(os.Getenv("PLUGIN_PATH")))
	listed = slices.DeleteFunc(listed, func(folder string) bool { return folder == "" })
	for _, base := range usualBases() {
		if filepath.IsAbs(base) {
			listed = append(listed, filepath.Join(base, "puregpu", "plugins"))
		}
	}
	return listed
}

// usualBases returns the user's folder and then the system's. One that is unknown is not absolute.
func usualBases() []string {
	home, _ := os.UserHomeDir()
	switch runtime.GOOS {
	case "windows":
		return []string{os.Getenv("AppData"), os.Getenv("ProgramFiles")}
	case "darwin":
		return []string{filepath.Join(home, "Library", "Application Support"), "/Library/Application Support"}
	}
	return []string{cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "/usr/local/lib", "/usr/lib"}
}
