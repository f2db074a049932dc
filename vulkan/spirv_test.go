package vulkan

import (
	"encoding/binary"
	"reflect"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

// FuzzSPIRV checks that declaring float modes leaves a module whole, and its signature as it was.
func FuzzSPIRV(f *testing.F) {
	words := []uint32{spvMagicNumber, moduleVersion15, 0, 9, 0}
	for _, instruction := range [][]uint32{
		{spvOpCapability, 1}, {spvOpEntryPoint, spvExecutionModelGLCompute, 1, 'k'}, {spvOpExecutionMode, 1, spvExecutionModeLocalSize, 64, 1, 1},
		{spvOpDecorate, 2, spvDecorationDescriptorSet, 0}, {spvOpDecorate, 2, spvDecorationBinding, 0}, {spvOpMemberDecorate, 3, 0, spvDecorationOffset, 4},
		{spvOpTypePointer, 4, spvStorageClassPushConstant, 3}, {spvOpVariable, 4, 5, spvStorageClassPushConstant},
		{spvOpVariable, 6, 2, spvStorageClassStorageBuffer}, {spvOpFunctionEnd},
	} {
		instruction[0] |= uint32(len(instruction)) << 16
		words = append(words, instruction...)
	}
	encode := func(words []uint32) []byte {
		code, _ := binary.Append(nil, binary.LittleEndian, words)
		return code
	}
	f.Add(encode(words))
	modes := []floatMode{{spvExecutionModeDenormPreserve, spvCapabilityDenormPreserve, 32}}
	f.Fuzz(func(t *testing.T, code []byte) {
		testenv.LimitAllocation(t, 100*len(code), func() {
			m, err := parseModule(code)
			if err != nil {
				return
			}
			patched, err := parseModule(encode(m.withModes(modes)))
			if err != nil || !reflect.DeepEqual(patched.reflect(), m.reflect()) || m.words[1] >= moduleVersion14 && !patched.hasFloatMode {
				t.Fatalf("with modes it is %+v, %v", patched, err)
			}
			if s := m.reflect(); len(s.resources) > 0 && s.mismatch(&driver.Program{Foreign: &driver.Foreign{Entry: s.entry}, GroupSize: s.groupSize, ArgsSize: 8}) == "" {
				t.Errorf("%+v passes for a kernel without buffers", s)
			}
		})
	})
}
