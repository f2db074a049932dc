package hipsim

import (
	"bytes"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
)

//go:embed model.h
var model string

// compilers holds Compile of native/hiprtc.h, by Options.OwnBuilds.
var compilers = sync.OnceValue(func() map[bool]uintptr {
	callbacks := map[bool]uintptr{}
	for _, own := range []bool{false, true} {
		callbacks[own] = dl.NewCallback(func(source, options, store, code, log uintptr) uintptr {
			result, err := compile(dl.String(source), strings.Fields(dl.String(options)), own)
			if err != nil {
				result, code = []byte(err.Error()), log
			}
			return dl.Proc(store).Call(code, uintptr(unsafe.Pointer(&result[0])), uintptr(len(result)))
		})
	}
	return callbacks
})

// CodeObject returns what the stand-in's compiler makes of HIP source. It loads in this process alone.
func CodeObject(source, target string) ([]byte, error) {
	return compile(source, []string{"--offload-arch=" + target}, true)
}

var launchBounds = regexp.MustCompile(`__launch_bounds__\((\d+)`)

func compile(source string, options []string, ownBuild bool) ([]byte, error) {
	var target, macros string
	for _, option := range options {
		if id, ok := strings.CutPrefix(option, "--offload-arch="); ok {
			target = id
		} else if macro, ok := strings.CutPrefix(option, "-D"); ok {
			macros += "#define " + strings.Replace(macro, "=", " ", 1) + "\n"
		}
	}
	if !strings.HasPrefix(target, "gfx") {
		return nil, errors.New("--offload-arch is missing, so hiprtc would guess the device")
	}
	waveSize := 32
	if strings.HasPrefix(target, "gfx9") || slices.Contains(options, "-mwavefrontsize64") {
		waveSize = 64
	}
	text := fmt.Sprintf("#define STANDIN_WARP_SIZE %d\n%s%s%s", waveSize, model, macros, source)
	if _, translated, ok := strings.Cut(source, "#line 1 \"kernel.cu\"\n"); ok {
		if !slices.Contains(options, "-ffp-contract=off") {
			return nil, errors.New("without -ffp-contract=off, hiprtc would fuse what Go keeps apart")
		}
		if !ownBuild && !strings.Contains(translated, "SUBGROUP_SIZE") {
			text = strings.TrimSuffix(translated, "\n") // as the CUDA stand-in compiles it
		}
	}
	entry, kernel, err := cudalikesim.CompileKernel(text)
	if err != nil {
		return nil, err
	}
	built := image{Magic: [8]byte([]byte("standin\x00")), Kernel: uint64(kernel), MaxThreads: 1024}
	if bounds := launchBounds.FindStringSubmatch(source); bounds != nil {
		built.MaxThreads, _ = strconv.ParseUint(bounds[1], 10, 64)
	}
	copy(built.Target[:], target)
	copy(built.Entry[:], entry)
	return codeObject(built, metadata(entry, (*hostKernel)(dl.Pointer(kernel)), waveSize, int(built.MaxThreads))), nil
}

// image is Image in native/libamdhip64.cc.
type image struct {
	Magic              [8]byte
	Kernel, MaxThreads uint64
	Target             [64]byte
	Entry              [128]byte
}

// hostKernel and hostParam are Kernel and Param in abi.h.
type (
	hostKernel struct {
		_          [4]uintptr
		paramCount int
		params     *hostParam
	}
	hostParam struct {
		offset, size int
		isPointer    bool
	}
)

// metadata describes a kernel as AMD's compiler does, in MessagePack.
func metadata(entry string, kernel *hostKernel, waveSize, maxThreads int) []byte {
	var args []any
	for _, param := range unsafe.Slice(kernel.params, kernel.paramCount) {
		kind := map[bool]string{true: "global_buffer", false: "by_value"}[param.isPointer]
		args = append(args, map[string]any{".offset": param.offset, ".size": param.size, ".value_kind": kind})
	}
	args = append(args, map[string]any{".offset": 4096, ".size": 4, ".value_kind": "hidden_block_count_x"})
	return pack(nil, map[string]any{"amdhsa.kernels": []any{
		map[string]any{".name": entry, ".args": args, ".wavefront_size": waveSize, ".max_flat_workgroup_size": maxThreads},
	}})
}

func pack(out []byte, value any) []byte {
	head := func(tag byte, number int) []byte {
		return binary.BigEndian.AppendUint32(append(out, tag), uint32(number))
	}
	switch value := value.(type) {
	case int:
		out = head(0xce, value)
	case string:
		out = append(head(0xdb, len(value)), value...)
	case []any:
		out = head(0xdd, len(value))
		for _, element := range value {
			out = pack(out, element)
		}
	case map[string]any:
		out = head(0xdf, len(value))
		for key, element := range value {
			out = pack(pack(out, key), element)
		}
	}
	return out
}

// codeObject returns an ELF file of the image and one note.
func codeObject(built image, metadata []byte) []byte {
	const headerSize, metadataNote, owner = 64, 32, "AMDGPU\x00\x00"
	note := [3]uint32{uint32(len(owner) - 1), uint32(len(metadata)), metadataNote}
	contents := slices.Concat([]byte(owner), metadata, make([]byte, -len(metadata)&3))
	section := elf.Section64{
		Type: uint32(elf.SHT_NOTE), Off: uint64(headerSize + binary.Size(built)), Size: uint64(binary.Size(note) + len(contents)),
	}
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Version: 1, Ehsize: headerSize,
		Shoff: section.Off + section.Size, Shentsize: uint16(binary.Size(section)), Shnum: 2,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var file bytes.Buffer
	for _, part := range []any{header, built, note, contents, elf.Section64{}, section} {
		_ = binary.Write(&file, binary.LittleEndian, part) // each has a fixed size
	}
	return file.Bytes()
}
