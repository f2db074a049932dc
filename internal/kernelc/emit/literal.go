package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// suffixes gives each number type's literal suffix in one language.
type suffixes map[*ir.Type]string

// number spells a numeric constant, which is finite because Go's constants are.
func number(c ir.Const, suffix suffixes) string {
	var digits string
	switch n, _ := ir.IntValue(c); {
	case c.T == ir.Float32:
		// A compiler that folds constants as doubles needs the digits of a double.
		digits = strconv.FormatFloat(float64(math.Float32frombits(uint32(c.Bits))), 'e', -1, 64)
	case c.T == ir.Float64:
		digits = strconv.FormatFloat(math.Float64frombits(c.Bits), 'e', -1, 64)
	case c.T == ir.Int32 && n == math.MinInt32, c.T == ir.Int64 && n == math.MinInt64:
		return fmt.Sprintf("(%d%s - 1%[2]s)", n+1, suffix[c.T]) // its magnitude is no literal
	case c.T.IsSigned():
		digits = strconv.FormatInt(n, 10)
	default:
		digits = strconv.FormatUint(c.Bits, 10)
	}
	if strings.HasPrefix(digits, "-") {
		return "(" + digits + suffix[c.T] + ")"
	}
	return digits + suffix[c.T]
}

// expand puts a function's parameter names in place of $0, $1, ..., and its result type in place of $R.
func (p *printer) expand(template string, f *ir.Func) string {
	pairs := []string{"$R", p.resultName(f)}
	for i, param := range f.Params {
		pairs = append(pairs, "$"+strconv.Itoa(i), param.Name)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}
