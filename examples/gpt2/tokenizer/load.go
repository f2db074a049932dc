package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/puregpu/puregpu/examples/gpt2/internal/textfile"
)

// Load reads a folder's tokenizer.json, or else its vocab.json and merges.txt.
func Load(dir string) (*Tokenizer, error) {
	vocabulary, merges, err := readWhole(filepath.Join(dir, "tokenizer.json"))
	if errors.Is(err, fs.ErrNotExist) {
		if err = textfile.ReadJSON(filepath.Join(dir, "vocab.json"), &vocabulary); err == nil {
			merges, err = readMerges(filepath.Join(dir, "merges.txt"))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s needs tokenizer.json, or vocab.json and merges.txt: %w", dir, err)
	} else if err != nil {
		return nil, err
	}

	t, err := assemble(vocabulary, merges)
	if err != nil {
		return nil, fmt.Errorf("the tokenizer in %s: %w", dir, err)
	}
	return t, nil
}

// assemble refuses files that do not belong together, which would give other tokens than the model knows.
func assemble(vocabulary map[string]int, merges []merge) (*Tokenizer, error) {
	t := &Tokenizer{ids: map[string]int{}, tokens: map[int]string{}, ranks: map[[2]string]int{}}
	for token, id := range vocabulary {
		if _, taken := t.tokens[id]; taken {
			return nil, fmt.Errorf("it gives the id %d to two tokens", id)
		}
		t.add(unescape(token), id)
	}
	if len(merges) == 0 {
		return nil, errors.New("it has no merges")
	}
	for rank, pair := range merges {
		if _, known := vocabulary[pair[0]+pair[1]]; !known {
			return nil, fmt.Errorf("the merge %q makes a token that is not in the vocabulary", pair)
		}
		t.ranks[[2]string{unescape(pair[0]), unescape(pair[1])}] = rank
	}
	return t, nil
}

// merge is two tokens, which a file writes as a list or with a space between.
type merge [2]string

func (m *merge) parse(text string) error {
	parts := strings.Fields(text)
	if len(parts) != 2 {
		return fmt.Errorf("the merge %q is not two tokens", text)
	}
	*m = merge(parts)
	return nil
}

func (m *merge) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return m.parse(text)
	}
	return json.Unmarshal(data, (*[2]string)(m))
}

func readWhole(path string) (map[string]int, []merge, error) {
	var file struct {
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
		Model struct {
			Vocab  map[string]int
			Merges []merge
		}
	}
	if err := textfile.ReadJSON(path, &file); err != nil {
		return nil, nil, err
	}
	if len(file.Model.Vocab) == 0 {
		return nil, nil, fmt.Errorf("%s has no vocabulary", path)
	}
	for _, token := range file.Added {
		file.Model.Vocab[token.Content] = token.ID
	}
	return file.Model.Vocab, file.Model.Merges, nil
}

func readMerges(path string) ([]merge, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var merges []merge
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line == "" || merges == nil && strings.HasPrefix(line, "#version") {
			continue
		}
		var m merge
		if err := m.parse(line); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		merges = append(merges, m)
	}
	return merges, nil
}

// escapedBytes maps back the characters that the files write bytes as: a visible
// Latin-1 character stands for itself, and the other bytes take U+0100 onwards, in order.
var escapedBytes = func() map[rune]byte {
	bytes, next := map[rune]byte{}, rune(0x100)
	for b := range rune(256) {
		if b > ' ' && b < 0x7f || b > 0xa0 && b != 0xad {
			bytes[b] = byte(b)
		} else {
			bytes[next] = byte(b)
			next++
		}
	}
	return bytes
}()

func unescape(token string) string {
	var raw []byte
	for _, r := range token {
		b, ok := escapedBytes[r]
		if !ok {
			return token // an added token, which is plain text
		}
		raw = append(raw, b)
	}
	return string(raw)
}
