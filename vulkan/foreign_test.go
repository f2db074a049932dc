package vulkan

import (
	"errors"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

func foreignProgram(t *testing.T, declarations string) *driver.Program {
	code := compileSource(t, "#version 450\nlayout(local_size_x = 64) in;\n"+declarations+"\nvoid main() { y[0] = a; }")
	return &driver.Program{
		Name: "subject", GroupSize: [3]int{64, 1, 1}, Writes: []bool{true}, ArgsSize: 8,
		Foreign: &driver.Foreign{Format: driver.SPIRV, Code: code, Entry: "main"},
	}
}

const (
	boundOutput = "layout(binding = 0) buffer Y { uint y[]; };"
	pushedValue = "layout(push_constant) uniform Values { uint a; };"
)

func TestForeignSignaturesAreChecked(t *testing.T) {
	r := newRig(t)
	narrow := foreignProgram(t, boundOutput+pushedValue)
	narrow.GroupSize[0] = 32
	for cause, p := range map[string]*driver.Program{
		"not [32 1 1]":     narrow,
		"set 0, binding 1": foreignProgram(t, boundOutput+"layout(binding = 1) buffer A { uint a; };"),
		"set 1, binding 0": foreignProgram(t, "layout(set = 1, binding = 0) buffer Y { uint y[]; };"+pushedValue),
		"set 0, binding 0": foreignProgram(t, "uint y[1]; layout(binding = 0) uniform A { uint a; };"),
		"offset 8":         foreignProgram(t, boundOutput+"layout(push_constant) uniform Values { uint b, c, a; };"),
	} {
		if _, err := r.Load(p); !errors.Is(err, driver.ErrInvalidArgument) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an invalid argument about %s", err, cause)
		}
	}
}

func TestForeignBuffersMustBeBindable(t *testing.T) {
	r := newRig(t)
	k, s, whole := r.load(foreignProgram(t, boundOutput+pushedValue)), r.stream(), r.buffer(1024)
	launch := func(y driver.Range) error {
		return s.Launch(k, &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{y}, Args: []byte{7, 7: 0}})
	}
	for _, y := range []driver.Range{{}, part(whole, 1, 8)} {
		if err := launch(y); !errors.Is(err, driver.ErrInvalidArgument) {
			t.Errorf("binding %+v gave %v", y, err)
		}
	}
	r.must(launch(part(whole, 256, 4)))
	r.wantAll(r.readWords(s, part(whole, 256, 4)), 7)
}
