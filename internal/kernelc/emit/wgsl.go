package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

var wgslIntrinsics = map[string]string{
	"simt.Abs": "return abs($0);", "simt.Sqrt": "return sqrt($0);", "simt.FastExp2": "return exp2($0);", "simt.FastLog2": "return log2($0);",

	// A device may lose the sign of a result that is zero.
	"simt.Floor": "return with_sign_$R(floor($0), $0);", "simt.Ceil": "return with_sign_$R(ceil($0), $0);",
	"simt.Trunc": "return with_sign_$R(trunc($0), $0);", "simt.RoundToEven": "return with_sign_$R(round_$R($0), $0);",

	"bits.Len32":           "return u64_of_u32(32u - countLeadingZeros($0));",
	"bits.Len64":           "return u64_of_u32(64u - leading_zeros64($0));",
	"bits.OnesCount32":     "return u64_of_u32(countOneBits($0));",
	"bits.OnesCount64":     "return u64_of_u32(countOneBits(low($0)) + countOneBits(high($0)));",
	"bits.Reverse32":       "return reverseBits($0);",
	"bits.RotateLeft32":    "let k = low($1) & 31u; return ($0 << k) | ($0 >> ((32u - k) & 31u));",
	"bits.TrailingZeros32": "return u64_of_u32(countTrailingZeros($0));",
}

type wgsl struct {
	printer
	helpers []string // declarations that the code printed so far needs
	// writes counts the statements that may change each variable.
	writes map[*ir.Var]int
	// indexed holds the variables that are indexed at run time.
	indexed map[*ir.Var]bool
	// rounds gives the length of each loop that is unrolled, by its counter.
	rounds map[*ir.Var]int
	uses   map[*ir.Memory]memoryUse
	parts  int // temporaries named so far
}

// WGSL returns a kernel as the body of a compute shader. Package webgpu adds the
// entry point, and a prelude with the adapter's form of 64-bit integers and subgroups.
func WGSL(k *ir.Kernel) string {
	w := &wgsl{
		printer: printer{kernel: k, addressOf: "&"},
		writes:  map[*ir.Var]int{}, indexed: map[*ir.Var]bool{}, rounds: map[*ir.Var]int{}, uses: map[*ir.Memory]memoryUse{},
	}
	w.dialect, w.ownStmt = w, w.statement
	w.collect(k.Entry)
	for _, f := range w.funcs {
		ir.Walk(w.printedBody(f), w.survey)
		if !f.NoInline { // which each caller gets a copy of all the same
			w.findRounds(w.printedBody(f), map[*ir.Var]ir.Expr{})
		}
	}

	w.line("// Code generated from the Go kernel %s. DO NOT EDIT.", k.Name)
	w.declareMemories()
	w.declarations()
	for _, f := range w.funcs {
		w.function(f)
	}
	w.line("\nfn run() {")
	for i, buffer := range k.Buffers {
		w.line("\t%s_start = %s;", buffer.Name, w.launchWord(ir.Int(ir.Uint32, int64(wgslHeaderWords+i))))
	}
	w.line("\t%s();\n}", k.Entry.Name)
	for _, helper := range w.helpers {
		w.line("%s", helper)
	}
	return w.out.String()
}

func (w *wgsl) survey(node any) {
	w.surveyAccess(node)
	switch node := node.(type) {
	case ir.Assign:
		w.writes[ir.Root(node.Target)]++
	case ir.Call:
		for i, param := range node.Func.Params {
			if param.Space == ir.Reference {
				w.writes[ir.Root(node.Args[i])]++
			}
		}
	case ir.Element:
		if _, fixed := node.Index.(ir.Const); !fixed {
			w.indexed[ir.Root(node)] = true
		}
	}
}

// needsPlace reports whether v must be a "var". Plain values are cheaper to compile.
func (w *wgsl) needsPlace(v *ir.Var) bool { return w.writes[v] > 0 || w.indexed[v] }

// typeName has one type for all 64-bit integers. Their operations know the sign.
func (w *wgsl) typeName(t *ir.Type) string {
	if isWide(t) {
		return "U64"
	}
	return t.Name
}

func (w *wgsl) typeDecl(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return fmt.Sprintf("alias %s = array<%s, %d>;", t.Name, w.typeName(t.Elem), t.Len)
	}
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = fmt.Sprintf("f%d: %s", i, w.typeName(field))
	}
	return fmt.Sprintf("struct %s { %s }", t.Name, strings.Join(fields, ", "))
}

