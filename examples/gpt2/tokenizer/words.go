package tokenizer

import (
	"iter"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// wordPattern is GPT-2's, but for its lookahead, which words does by hand.
var wordPattern = regexp.MustCompile(`^(?:'s|'t|'re|'ve|'m|'ll|'d| ?\pL+| ?\pN+| ?[^\s\v\x{85}\pZ\pL\pN]+|[\s\v\x{85}\pZ]+)`)

// words cuts a text into the pieces that merges stay within.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			word := wordPattern.FindString(text)
			// A run of spaces leaves its last to whatever follows.
			if last, size := utf8.DecodeLastRuneInString(word); unicode.IsSpace(last) && size < len(word) && len(word) < len(text) {
				word = word[:len(word)-size]
			}
			if text = text[len(word):]; !yield(word) {
				return
			}
		}
	}
}
