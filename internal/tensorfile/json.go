package tensorfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/puregpu/puregpu/internal/errs"
)

const jsonSpace = " \t\r\n"

// eachMember visits the members of a JSON object in order. Unlike decoding into
// a map, it refuses a repeated name and bytes that are not UTF-8.
func eachMember(text []byte, what string, visit func(name string, value json.RawMessage) error) error {
	if !utf8.Valid(text) {
		return errs.BadArgument("%s is not UTF-8", what)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return errs.BadArgument("%s is not valid JSON, at byte %d: %w", what, syntax.Offset, syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return errs.BadArgument("%s is not a JSON object", what)
	}
	seen := map[string]bool{}
	for decoder.More() {
		var value json.RawMessage
		token, err := decoder.Token()
		if err = errors.Join(err, decoder.Decode(&value)); err != nil {
			return errs.BadArgument("%s is not valid JSON: %w", what, err)
		}
		name, _ := token.(string)
		if seen[name] {
			return errs.BadArgument("the name %.200q is used twice in %s", name, what)
		}
		seen[name] = true
		if err := visit(name, value); err != nil {
			return err
		}
	}
	return nil
}

// plainUTF8 undoes what editors and shells on Windows do to text: a byte-order mark, and UTF-16.
func plainUTF8(text []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(text, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(text, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(text, []byte("\ufeff"))
	}
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16(text[2*i:])
	}
	return []byte(string(utf16.Decode(units[1:])))
}