// globalDecl makes a table a variable, since naga copies a constant wherever it is indexed.
func (w *wgsl) globalDecl(v *ir.Var) string {
	if v.Space == ir.Shared {
		return fmt.Sprintf("var<workgroup> %s: %s;", v.Name, w.typeName(v.T))
	}
	return fmt.Sprintf("var<private> %s: %s = %s;", v.Name, w.typeName(v.T), w.literal(v.Init))
}

// isCopied reports a parameter that needs a variable of its own, as WGSL's cannot change.
func (w *wgsl) isCopied(param *ir.Var) bool { return param.Space == ir.Local && w.needsPlace(param) }

func (w *wgsl) signature(f *ir.Func) string {
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		form := "%s: %s"
		if param.Space == ir.Reference {
			form = "%s: ptr<function, %s>"
		} else if w.isCopied(param) {
			form = "%s_given: %s"
		}
		params[i] = fmt.Sprintf(form, param.Name, w.typeName(param.T))
	}
	text := fmt.Sprintf("fn %s(%s)", f.Name, strings.Join(params, ", "))
	if f.Result != nil {
		text += " -> " + w.typeName(f.Result)
	}
	return text
}

func (w *wgsl) function(f *ir.Func) {
	w.line("\n%s {", w.signature(f))
	for _, param := range f.Params {
		if w.isCopied(param) {
			w.line("\tvar %[1]s = %[1]s_given;", param.Name)
		}
	}
	if body, _ := w.intrinsic(f); body != "" {
		w.line("\t%s", body)
	} else if f.Body == nil {
		panic("emit: WGSL has no form of " + f.Intrinsic)
	} else {
		w.block(f.Body)
	}
	w.line("}")
}

func (w *wgsl) hiddenArgs(*ir.Func) []string { return nil }

func (w *wgsl) intrinsic(f *ir.Func) (body, guard string) {
	return w.expand(wgslIntrinsics[f.Intrinsic], f), ""
}

func (w *wgsl) unrollHint() string { return "" }

func (w *wgsl) zero(t *ir.Type) string {
	if t.IsScalar() {
		return w.printer.expr(ir.Const{T: t})
	}
	return t.Name + "()"
}

func (w *wgsl) shuffle(s ir.Shuffle) string { return w.apply("shuffle", s.Value, s.Lane) }

// statement prints those that WGSL does not spell as C does.
func (w *wgsl) statement(s ir.Stmt) bool {
	switch s := s.(type) {
	case ir.Declare:
		if s.Value == nil {
			w.line("var %s = %s;", s.Var.Name, w.zero(s.Var.T))
		} else if isConstant(s.Value) { // naga would see through a "let", and could object to the value
			w.line("var %s = %s;", s.Var.Name, w.printer.expr(s.Value))
		} else {
			w.line("%s", w.binding(s.Var, w.printer.expr(s.Value)))
		}
	case ir.Call:
		w.call(s)
	case ir.Shuffle:
		w.line("%s", w.binding(s.Result, w.shuffle(s)))
	case ir.Loop:
		w.loop(s)
	default:
		return false
	}
	return true
}

func (w *wgsl) binding(v *ir.Var, value string) string {
	if w.needsPlace(v) {
		return fmt.Sprintf("var %s = %s;", v.Name, value)
	}
	return fmt.Sprintf("let %s = %s;", v.Name, value)
}

// call copies a part of a variable in and out, as WGSL passes pointers only to whole ones.
func (w *wgsl) call(s ir.Call) {
	args := append([]ir.Expr(nil), s.Args...)
	var copiesBack []ir.Assign
	for i, param := range s.Func.Params {
		if _, whole := args[i].(*ir.Var); param.Space == ir.Reference && !whole {
			part := &ir.Var{Name: fmt.Sprint("part", w.parts), T: param.T}
			w.parts++
			w.line("var %s = %s;", part.Name, w.printer.expr(args[i]))
			copiesBack, args[i] = append(copiesBack, ir.Assign{Target: args[i], Value: part}), part
		}
	}
	if text := w.callText(s.Func, args); s.Result == nil {
		w.line("%s;", text)
	} else {
		w.line("%s", w.binding(s.Result, text))
	}
	for _, assign := range copiesBack {
		w.stmt(assign)
	}
}
