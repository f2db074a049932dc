package diskcache

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// A partial file of this age was left by a process that ended while writing.
	abandonedAfter = time.Hour
	// markEvery is how exactly an entry's time of change tells its last use.
	markEvery = time.Hour
)

// limits is the most that a folder keeps.
type limits struct {
	entries int
	bytes   int64
}

var usualLimits = limits{entries: 4096, bytes: 1 << 30}

func markUsed(folder *os.Root, entry fs.FileInfo) {
	if time.Since(entry.ModTime()) > markEvery {
		_ = folder.Chtimes(entry.Name(), time.Time{}, time.Now()) // a read-only folder does not grow
	}
}

// enforce removes abandoned files, and the entries that have gone unused for longest.
// Another process may be doing the same, so a file that is gone is no error.
func (l limits) enforce(folder *os.Root) {
	files, _ := fs.ReadDir(folder.FS(), ".")
	var entries []fs.FileInfo
	for _, file := range files {
		switch info, err := file.Info(); {
		case err != nil:
		case strings.HasSuffix(file.Name(), entrySuffix):
			entries = append(entries, info)
		case strings.HasSuffix(file.Name(), partialSuffix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = folder.Remove(file.Name())
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, entry := range entries {
		if total += entry.Size(); i >= l.entries || total > l.bytes {
			_ = folder.Remove(entry.Name())
		}
	}
}
