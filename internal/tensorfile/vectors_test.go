package tensorfile

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

func (c content) rowMajor() []byte {
	if !c.ColumnMajor {
		return []byte(c.data)
	}
	width := c.Type.Size()
	var out []byte
	for i := range len(c.data) / width {
		position, rest := 0, i
		for _, dim := range slices.Backward(c.Shape) {
			position, rest = position*dim+rest%dim, rest/dim
		}
		out = append(out, c.data[position*width:][:width]...)
	}
	return out
}

func TestFilesFromOtherWriters(t *testing.T) {
	dir := filepath.Join(testenv.NeedVectors(t), "files")
	lines, err := os.ReadFile(filepath.Join(dir, "read.jsonl"))
	must(t, err)
	for line := range strings.Lines(string(lines)) {
		var c struct {
			File    string
			Error   bool
			Tensors map[string]struct {
				Dtype, Data string
				Shape       []int
			}
		}
		must(t, json.Unmarshal([]byte(line), &c))
		t.Run(c.File, func(t *testing.T) {
			if c.Error {
				_, err := Open(filepath.Join(dir, c.File))
				if !errors.Is(err, errInvalid) && !errors.Is(err, errUnsupported) {
					t.Fatalf("got %v, want a refusal", err)
				}
				t.Log(err)
				return
			}
			contents, err := readAll(open(t, filepath.Join(dir, c.File)))
			must(t, err)
			if len(contents) != len(c.Tensors) {
				t.Errorf("got %d tensors, want %d", len(contents), len(c.Tensors))
			}
			for _, got := range contents {
				want := c.Tensors[got.Name]
				if got.Type.String() != want.Dtype || !slices.Equal(got.Shape, want.Shape) || hex.EncodeToString(got.rowMajor()) != want.Data {
					t.Errorf("got %v %x, want %v", got.Header, got.rowMajor(), want)
				}
			}
		})
	}
}
