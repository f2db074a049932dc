package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/kernels/dtype"
)

type tensorCase struct {
	ID, Op          string
	Attrs           map[string]json.RawMessage
	Inputs, Outputs []vectorTensor
	Error           bool
	RTol, ATol      float64
}

type vectorTensor struct {
	DType   string
	Shape   []int
	Data    hexBytes
	Fill    *float64
	Skip    int
	Permute []int
}

// call is a vector's operation with its inputs on the device.
type call struct {
	*rig
	attrs map[string]json.RawMessage
	in    []*gpu.Tensor
}

// tensorOps runs each operation of the tensor vectors. Each test file adds its own.
var tensorOps = map[string]func(c call) ([]*gpu.Tensor, error){}

// vectorOp registers an operation with one result.
func vectorOp(name string, run func(c call) (*gpu.Tensor, error)) {
	tensorOps[name] = func(c call) ([]*gpu.Tensor, error) {
		result, err := run(c)
		return []*gpu.Tensor{result}, err
	}
}

// attr returns an attribute of the case, or the zero value if it has none of that name.
func attr[T any](c call, name string) (value T) {
	c.Helper()
	if raw, ok := c.attrs[name]; ok {
		c.ok(json.Unmarshal(raw, &value))
	}
	return value
}

// optional returns an input that a case may lack.
func (c call) optional(i int) *gpu.Tensor {
	if i >= len(c.in) {
		return nil
	}
	return c.in[i]
}

func runTensorVectors(r *rig, file vectorFile) {
	sampled := map[string]bool{}
	for _, c := range decodeAll[tensorCase](r, file) {
		// A sample has each operation's first float32 case, and its refusals.
		if !r.full() && !c.Error && (sampled[c.Op] || c.Inputs[0].DType != "float32") {
			continue
		}
		sampled[c.Op] = sampled[c.Op] || !c.Error
		r.run(c.ID, c.run)
	}
}

func (c tensorCase) run(r *rig) {
	op := tensorOps[c.Op]
	if op == nil {
		r.Fatalf("unknown operation %q", c.Op)
	}
	r.skipWithoutSupport(slices.Concat(c.Inputs, c.Outputs))
	var inputs []*gpu.Tensor
	for _, input := range c.Inputs {
		inputs = append(inputs, input.upload(r))
	}
	outputs, err := op(call{r, c.Attrs, inputs})
	if c.Error {
		if err == nil {
			err = r.s.Sync()
		}
		if !errors.Is(err, gpu.ErrInvalidShape) && !errors.Is(err, gpu.ErrInvalidArgument) && !errors.Is(err, gpu.ErrKernelFailed) {
			r.Fatalf("got the error %v, want a refusal", err)
		}
		return
	}
	r.ok(err)
	if len(outputs) != len(c.Outputs) {
		r.Fatalf("got %d results, want %d", len(outputs), len(c.Outputs))
	}
	for i, want := range c.Outputs {
		r.expect(c.Op, outputs[i], fromBytes(want.elementType(r), want.Shape, want.bytes(r)), tolerance{c.RTol, c.ATol})
	}
}

func (r *rig) skipWithoutSupport(tensors []vectorTensor) {
	has := r.s.Device().Capabilities
	for _, v := range tensors {
		if t := v.elementType(r); t == gpu.Float64 && !has.Float64 {
			r.Skip("the device has no float64")
		} else if uint64(count(v.Shape)*t.Size()) > has.MaxBufferSize {
			r.Skip("a tensor is over the device's buffer limit")
		}
	}
}

func (r *rig) parseType(name string) gpu.DType {
	t, ok := dtype.Parse(name)
	if !ok {
		r.Fatalf("unknown element type %q", name)
	}
	return t
}

func (v vectorTensor) elementType(r *rig) gpu.DType { return r.parseType(v.DType) }

func (v vectorTensor) bytes(r *rig) []byte {
	if v.Fill == nil {
		return v.Data
	}
	one := array{dtype: v.elementType(r), bits: []uint64{fromFloat(v.elementType(r), *v.Fill)}}
	return bytes.Repeat(one.bytes(), count(v.Shape))
}

func (v vectorTensor) upload(r *rig) *gpu.Tensor {
	t := r.must(r.ops.FromBytes(v.elementType(r), v.bytes(r), v.Shape...))
	if v.Skip > 0 {
		t = r.must(r.ops.Slice(t, -1, v.Skip, tensor.End, 1))
	}
	if v.Permute != nil {
		t = r.must(r.ops.Transpose(t, v.Permute...))
	}
	return t
}
