package tensorfile

import (
	"strings"

	"github.com/puregpu/puregpu/internal/errs"
)

// dictionaryParser reads the Python literal that describes a .npy. After the
// first error it accepts nothing more.
type dictionaryParser struct {
	rest string
	err  error
}

func parseNPYDictionary(text string) (tensor, error) {
	var t tensor
	p := dictionaryParser{rest: text}
	seen := map[string]bool{}
	p.list("{", "}", func() {
		key := p.quoted()
		p.expect(":")
		if seen[key] {
			p.fail(errs.BadArgument("the header gives %q twice", key))
		}
		seen[key] = true
		p.value(key, &t)
	})
	if strings.Trim(p.rest, " \t\r\n\x00") != "" {
		p.malformed("nothing more")
	}
	for _, key := range []string{"descr", "fortran_order", "shape"} {
		if !seen[key] {
			p.fail(errs.BadArgument("the header lacks %q", key))
		}
	}
	if p.err != nil {
		return tensor{}, p.err
	}
	return t, t.validate()
}

func (p *dictionaryParser) value(key string, t *tensor) {
	var err error
	switch key {
	case "descr":
		if p.accept("[") || p.accept("(") {
			p.fail(errs.Unsupported("the array holds records; save each field as an array of its own"))
		}
		t.Type, t.bigEndian, err = parseNPYType(p.quoted())
		p.fail(err)
	case "fortran_order":
		if t.ColumnMajor = p.accept("True"); !t.ColumnMajor && !p.accept("False") {
			p.malformed("True or False")
		}
	case "shape":
		t.Shape = []int{}
		p.list("(", ")", func() { t.Shape = append(t.Shape, p.size()) })
	default:
		p.fail(errs.BadArgument("the header has the unknown key %.40q", key))
	}
}

// list reads items that are separated by commas, with an optional one at the end.
func (p *dictionaryParser) list(opening, closing string, item func()) {
	p.expect(opening)
	for p.err == nil && !p.accept(closing) {
		item()
		if !p.accept(",") {
			p.expect(closing)
			return
		}
	}
}

func (p *dictionaryParser) quoted() string {
	for _, quote := range []string{"'", `"`, "u'"} {
		if p.accept(quote) {
			if text, rest, ok := strings.Cut(p.rest, quote[len(quote)-1:]); ok {
				p.rest = rest
				return text
			}
		}
	}
	p.malformed("a string")
	return ""
}

func (p *dictionaryParser) size() int {
	rest := strings.TrimLeft(p.rest, "-0123456789")
	if len(rest) == len(p.rest) {
		p.malformed("a size")
	}
	size, err := parseSize(p.rest[:len(p.rest)-len(rest)])
	p.fail(err)
	p.rest = strings.TrimPrefix(rest, "L") // Python 2's long integers
	return size
}

// accept skips white space, and then the token if it comes next.
func (p *dictionaryParser) accept(token string) (found bool) {
	if p.err == nil {
		p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	}
	return found
}

func (p *dictionaryParser) expect(token string) {
	if !p.accept(token) {
		p.malformed(token)
	}
}

func (p *dictionaryParser) malformed(want string) {
	p.fail(errs.BadArgument("the header is malformed: expected %s at %.24q", want, p.rest))
}

func (p *dictionaryParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}
