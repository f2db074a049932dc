package doctest

import (
	"reflect"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/kernels/dtype"
)

var elementTypes = strings.Fields("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float8e4m3 float8e5m2 float16 bfloat16 float32 float64")

// typeNames names whole families where it can.
func typeNames(types []string) string {
	if slices.Equal(types, elementTypes) {
		return "every type"
	}
	return strings.NewReplacer(
		"int8, int16, int32, int64, uint8, uint16, uint32, uint64", "integers",
		"float8e4m3, float8e5m2", "float8", "float16, bfloat16, float32, float64", "floats",
	).Replace(strings.Join(types, ", "))
}

// arguments makes operands of one type.
type arguments struct {
	s *gpu.Session
	t gpu.DType
}

func (a arguments) of(shape ...int) *gpu.Tensor { return must(a.s.Tensor().Ones(a.t, shape...)) }

func (a arguments) indices(shape ...int) *gpu.Tensor {
	return must(a.s.Tensor().Zeros(gpu.Int32, shape...))
}

func (a arguments) quantized() ml.Quantized {
	return ml.Quantized{Format: ml.Q8, Blocks: must(a.s.Tensor().Zeros(gpu.Uint8, 2, 34))}
}

// leading returns the first arguments of the methods that 2×2 tensors and ones do not suit.
func (a arguments) leading(method string) []any {
	switch method {
	case "Arange":
		return []any{a.t, 0, 1, 1}
	case "AvgPool", "MaxPool", "MinPool", "SumPool":
		return []any{a.of(1, 1, 2), []int{2}}
	case "Attention":
		return []any{a.of(1, 1, 2, 4), a.of(1, 1, 2, 4), a.of(1, 1, 2, 4)}
	case "BatchNorm", "PReLU":
		return []any{a.of(2, 2), a.of(2), a.of(2)}
	case "BroadcastTo", "Reshape":
		return []any{a.of(2), 2}
	case "Concat":
		return []any{0, a.of(2), a.of(2)}
	case "Conv", "ConvTranspose", "ConvGradWeight":
		if method == "ConvGradWeight" {
			return []any{a.of(1, 1, 2), a.of(1, 1, 2), []int{1}}
		}
		return []any{a.of(1, 1, 2), a.of(1, 1, 1)}
	case "Dequantize":
		return []any{a.quantized()}
	case "Dropout":
		return []any{a.of(2), 0.5}
	case "Embedding":
		return []any{a.indices(2)}
	case "Eval":
		return []any{tensor.Lazy(a.of(2)).Maximum(a.of(2))}
	case "FromBytes":
		return []any{a.t, make([]byte, a.t.Size())}
	case "FromSpan":
		return []any{a.t, a.of(2).Span()}
	case "Gather", "Scatter", "ScatterAdd", "ScatterMax", "ScatterMin":
		return []any{a.of(2, 2), 0, a.indices(2, 2)}
	case "IndexSelect", "IndexPut":
		return []any{a.of(2, 2), 0, a.indices(2)}
	case "MultiHeadAttention":
		x, w := a.of(1, 2, 4), a.of(4, 4)
		return []any{x, x, x, ml.MultiHeadWeights{Heads: 1, Query: w, Key: w, Value: w, Output: w}}
	case "OneHot":
		return []any{a.of(2), 2}
	case "Pad":
		return []any{a.of(2), []int{1}, []int{1}}
	case "Quantize":
		return []any{a.of(32), ml.Q8}
	case "QuantizedLinear":
		return []any{a.of(1, 32), a.quantized()}
	case "ReadBytes":
		return []any{make([]byte, 4*a.t.Size())}
	case "Split":
		return []any{a.of(2), 0, 1, 1}
	case "Where":
		return []any{must(a.s.Tensor().Ones(gpu.Bool, 2, 2))}
	}
	return nil
}

func (a arguments) usual(t reflect.Type) reflect.Value {
	switch t {
	case reflect.TypeFor[*gpu.Tensor]():
		return reflect.ValueOf(a.of(2, 2))
	case reflect.TypeFor[gpu.DType]():
		return reflect.ValueOf(a.t)
	}
	if one := reflect.ValueOf(1); one.CanConvert(t) {
		return one.Convert(t)
	}
	return reflect.Zero(t)
}

func (a arguments) call(name string, method reflect.Value) error {
	var args []reflect.Value
	for _, given := range a.leading(name) {
		args = append(args, reflect.ValueOf(given))
	}
	if count := method.Type().NumIn(); method.Type().IsVariadic() {
		for len(args) < count-1 {
			args = append(args, a.usual(method.Type().In(len(args))))
		}
	} else {
		for args = args[:min(len(args), count)]; len(args) < count; {
			args = append(args, a.usual(method.Type().In(len(args))))
		}
	}
	results := method.Call(args)
	err, _ := results[len(results)-1].Interface().(error)
	return err
}

// methodsOf lists a namespace, less its files, whose types are their formats', and the forms that end in Into or Scalar.
func methodsOf[Ops any](namespace func(*gpu.Session) Ops) (all []operation) {
	for method := range reflect.TypeFor[Ops]().Methods() {
		name := method.Name
		if strings.HasSuffix(name, "Into") && name != "CopyInto" || strings.HasSuffix(name, "Scalar") ||
			strings.HasPrefix(name, "Load") || strings.HasPrefix(name, "Save") {
			continue
		}
		all = append(all, operation{name, elementTypes, func(s *gpu.Session, typ string) error {
			t, _ := dtype.Parse(typ)
			return arguments{s, t}.call(name, reflect.ValueOf(namespace(s)).MethodByName(name))
		}})
	}
	return all
}
