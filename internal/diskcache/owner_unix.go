//go:build unix

package diskcache

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

func userFolder() string { return "user-" + strconv.Itoa(os.Geteuid()) }

// isPrivate trusts root too, who could change anything anyway.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (int(stat.Uid) == os.Geteuid() || stat.Uid == 0) && info.Mode().Perm()&0o022 == 0
}
