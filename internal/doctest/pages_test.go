package doctest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

const module = "github.com/puregpu/puregpu/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md"} {
		for _, path := range must(filepath.Glob(filepath.Join(testenv.Root(t), pattern))) {
			all[path] = string(must(os.ReadFile(path)))
		}
	}
	return all
}

var (
	code        = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^)#: ]*)(?:#([^) ]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN -]`)
)

func hasAnchor(page, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	all, linked := pages(t), map[string]bool{}
	for path, text := range all {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !hasAnchor(all[target], match[2]) {
				t.Errorf("%s: %s leads nowhere", path, match[0][1:])
			}
			linked[target] = linked[target] || target != path
		}
	}
	for path := range all {
		if !linked[path] && filepath.Base(path) != "README.md" {
			t.Errorf("no page links to %s", path)
		}
	}
}
