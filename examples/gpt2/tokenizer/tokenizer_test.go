package tokenizer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for _, want := range [][]string{
		{"I", "'ll", " pay", " $", "12", ".", "50", ",", " it", "'s", " fine", "!!"},
		{"a", "  ", " b", "\n", "\n", "c", "  "},
		{"naïve", " 世界", "\u00a0", "x", " \xff\xfe", "\t", "IT", "'", "S"},
	} {
		if got := slices.Collect(words(strings.Join(want, ""))); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const vocabulary = `{"a": 0, "b": 1, "Ġ": 2, "ab": 3, "Ġab": 4, "ba": 5, "Ċ": 6, "Ã": 7, "©": 8, "Ã©": 9, "<|endoftext|>": 10}`

func TestEveryFormOfTheFilesEncodesAlike(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"plain":   {"vocab.json": vocabulary, "merges.txt": "#version: 0.2\nb a\na b\nĠ ab\nÃ ©\n"},
		"windows": {"vocab.json": "\ufeff" + vocabulary, "merges.txt": "\ufeff#version: 0.2\r\nb a\r\n\r\na b \r\nĠ ab\r\nÃ ©"},
		"strings": {"tokenizer.json": `{"model": {"vocab": ` + vocabulary + `, "merges": ["b a", "a b", "Ġ ab", "Ã ©"]}}`},
		"lists":   {"tokenizer.json": `{"model": {"vocab": ` + vocabulary + `, "merges": [["b","a"], ["a","b"], ["Ġ","ab"], ["Ã","©"]]}}`},
	} {
		tokens, err := Load(folderWith(t, files))
		if err != nil {
			t.Fatal(name, err)
		}
		const text = "aba ab\né<|endoftext|>ab"
		ids, err := tokens.Encode(text)
		if err != nil || !slices.Equal(ids, []int{0, 5, 4, 6, 9, 10, 3}) || tokens.Decode(ids) != text {
			t.Errorf("%s: got %v and the error %v", name, ids, err)
		}
		if _, err := tokens.Encode("c"); err == nil {
			t.Errorf("%s: a byte outside the vocabulary was encoded", name)
		}
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"needs tokenizer.json":  {"vocab.json": vocabulary},
		"not two tokens":        {"vocab.json": vocabulary, "merges.txt": "a b c"},
		"not UTF-8":             {"vocab.json": vocabulary, "merges.txt": "\xff\xfea\x00"},
		"0 to two tokens":       {"vocab.json": `{"a": 0, "b": 0}`, "merges.txt": ""},
		"no merges":             {"vocab.json": vocabulary, "merges.txt": ""},
		"not in the vocabulary": {"vocab.json": vocabulary, "merges.txt": "a a"},
		"no vocabulary":         {"tokenizer.json": "{}"},
	} {
		if _, err := Load(folderWith(t, files)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want %q", err, cause)
		}
	}
}

func TestBytes(t *testing.T) {
	const text = "é \xff<|endoftext|>"
	if ids, err := Bytes().Encode(text); err != nil || len(ids) != len(text) || ids[3] != 255 || Bytes().Decode(ids) != text {
		t.Errorf("got %v and the error %v", ids, err)
	}
}

// FuzzLoad checks that a text comes back from the tokens of any files that load.
func FuzzLoad(f *testing.F) {
	f.Add(vocabulary, "#version: 0.2\nb a\nĠ ab\nÃ ©\n", "aba é<|endoftext|>")
	f.Add(`{"added_tokens": [{"id": 11, "content": "é!"}], "model": {"vocab": `+vocabulary+`, "merges": ["b a", ["a","b"]]}}`, "", "abba")
	f.Fuzz(func(t *testing.T, tokens, merges, text string) {
		if words := slices.Collect(words(text)); strings.Join(words, "") != text {
			t.Fatalf("the words are %q", words)
		}
		files := map[string]string{"vocab.json": tokens, "merges.txt": merges}
		if merges == "" {
			files = map[string]string{"tokenizer.json": tokens}
		}
		loaded, err := Load(folderWith(t, files))
		if err != nil {
			return
		}
		for _, text := range append(strings.Split(text, ""), text) {
			if ids, err := loaded.Encode(text); err == nil && loaded.Decode(ids) != text {
				t.Errorf("%q comes back as %q", text, loaded.Decode(ids))
			}
		}
	})
}
