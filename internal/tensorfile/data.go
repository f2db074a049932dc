package tensorfile

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// readError marks a failure of the storage, to tell it from a decoder's
// complaint about the content after both have passed through that decoder.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

type markingReader struct{ io.ReaderAt }

func (r markingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readError{err}
	}
	return n, err
}

func newSource(r io.ReaderAt, size int64) *io.SectionReader {
	return io.NewSectionReader(markingReader{r}, 0, size)
}

// damaged classifies an error that came from reading a source, directly or through a decoder.
func damaged(err error) error {
	switch {
	case err == nil, errors.As(err, new(readError)):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errs.BadArgument("the file is cut short")
	}
	return errs.BadArgument("the file is damaged: %w", err)
}

func openSection(src *io.SectionReader, offset, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(src, offset, size)), nil }
}

// dataReader turns a tensor's stored bytes into those that File.Data promises.
type dataReader struct {
	tensor *tensor
	stored io.ReadCloser
	left   int64 // bytes not yet read from stored
	err    error

	// For reads of less than one element.
	element [8]byte
	pending []byte
}

func (r *dataReader) Read(p []byte) (int, error) {
	width := r.tensor.Type.Size()
	if len(r.pending) == 0 {
		if len(p) >= width {
			return r.readElements(p[:len(p)-len(p)%width])
		}
		n, err := r.readElements(r.element[:width])
		if err != nil {
			return 0, err
		}
		r.pending = r.element[:n]
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// readElements returns either data or an error, never both: io.ReadFull drops
// an error that comes with the last bytes.
func (r *dataReader) readElements(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	p = p[:min(int64(len(p)), r.left)]
	if err := r.fill(p); err != nil {
		r.err = inTensor(r.tensor.Name, err)
		return 0, r.err
	}
	if r.left == 0 {
		r.err = io.EOF
	}
	if len(p) == 0 {
		return 0, r.err
	}
	if r.tensor.bigEndian {
		swapBytes(p, r.tensor.Type.Size())
	}
	if r.tensor.Type == dtype.Bool {
		for i, b := range p {
			p[i] = min(b, 1)
		}
	}
	return len(p), nil
}

func (r *dataReader) fill(p []byte) error {
	// Not io.ReadFull, for the same reason: a checksum's failure must not get lost.
	for filled := 0; ; {
		target := p[filled:]
		if len(target) == 0 {
			if r.left > 0 {
				return nil
			}
			target = make([]byte, 1) // an archive compares its checksum only on reaching the end
		}
		n, err := r.stored.Read(target)
		filled += n
		r.left -= int64(n)
		switch {
		case r.left < 0:
			return errs.BadArgument("the data is longer than its header says")
		case r.left == 0 && errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		}
	}
}

func (r *dataReader) Close() error { return r.stored.Close() }

func swapBytes(data []byte, width int) {
	from, to := binary.BigEndian, binary.LittleEndian
	switch width {
	case 2:
		for ; len(data) >= 2; data = data[2:] {
			to.PutUint16(data, from.Uint16(data))
		}
	case 4:
		for ; len(data) >= 4; data = data[4:] {
			to.PutUint32(data, from.Uint32(data))
		}
	case 8:
		for ; len(data) >= 8; data = data[8:] {
			to.PutUint64(data, from.Uint64(data))
		}
	}
}
