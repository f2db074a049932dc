package tensorfile

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/puregpu/puregpu/internal/errs"
)

const (
	npyExtension = ".npy"
	// maxDeflateRatio is the most that deflate can shrink data: 258 bytes to 2 bits.
	maxDeflateRatio = 1032
)

// member is an array's file within a .npz.
type member struct {
	*zip.File
	tensorName string
	offset     int64 // of its stored bytes
}

func (f *File) loadNPZ(src *io.SectionReader) error {
	archive, err := zip.NewReader(src, src.Size())
	if errors.Is(err, zip.ErrFormat) {
		return errs.BadArgument("the archive is cut short or damaged: its directory cannot be read")
	} else if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names never become paths here
		return damaged(err)
	}
	members, err := findArrays(archive)
	if err != nil {
		return err
	}
	var end int64
	for _, m := range members {
		// Members that share bytes could unpack to far more than the file could hold.
		if m.offset < end {
			return inTensor(m.tensorName, errs.BadArgument("its bytes overlap those of another tensor"))
		}
		t, err := m.load(src.Size())
		if err != nil {
			return inTensor(m.tensorName, err)
		}
		if err := f.add(t); err != nil {
			return err
		}
		end = m.offset + int64(m.CompressedSize64)
	}
	return nil
}

// findArrays returns the .npy members in order, and passes over the notes and
// folders that people and archivers add.
func findArrays(archive *zip.Reader) ([]member, error) {
	var members []member
	for _, file := range archive.File {
		if path.Base(file.Name) == "data.pkl" {
			return nil, errs.Unsupported("the file is a PyTorch checkpoint, which is a pickle; save it as safetensors")
		}
		if !hasSuffixFold(file.Name, npyExtension) || strings.HasPrefix(file.Name, "__MACOSX/") {
			continue
		}
		offset, err := file.DataOffset()
		if err != nil {
			return nil, damaged(err)
		}
		members = append(members, member{file, file.Name[:len(file.Name)-len(npyExtension)], offset})
	}
	if len(members) == 0 && len(archive.File) > 0 {
		return nil, errs.Unsupported("the archive holds no .npy; its first file is %.200q", archive.File[0].Name)
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
	return members, nil
}

func (m member) checkSizes(fileSize int64) error {
	stored, unpacked := m.CompressedSize64, m.UncompressedSize64
	switch {
	case m.Flags&1 != 0:
		return errs.Unsupported("the archive is encrypted")
	case m.Method != zip.Store && m.Method != zip.Deflate:
		return errs.Unsupported("zip method %d; only stored and deflated members are read", m.Method)
	case m.offset > fileSize || stored > uint64(fileSize-m.offset):
		return errs.BadArgument("the file is cut short: %d bytes at %d do not fit in %d", stored, m.offset, fileSize)
	case unpacked > math.MaxInt64, m.Method == zip.Store && unpacked != stored, unpacked/maxDeflateRatio > stored:
		return errs.BadArgument("%d stored bytes cannot hold the %d that the archive claims", stored, unpacked)
	}
	return nil
}

func (m member) load(fileSize int64) (tensor, error) {
	if err := m.checkSizes(fileSize); err != nil {
		return tensor{}, err
	}
	r, err := m.Open()
	if err != nil {
		return tensor{}, damaged(err)
	}
	defer func() { _ = r.Close() }()
	t, offset, err := readNPYHeader(r, int64(m.UncompressedSize64))
	t.Name = m.tensorName
	t.open = func() (io.ReadCloser, error) {
		r, err := m.Open()
		if err != nil {
			return nil, damaged(err)
		}
		// The header is read again, because the checksum covers it.
		if _, err := io.CopyN(io.Discard, r, offset); err != nil {
			_ = r.Close()
			return nil, damaged(err)
		}
		return r, nil
	}
	return t, err
}

func checkNPZEntry(h Header) error {
	if len(h.Name)+len(npyExtension) > math.MaxUint16 || strings.ContainsRune(h.Name, 0) {
		return errs.BadArgument("a name in an archive has under 64 KiB, and no NUL")
	}
	return checkNPYEntry(h)
}

func writeNPZ(w io.Writer, entries []Entry, compress bool) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		// A fixed date makes equal tensors give equal files.
		header := &zip.FileHeader{Name: e.Name + npyExtension, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		if compress {
			header.Method = zip.Deflate
		}
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := writeNPY(file, e); err != nil {
			return err
		}
	}
	return archive.Close()
}
