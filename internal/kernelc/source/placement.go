package source

import (
	"go/ast"
	"strings"
)

// subjects says what each directive stands before.
var subjects = map[string]string{
	"kernel": "a function", "noinline": "a function", "glsl": "a function", "cuda": "a type", "unroll": "a loop",
}

// checkDirectives refuses the directives that would otherwise be passed over in silence.
func (p *Program) checkDirectives(file *ast.File, inLibrary bool) error {
	before := p.subjectsByLine(file)
	for _, comments := range file.Comments {
		seen := map[string]bool{}
		for _, comment := range comments.List {
			words := strings.Fields(comment.Text)
			name, ok := strings.CutPrefix(words[0], directivePrefix)
			switch subject := subjects[name]; {
			case !ok:
			case subject == "" || name == "glsl" && !inLibrary:
				return p.Errorf(comment.Pos(), "unknown directive %s", words[0])
			case before[p.Fset.Position(comments.End()).Line+1] != subject || seen[name]:
				return p.Errorf(comment.Pos(), "%s stands once, directly before %s", words[0], subject)
			case len(words) > 1 && name != "kernel" && name != "cuda":
				return p.Errorf(comment.Pos(), "%s takes no options", words[0])
			}
			seen[name] = true
		}
	}
	return nil
}

func (p *Program) subjectsByLine(file *ast.File) map[int]string {
	byLine := map[int]string{}
	for _, decl := range file.Decls {
		_, _, directive := candidate(decl)
		byLine[p.Fset.Position(decl.Pos()).Line] = subjects[directive]
	}
	ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if label, ok := parents[len(parents)-1].(*ast.LabeledStmt); ok {
				node = label
			}
			byLine[p.Fset.Position(node.Pos()).Line] = subjects["unroll"]
		}
		return true
	})
	return byLine
}
