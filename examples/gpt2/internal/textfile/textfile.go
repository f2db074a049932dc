// Package textfile reads the text files of a checkpoint, as any editor may have saved them.
package textfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"unicode/utf8"
)

// Read returns a file's UTF-8 text, without any byte order mark.
func Read(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it in that encoding", path)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), nil
}

// ReadJSON decodes a file into value.
func ReadJSON(path string, value any) error {
	text, err := Read(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
