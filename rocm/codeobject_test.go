package rocm

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

func packed(order binary.ByteOrder, parts ...any) (data []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		data, _ = binary.Append(data, order, part)
	}
	return data
}

// messagePack writes each value in its longest form.
func messagePack(value any) []byte {
	var data []byte
	switch value := value.(type) {
	case bool:
		data = map[bool][]byte{false: {0xc2}, true: {0xc3}}[value]
	case int:
		data = packed(binary.BigEndian, "\xcf", int64(value))
	case string:
		data = packed(binary.BigEndian, "\xdb", uint32(len(value)), value)
	case []any:
		data = packed(binary.BigEndian, "\xdd", uint32(len(value)))
		for _, element := range value {
			data = append(data, messagePack(element)...)
		}
	case map[string]any:
		data = packed(binary.BigEndian, "\xdf", uint32(len(value)))
		for key, element := range value {
			data = append(append(data, messagePack(key)...), messagePack(element)...)
		}
	}
	return data
}

const sampleMetadata = "\x81\xaeamdhsa.kernels\x91\x82\xa5.name\xa1k\xa5.args\x91\x82\xa5.size\xcc\x08\xab.value_kind\xadglobal_buffer"

func FuzzMessagePack(f *testing.F) {
	f.Add([]byte(sampleMetadata))
	f.Add([]byte("\xdd\xff\xff\xff\xff\xc3"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var value any
		testenv.LimitAllocation(t, 200*len(data), func() { value = decodeMessagePack(data) })
		if again := decodeMessagePack(messagePack(value)); !reflect.DeepEqual(again, value) {
			t.Errorf("%v comes back as %v", value, again)
		}
	})
}

func sampleCodeObject() []byte {
	const headerSize, sectionSize, sections = 64, 64, 3
	note := packed(binary.LittleEndian, uint32(7), uint32(len(sampleMetadata)), uint32(metadataNote), "AMDGPU\x00\x00", sampleMetadata)
	return packed(binary.LittleEndian, elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Machine: uint16(elf.EM_AMDGPU), Version: 1, Shoff: headerSize, Shentsize: sectionSize, Shnum: sections, Shstrndx: 2,
	}, [sections]elf.Section64{
		1: {Type: uint32(elf.SHT_NOTE), Off: headerSize + sections*sectionSize, Size: uint64(len(note))},
		2: {Type: uint32(elf.SHT_STRTAB), Off: headerSize, Size: 1},
	}, note)
}

// FuzzCodeObject also covers the check of an ELF file that a cubin gets.
func FuzzCodeObject(f *testing.F) {
	const id = "hipv4-amdgcn-amd-amdhsa--gfx90a"
	object := sampleCodeObject()
	if kernels, err := readKernels(object); err != nil || len(kernels["k"].signature) != 1 {
		f.Fatalf("the sample has %v, %v", kernels, err)
	}
	f.Add(object)
	f.Add(slices.Concat(packed(binary.LittleEndian, bundleMagic, []uint64{1, uint64(len(bundleMagic) + 32 + len(id)), uint64(len(object)), uint64(len(id))}, id), object))
	f.Fuzz(func(t *testing.T, file []byte) {
		const trusted = 10 << 20 // the most that debug/elf allocates on a header's word
		testenv.LimitAllocation(t, 4*trusted+200*len(file), func() {
			code, err := target{id: "gfx90a:xnack-"}.unbundle(file)
			if !bytes.Contains(file, code) {
				t.Errorf("%x is no part of the file", code)
			}
			if err == nil {
				_, err = readKernels(code)
			}
			if err != nil && !errors.Is(err, driver.ErrKernelFailed) && !errors.Is(err, driver.ErrNotSupported) {
				t.Errorf("%v is of no known kind", err)
			}
		})
	})
}
