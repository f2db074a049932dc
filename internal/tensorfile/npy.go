package tensorfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

const (
	npyMagic     = "\x93NUMPY"
	npyAlignment = 64
	// maxNPYHeader is far more than any array but one of records needs.
	maxNPYHeader = 1 << 20
)

var npyTypes = map[dtype.Type]string{
	dtype.Bool: "b1",
	dtype.Int8: "i1", dtype.Int16: "i2", dtype.Int32: "i4", dtype.Int64: "i8",
	dtype.Uint8: "u1", dtype.Uint16: "u2", dtype.Uint32: "u4", dtype.Uint64: "u8",
	dtype.Float16: "f2", dtype.Float32: "f4", dtype.Float64: "f8",
}

// npyOtherKinds names what NumPy can store and a tensor cannot, by its type's letter.
var npyOtherKinds = map[byte]string{
	'c': "complex numbers", 'O': "Python objects", 'U': "strings", 'S': "strings", 'a': "strings", 'T': "strings",
	'M': "dates", 'm': "durations",
	'V': "raw bytes, which is how NumPy saves bfloat16 and float8; safetensors keeps those types",
}

func (f *File) loadNPY(src *io.SectionReader) error {
	t, offset, err := readNPYHeader(io.NewSectionReader(src, 0, src.Size()), src.Size())
	if err != nil {
		return err
	}
	t.open = openSection(src, offset, t.Size())
	return f.add(t)
}

// readNPYHeader reads the header of a .npy of the given size, and returns where its data starts.
func readNPYHeader(r io.Reader, size int64) (t tensor, offset int64, err error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return t, 0, damaged(err)
	}
	if string(start[:len(npyMagic)]) != npyMagic {
		return t, 0, errs.BadArgument("not a .npy: it starts with %q", start)
	}
	major, minor := start[len(npyMagic)], start[len(npyMagic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return t, 0, errs.Unsupported(".npy version %d.%d; versions 1.0 to 3.0 are read", major, minor)
	}
	var lengthField [4]byte
	lengthSize := len(lengthField)
	if major == 1 {
		lengthSize = 2
	}
	if _, err := io.ReadFull(r, lengthField[:lengthSize]); err != nil {
		return t, 0, damaged(err)
	}
	length := int64(binary.LittleEndian.Uint32(lengthField[:]))
	if offset = int64(len(start)+lengthSize) + length; offset > size {
		return t, 0, errs.BadArgument("the file is cut short: its header needs %d bytes, and it has %d", offset, size)
	}
	if length > maxNPYHeader {
		return t, 0, errs.Unsupported("a header of %d bytes; the limit is %d", length, maxNPYHeader)
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return t, 0, damaged(err)
	}
	if t, err = parseNPYDictionary(string(text)); err != nil {
		return t, 0, err
	}
	switch has := size - offset; {
	case has < t.Size():
		err = errs.BadArgument("the file is cut short: %v %v needs %d bytes of data, and it has %d", t.Type, t.Shape, t.Size(), has)
	case has > t.Size():
		err = errs.BadArgument("%d bytes follow the data of %v %v; the file is damaged, or holds several arrays", has-t.Size(), t.Type, t.Shape)
	}
	return t, offset, err
}

// parseNPYType reads a type such as "<f4". The machine's own order is taken to be little-endian.
func parseNPYType(descr string) (t dtype.Type, bigEndian bool, err error) {
	code := descr
	if code != "" && strings.IndexByte("<>|=", code[0]) >= 0 {
		bigEndian, code = code[0] == '>', code[1:]
	}
	if code == "?" {
		return dtype.Bool, false, nil
	}
	for t, known := range npyTypes {
		if code == known {
			return t, bigEndian, nil
		}
	}
	if code != "" && npyOtherKinds[code[0]] != "" {
		return 0, false, errs.Unsupported("the array's type %.40q holds %s", descr, npyOtherKinds[code[0]])
	}
	return 0, false, errs.Unsupported("unknown type %.40q", descr)
}

func checkNPYEntry(h Header) error {
	if npyTypes[h.Type] == "" {
		return errs.Unsupported("NumPy has no %v; write safetensors, or cast to float32", h.Type)
	}
	return nil
}

func writeNPY(w io.Writer, e Entry) error {
	order, fortran := "<", "False"
	if e.Type.Size() == 1 {
		order = "|"
	}
	if e.ColumnMajor {
		fortran = "True"
	}
	dims := make([]string, len(e.Shape))
	for i, dim := range e.Shape {
		dims[i] = strconv.Itoa(dim)
	}
	shape := strings.Join(dims, ", ")
	if len(dims) == 1 {
		shape += ","
	}
	const start = npyMagic + "\x01\x00"
	text := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': %s, 'shape': (%s), }", order, npyTypes[e.Type], fortran, shape)
	text += strings.Repeat(" ", -(len(start)+2+len(text)+1)&(npyAlignment-1)) + "\n"
	if _, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...)); err != nil {
		return err
	}
	return e.writeTo(w)
}
