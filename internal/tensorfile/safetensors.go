package tensorfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

const (
	lengthFieldSize = 8
	metadataKey     = "__metadata__"
	// maxJSONSize is the reference implementation's limit for a header.
	maxJSONSize = 100_000_000
)

var safetensorsTypes = map[dtype.Type]string{
	dtype.Bool: "BOOL",
	dtype.Int8: "I8", dtype.Int16: "I16", dtype.Int32: "I32", dtype.Int64: "I64",
	dtype.Uint8: "U8", dtype.Uint16: "U16", dtype.Uint32: "U32", dtype.Uint64: "U64",
	dtype.Float8E4M3: "F8_E4M3", dtype.Float8E5M2: "F8_E5M2",
	dtype.Float16: "F16", dtype.BFloat16: "BF16", dtype.Float32: "F32", dtype.Float64: "F64",
}

// description is a tensor's value in the header.
type description[Size any] struct {
	Type    string `json:"dtype"`
	Shape   []Size `json:"shape"`
	Offsets []Size `json:"data_offsets"`
}

// placed is a tensor with the range of its bytes after the header.
type placed struct {
	Header
	begin, end int64
}

// isSafetensors looks for a length and then JSON, as the format has no magic number.
func isSafetensors(start []byte) bool {
	if len(start) <= lengthFieldSize {
		return false
	}
	// No other format has zeros where the length's upper half is, but for an empty archive.
	return binary.LittleEndian.Uint64(start)>>32 == 0 &&
		bytes.HasPrefix(bytes.TrimLeft(start[lengthFieldSize:], jsonSpace), []byte("{"))
}

func (f *File) loadSafetensors(src *io.SectionReader) error {
	text, err := readSafetensorsHeader(src)
	if err != nil {
		return err
	}
	var tensors []placed
	err = eachMember(text, "the header", func(name string, value json.RawMessage) error {
		if name == metadataKey {
			if json.Unmarshal(value, &f.metadata) != nil {
				return errs.BadArgument("%s must map strings to strings", metadataKey)
			}
			return nil
		}
		t, err := parseDescription(name, value)
		tensors = append(tensors, t)
		return inTensor(name, err)
	})
	if err != nil {
		return err
	}

	slices.SortStableFunc(tensors, func(a, b placed) int { return cmp.Or(cmp.Compare(a.begin, b.begin), cmp.Compare(a.end, b.end)) })
	dataStart := int64(lengthFieldSize + len(text))
	var end int64
	for _, t := range tensors {
		switch has := src.Size() - dataStart; {
		case t.end > has:
			err = errs.BadArgument("the file is cut short: it needs %d bytes of data, and has %d", t.end, has)
		case t.begin < end:
			err = errs.BadArgument("bytes %d to %d overlap those of another tensor", t.begin, t.end)
		case t.begin > end:
			err = errs.BadArgument("bytes %d to %d before it belong to no tensor", end, t.begin)
		default:
			err = f.add(tensor{Header: t.Header, open: openSection(src, dataStart+t.begin, t.Size())})
		}
		if err != nil {
			return inTensor(t.Name, err)
		}
		end = t.end
	}
	if extra := src.Size() - dataStart - end; extra > 0 {
		return errs.BadArgument("%d bytes follow the last tensor", extra)
	}
	return nil
}

func readSafetensorsHeader(src *io.SectionReader) ([]byte, error) {
	r := io.NewSectionReader(src, 0, src.Size())
	var length uint64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, damaged(err)
	}
	if has := src.Size() - lengthFieldSize; length > uint64(has) {
		return nil, errs.BadArgument("the file is cut short: its header needs %d bytes, and it has %d", length, has)
	}
	if length > maxJSONSize {
		return nil, errs.BadArgument("a header of %d bytes is over the limit of %d", length, maxJSONSize)
	}
	text := make([]byte, length)
	_, err := io.ReadFull(r, text)
	return text, damaged(err)
}

func parseDescription(name string, value json.RawMessage) (placed, error) {
	t := placed{Header: Header{Name: name}}
	var d description[json.Number]
	if json.Unmarshal(value, &d) != nil || d.Type == "" || d.Shape == nil || len(d.Offsets) != 2 {
		return t, errs.BadArgument("expected a dtype, a shape and two data_offsets, not %.100s", value)
	}
	for known, code := range safetensorsTypes {
		if d.Type == code {
			t.Type = known
		}
	}
	switch {
	case d.Type == "C64":
		return t, errs.Unsupported("type C64 holds complex numbers")
	case t.Type == 0:
		return t, errs.Unsupported("unknown type %.40q", d.Type)
	}
	sizes := make([]int, len(d.Offsets)+len(d.Shape))
	for i, number := range slices.Concat(d.Offsets, d.Shape) {
		var err error
		if sizes[i], err = parseSize(number.String()); err != nil {
			return t, err
		}
	}
	t.begin, t.end, t.Shape = int64(sizes[0]), int64(sizes[1]), sizes[2:]
	if err := t.validate(); err != nil {
		return t, err
	}
	if t.end-t.begin != t.Size() {
		return t, errs.BadArgument("%v %v needs %d bytes, but its offsets are %d and %d", t.Type, t.Shape, t.Size(), t.begin, t.end)
	}
	return t, nil
}

func checkSafetensorsEntry(h Header) error {
	switch {
	case h.Name == metadataKey:
		return errs.BadArgument("safetensors reserves this name")
	case h.ColumnMajor:
		return errs.Unsupported("safetensors holds only row-major data")
	}
	return nil
}

func writeSafetensors(w io.Writer, entries []Entry, metadata map[string]string) error {
	// With the widest types first, every tensor is aligned for readers that map the file.
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Type.Size() - a.Type.Size() })
	members := map[string]any{}
	if len(metadata) > 0 {
		members[metadataKey] = metadata
	}
	offset := 0
	for _, e := range entries {
		end := offset + int(e.Size())
		members[e.Name] = description[int]{safetensorsTypes[e.Type], append([]int{}, e.Shape...), []int{offset, end}}
		offset = end
	}
	text, err := json.Marshal(members)
	if err != nil {
		return errs.BadArgument("%w", err)
	}
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...)
	if len(text) > maxJSONSize {
		return errs.BadArgument("a header of %d bytes is over the limit of %d", len(text), maxJSONSize)
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)); err != nil {
		return err
	}
	for _, e := range entries {
		if err := e.writeTo(w); err != nil {
			return err
		}
	}
	return nil
}
