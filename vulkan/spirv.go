package vulkan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	spvMagicNumber = 0x07230203

	spvOpEntryPoint     = 15
	spvOpExecutionMode  = 16
	spvOpCapability     = 17
	spvOpTypePointer    = 32
	spvOpFunctionEnd    = 56
	spvOpVariable       = 59
	spvOpDecorate       = 71
	spvOpMemberDecorate = 72

	spvDecorationBufferBlock   = 3
	spvDecorationBinding       = 33
	spvDecorationDescriptorSet = 34
	spvDecorationOffset        = 35

	spvStorageClassPushConstant  = 9
	spvStorageClassStorageBuffer = 12

	spvExecutionModelGLCompute = 5

	spvExecutionModeLocalSize                = 17
	spvExecutionModeDenormPreserve           = 4459
	spvExecutionModeDenormFlushToZero        = 4460
	spvExecutionModeSignedZeroInfNanPreserve = 4461

	spvCapabilityFloat16                            = 9
	spvCapabilityFloat64                            = 10
	spvCapabilityInt64Atomics                       = 12
	spvCapabilityInt16                              = 22
	spvCapabilityInt8                               = 39
	spvCapabilityGroupNonUniformVote                = 62
	spvCapabilityGroupNonUniformArithmetic          = 63
	spvCapabilityGroupNonUniformBallot              = 64
	spvCapabilityGroupNonUniformShuffle             = 65
	spvCapabilityGroupNonUniformShuffleRelative     = 66
	spvCapabilityUniformAndStorageBuffer16BitAccess = 4434
	spvCapabilityUniformAndStorageBuffer8BitAccess  = 4449
	spvCapabilityDenormPreserve                     = 4464
	spvCapabilitySignedZeroInfNanPreserve           = 4466
	spvCapabilityVulkanMemoryModel                  = 5345
	spvCapabilityCooperativeMatrixKHR               = 6022
)

const (
	moduleHeaderWords = 5
	// Float modes are part of SPIR-V from 1.4, and Vulkan 1.2 loads up to 1.5.
	moduleVersion14 = 1<<16 | 4<<8
	moduleVersion15 = 1<<16 | 5<<8
)

// module is SPIR-V with one entry point.
type module struct {
	words        []uint32
	capabilities []uint32
	entryPoint   uint32 // the function's id
	modesStart   int    // the index in words at which execution modes belong
	hasFloatMode bool
}

// parseModule checks the framing of a module and reads its preamble.
func parseModule(code []byte) (*module, error) {
	if len(code)%4 != 0 || len(code) < 4*moduleHeaderWords || binary.LittleEndian.Uint32(code) != spvMagicNumber {
		return nil, errors.New("has no valid header")
	}
	m := &module{words: make([]uint32, len(code)/4)}
	for i := range m.words {
		m.words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	if version := m.words[1]; version > moduleVersion15 {
		return nil, fmt.Errorf("is version %d.%d, and 1.5 is the latest that loads", version>>16, version>>8&0xff)
	}
	var opcode uint32
	entryPoints := 0
	for at := moduleHeaderWords; at < len(m.words); {
		length := int(m.words[at] >> 16)
		if length == 0 || at+length > len(m.words) {
			return nil, fmt.Errorf("has a broken instruction at word %d", at)
		}
		opcode = m.words[at] & 0xffff
		operands := m.words[at+1 : at+length]
		at += length
		switch {
		case opcode == spvOpCapability && len(operands) == 1:
			m.capabilities = append(m.capabilities, operands[0])
		case opcode == spvOpEntryPoint && len(operands) > 2:
			m.entryPoint, m.modesStart = operands[1], at
			entryPoints++
		case opcode == spvOpExecutionMode && len(operands) > 1:
			switch operands[1] {
			case spvExecutionModeDenormPreserve, spvExecutionModeDenormFlushToZero, spvExecutionModeSignedZeroInfNanPreserve:
				m.hasFloatMode = true
			}
		}
	}
	if entryPoints != 1 {
		return nil, fmt.Errorf("has %d entry points, not 1", entryPoints)
	}
	if opcode != spvOpFunctionEnd {
		return nil, errors.New("is cut short")
	}
	return m, nil
}

// floatMode is an execution mode for the floats of one width.
type floatMode struct{ mode, capability, bits uint32 }

// floatModes returns the modes that bring a device closest to IEEE 754. Without
// them, its compiler may assume that no value is NaN, infinite or subnormal.
func floatModes(c *vkPhysicalDeviceFloatControlsProperties) []floatMode {
	special := [...]uint32{
		c.shaderSignedZeroInfNanPreserveFloat16, c.shaderSignedZeroInfNanPreserveFloat32, c.shaderSignedZeroInfNanPreserveFloat64,
	}
	subnormal16, subnormal32, subnormal64 := c.shaderDenormPreserveFloat16, c.shaderDenormPreserveFloat32, c.shaderDenormPreserveFloat64
	// Some devices have one switch for several widths.
	switch c.denormBehaviorIndependence {
	case vkShaderFloatControlsIndependence32BitOnly:
		subnormal16 &= subnormal64
		subnormal64 = subnormal16
	case vkShaderFloatControlsIndependenceNone:
		subnormal16 &= subnormal32 & subnormal64
		subnormal32, subnormal64 = subnormal16, subnormal16
	}
	var modes []floatMode
	for i, subnormal := range []uint32{subnormal16, subnormal32, subnormal64} {
		bits := uint32(16) << i
		if special[i] != 0 {
			modes = append(modes, floatMode{spvExecutionModeSignedZeroInfNanPreserve, spvCapabilitySignedZeroInfNanPreserve, bits})
		}
		if subnormal != 0 {
			modes = append(modes, floatMode{spvExecutionModeDenormPreserve, spvCapabilityDenormPreserve, bits})
		}
	}
	return modes
}

// withModes returns the module's code with the modes declared, unless it has chosen its own.
func (m *module) withModes(modes []floatMode) []uint32 {
	if m.hasFloatMode || m.words[1] < moduleVersion14 {
		return m.words
	}
	declared := slices.Clone(m.capabilities)
	var capabilities, declarations []uint32
	for _, mode := range modes {
		if !slices.Contains(declared, mode.capability) {
			declared = append(declared, mode.capability)
			capabilities = append(capabilities, 2<<16|spvOpCapability, mode.capability)
		}
		declarations = append(declarations, 4<<16|spvOpExecutionMode, m.entryPoint, mode.mode, mode.bits)
	}
	return slices.Concat(m.words[:moduleHeaderWords], capabilities,
		m.words[moduleHeaderWords:m.modesStart], declarations, m.words[m.modesStart:])
}
