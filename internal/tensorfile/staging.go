package tensorfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/puregpu/puregpu/internal/errs"
)

// staging holds finished files under temporary names, so that none replaces
// its target until all are complete.
type staging struct{ files []stagedFile }

type stagedFile struct{ temporary, target string }

func (s *staging) stage(target string, write func(io.Writer) error) (err error) {
	old, statErr := os.Stat(target)
	if statErr == nil && !old.Mode().IsRegular() {
		return errs.BadArgument("%s is a folder, a pipe or a device, not a file", target)
	}
	temporary := filepath.Join(filepath.Dir(target), ".partial-"+rand.Text())
	// Unlike os.CreateTemp, this leaves a new file's permissions to the umask.
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		if failure, ok := errors.AsType[*os.PathError](err); ok {
			failure.Path = target
		}
		return err
	}
	s.files = append(s.files, stagedFile{temporary, target})
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

// commit renames the files in the order that they were staged.
func (s *staging) commit() error {
	for ; len(s.files) > 0; s.files = s.files[1:] {
		if err := os.Rename(s.files[0].temporary, s.files[0].target); err != nil {
			return err
		}
	}
	return nil
}

// discard removes the files that were not committed.
func (s *staging) discard() {
	for _, file := range s.files {
		_ = os.Remove(file.temporary)
	}
}
