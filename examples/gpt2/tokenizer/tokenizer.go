// Package tokenizer turns text into GPT-2's tokens and back.
package tokenizer

import (
	"fmt"
	"slices"
	"strings"
)

const endOfText = "<|endoftext|>"

// Tokenizer is a byte-level byte-pair encoding.
type Tokenizer struct {
	ids    map[string]int // by the bytes that a token stands for
	tokens map[int]string
	ranks  map[[2]string]int // of merges: the lowest comes first
}

// Bytes returns the tokenizer whose tokens are the 256 bytes.
func Bytes() *Tokenizer {
	t := &Tokenizer{ids: map[string]int{}, tokens: map[int]string{}}
	for b := range 256 {
		t.add(string([]byte{byte(b)}), b)
	}
	return t
}

func (t *Tokenizer) add(token string, id int) { t.ids[token], t.tokens[id] = id, token }

// Encode returns the tokens of a text.
func (t *Tokenizer) Encode(text string) ([]int, error) {
	var ids []int
	separator, hasSeparator := t.ids[endOfText]
	for text != "" {
		if rest, ok := strings.CutPrefix(text, endOfText); ok && hasSeparator {
			ids, text = append(ids, separator), rest
			continue
		}
		document := text
		if hasSeparator {
			document, _, _ = strings.Cut(text, endOfText)
		}
		for word := range words(document) {
			for _, token := range t.merge(word) {
				id, ok := t.ids[token]
				if !ok {
					return nil, fmt.Errorf("the vocabulary has no token for %q", token)
				}
				ids = append(ids, id)
			}
		}
		text = text[len(document):]
	}
	return ids, nil
}

// merge joins a word's bytes, always at the leftmost pair of the lowest rank.
func (t *Tokenizer) merge(word string) []string {
	parts := make([]string, len(word))
	for i := range parts {
		parts[i] = word[i : i+1]
	}
	for {
		best, bestRank := -1, 0
		for i := range len(parts) - 1 {
			if rank, ok := t.ranks[[2]string{parts[i], parts[i+1]}]; ok && (best < 0 || rank < bestRank) {
				best, bestRank = i, rank
			}
		}
		if best < 0 {
			return parts
		}
		parts = slices.Replace(parts, best, best+2, parts[best]+parts[best+1])
	}
}

// Decode returns the bytes of some tokens, which may end inside a character. An unknown token has none.
func (t *Tokenizer) Decode(ids []int) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(t.tokens[id])
	}
	return text.String()
}
