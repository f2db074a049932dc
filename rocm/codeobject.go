package rocm

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/errs"
)

// kernelFacts is what a code object's metadata says of one kernel.
type kernelFacts struct {
	signature                         []cudalike.Slot
	waveSize, maxThreads, sharedBytes int
	// scratchBytes is each thread's memory for what does not fit its registers.
	scratchBytes, registers, spilledRegisters int
}

const (
	bundleMagic           = "__CLANG_OFFLOAD_BUNDLE__"
	compressedBundleMagic = "CCOB"
	metadataNote          = 32 // NT_AMDGPU_METADATA
)

// unbundle takes the target's code object out of a bundle, as hipcc --genco
// writes. Any other code comes back as it is.
func (t target) unbundle(code []byte) ([]byte, error) {
	if bytes.HasPrefix(code, []byte(compressedBundleMagic)) {
		return nil, errs.Unsupported("the bundle is compressed; build it with --no-offload-compress")
	}
	table, isBundle := bytes.CutPrefix(code, []byte(bundleMagic))
	if !isBundle {
		return code, nil
	}
	r := &reader{rest: table, order: binary.LittleEndian}
	var others []string
	for count := r.number(8); count > 0 && !r.short; count-- {
		offset, size := r.number(8), r.number(8)
		_, id, forAMD := strings.Cut(string(r.take(r.number(8))), "-amdhsa--")
		if forAMD && t.runs(id) {
			r.rest = code
			if r.take(offset); !r.short && size <= uint64(len(r.rest)) {
				return r.take(size), nil
			}
			r.short = true
		} else if forAMD {
			others = append(others, id)
		}
	}
	if r.short {
		return nil, fmt.Errorf("%w: the bundle is cut short", driver.ErrKernelFailed)
	}
	return nil, fmt.Errorf("%w: the bundle has code for %q, and the device is %s", driver.ErrKernelFailed, others, t.id)
}

// runs reports whether id has the target's processor, and no mode that the target lacks.
func (t target) runs(id string) bool {
	has := strings.Split(t.id, ":")
	return !slices.ContainsFunc(strings.Split(id, ":"), func(part string) bool { return !slices.Contains(has, part) })
}

// readKernels returns a code object's kernels by name.
func readKernels(code []byte) (map[string]*kernelFacts, error) {
	file, err := cudalike.OpenELF(code, elf.EM_AMDGPU)
	if err != nil {
		return nil, err
	}
	for _, section := range file.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		notes := &reader{rest: code[section.Offset:][:section.FileSize], order: binary.LittleEndian}
		for len(notes.rest) > 0 {
			nameSize, size, kind := notes.number(4), notes.number(4), notes.number(4)
			name, contents := notes.take((nameSize+3)&^3), notes.take(size)
			notes.take(-size & 3)
			if kind != metadataNote || cudalike.CString(name) != "AMDGPU" {
				continue
			}
			if metadata, ok := decodeMessagePack(contents).(map[string]any); ok {
				return kernelsIn(metadata), nil
			}
		}
	}
	return nil, fmt.Errorf("%w: the code object has no metadata of version 3 or later", driver.ErrKernelFailed)
}

func kernelsIn(metadata map[string]any) map[string]*kernelFacts {
	kernels := map[string]*kernelFacts{}
	for _, listed := range field[[]any](metadata, "amdhsa.kernels") {
		k := &kernelFacts{
			waveSize:         field[int](listed, ".wavefront_size"),
			maxThreads:       field[int](listed, ".max_flat_workgroup_size"),
			sharedBytes:      field[int](listed, ".group_segment_fixed_size"),
			scratchBytes:     field[int](listed, ".private_segment_fixed_size"),
			registers:        field[int](listed, ".vgpr_count"),
			spilledRegisters: field[int](listed, ".vgpr_spill_count"),
		}
		for _, arg := range field[[]any](listed, ".args") {
			slot, kind := cudalike.Slot{Offset: field[int](arg, ".offset"), Size: field[int](arg, ".size"), Kind: cudalike.Value}, field[string](arg, ".value_kind")
			if kind == "global_buffer" {
				slot.Kind = cudalike.Pointer
			}
			if !strings.HasPrefix(kind, "hidden_") { // the runtime fills those in
				k.signature = append(k.signature, slot)
			}
		}
		kernels[field[string](listed, ".name")] = k
	}
	return kernels
}

// field returns an entry of a decoded map, or zero if it has none of that type.
func field[T any](decoded any, key string) T {
	entries, _ := decoded.(map[string]any)
	value, _ := entries[key].(T)
	return value
}
