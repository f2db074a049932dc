package diskcache

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

var (
	errNotPrivate = errors.New("it is a link, or another user owns it or can write to it")
	warned        sync.Map // of folders
)

// openPrivate judges the folder that it has opened and not its name, which
// whoever can write to the folder above could give to another in between.
func openPrivate(dir string) (*os.Root, error) {
	named, err := os.Lstat(dir)
	if err != nil {
		return nil, err
	}
	if named.IsDir() && isPrivate(named) {
		folder, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		if opened, err := folder.Stat("."); err == nil && os.SameFile(named, opened) && isPrivate(opened) {
			return folder, nil
		}
		_ = folder.Close()
	}
	if _, before := warned.LoadOrStore(dir, true); !before {
		slog.Warn("puregpu: the cache is not used", "folder", dir, "error", errNotPrivate)
	}
	return nil, fmt.Errorf("%s: %w", dir, errNotPrivate)
}
