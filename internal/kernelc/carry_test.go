package kernelc_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/gen"
	"github.com/puregpu/puregpu/kernels/simt"
)

// chains is the three buffers of the kernel Chains.
type chains struct {
	short [1]testkernels.Chained[[2]uint32]
	usual [1]testkernels.Chained[[8]uint32]
	long  [1]testkernels.Chained[[12]uint32]
}

// chainCases favours the words that carry far.
func chainCases() (given, want []chains) {
	random := rand.New(rand.NewPCG(3, 4))
	given = make([]chains, 64)
	for i := range given {
		c := &given[i]
		for _, number := range [][]uint32{c.short[0].X[:], c.short[0].Y[:], c.usual[0].X[:], c.usual[0].Y[:], c.long[0].X[:], c.long[0].Y[:]} {
			for n := range number {
				number[n] = []uint32{1<<32 - 1, 0, 1, random.Uint32()}[random.IntN(1+i%4)]
			}
		}
	}
	want = slices.Clone(given)
	for i := range want {
		testkernels.Chains(new(simt.Thread), want[i].short[:], want[i].usual[:], want[i].long[:])
	}
	return given, want
}

func TestCarryChainsMatchGo(t *testing.T) {
	given, want := chainCases()
	everywhere(t, func(t *testing.T, q device.Queue) {
		got := slices.Clone(given)
		for i := range got {
			c := &got[i]
			short, usual, long := upload(t, q, c.short[:]), upload(t, q, c.usual[:]), upload(t, q, c.long[:])
			check(t, gen.Chains(q, device.Groups(1), short, usual, long))
			c.short[0], c.usual[0], c.long[0] = download(t, q, short)[0], download(t, q, usual)[0], download(t, q, long)[0]
		}
		expectSame(t, "chains", got, want)
	})
}

// The stand-in runs the chains' Go bodies, so without a GPU their inline assembly
// is checked only here: on the embedded PTX, with the registers that nvcc chose.
func TestCarryChainsInPTX(t *testing.T) {
	ptx, err := gen.ChainsKernel.Describe().Build(driver.PTX)
	check(t, err)
	for _, needed := range []string{"addc.cc.u32", "subc.cc.u32", "madc.lo.cc.u32", "madc.hi.cc.u32"} {
		if !strings.Contains(string(ptx), needed) {
			t.Fatalf("the PTX has no %s", needed)
		}
	}
	got, want := chainCases()
	for i := range got {
		c := &got[i]
		interpretPTX(t, string(ptx), device.Bytes(c.short[:]), device.Bytes(c.usual[:]), device.Bytes(c.long[:]))
	}
	expectSame(t, "chains", got, want)
}

// interpretPTX runs a kernel without branches. An address is a buffer's index above a 32-bit offset.
func interpretPTX(t *testing.T, ptx string, buffers ...[]byte) {
	registers, carry := map[string]uint64{}, uint64(0)
	for i := range buffers {
		registers[driver.EntryPoint+"_param_"+strconv.Itoa(i)] = uint64(i) << 32
	}
	read := func(operand string) (sum uint64) {
		for term := range strings.SplitSeq(operand, "+") {
			value, written := registers[term]
			if !written {
				literal, err := strconv.ParseInt(term, 0, 64)
				check(t, err)
				value = uint64(literal)
			}
			sum += value
		}
		return sum
	}
	word := func(operand string) uint64 { return uint64(uint32(read(operand))) }
	memory := func(operand string) []byte { return buffers[read(operand)>>32][word(operand):] }

	for _, fields := range ptxInstructions(ptx) {
		op, x := fields[0], fields[1:]
		parts := strings.Split(op, ".")
		in := uint64(0)
		if strings.HasSuffix(parts[0], "c") {
			in = carry
		}
		var wide uint64
		switch strings.TrimSuffix(parts[0], "c") + "." + parts[len(parts)-1] {
		case "ld.u64", "cvta.u64", "mov.u32", "mov.b32":
			registers[x[0]] = read(x[1])
			continue
		case "st.u32":
			binary.LittleEndian.PutUint32(memory(x[0]), uint32(read(x[1])))
			continue
		case "ld.u32":
			wide = uint64(binary.LittleEndian.Uint32(memory(x[1])))
		case "and.b32":
			wide = word(x[1]) & word(x[2])
		case "add.u32":
			wide = word(x[1]) + word(x[2]) + in
		case "sub.u32":
			wide = word(x[1]) - word(x[2]) - in
		case "mad.u32":
			product := word(x[1]) * word(x[2])
			wide = map[string]uint64{"lo": product << 32 >> 32, "hi": product >> 32}[parts[1]] + word(x[3]) + in
		default:
			t.Fatalf("the interpreter does not know %q", fields)
		}
		registers[x[0]] = uint64(uint32(wide))
		if slices.Contains(parts, "cc") {
			carry = wide >> 32 & 1
		}
	}
}

// ptxInstructions returns the mnemonic and operands of each instruction in the entry point.
func ptxInstructions(ptx string) (instructions [][]string) {
	_, body, _ := strings.Cut(ptx, "{")
	for line := range strings.Lines(body) {
		line, _, _ = strings.Cut(line, "//")
		for statement := range strings.SplitSeq(line, ";") {
			fields := strings.FieldsFunc(statement, func(r rune) bool { return strings.ContainsRune(" \t\n,[]{}", r) })
			if len(fields) > 1 && fields[0] != ".reg" {
				instructions = append(instructions, fields)
			}
		}
	}
	return instructions
}
