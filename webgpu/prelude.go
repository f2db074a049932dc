package webgpu

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/driver"
)

var (
	//go:embed wgsl/common.wgsl
	commonSource string
	//go:embed wgsl/int64_native.wgsl
	nativeInt64Source string
	//go:embed wgsl/int64_emulated.wgsl
	emulatedInt64Source string
	//go:embed wgsl/float64.wgsl
	float64Source string
	//go:embed wgsl/transfer.wgsl
	transferSource string
)

const (
	// emulatedWidth is that of the subgroups which exchange values through workgroup memory.
	emulatedWidth = 32
	// widestSubgroup is the most that kernels are written for.
	widestSubgroup = 64
)

// subgroups is one way to give a kernel its lanes.
type subgroups struct{ declarations, params, setup string }

var (
	deviceSubgroups = subgroups{
		declarations: "fn shuffle(x: u32, source: u32) -> u32 { return subgroupShuffle(x, source); }",
		params:       ", @builtin(subgroup_invocation_id) own: u32, @builtin(subgroup_id) id: u32, @builtin(subgroup_size) width: u32",
		setup:        "lane = own; subgroup = id; subgroup_width = width;",
	}
	// singleLanes serves a kernel that leaves no workgroup memory to exchange values in.
	singleLanes = subgroups{
		declarations: "fn shuffle(x: u32, source: u32) -> u32 { return x; }",
		setup:        "subgroup = index; subgroup_width = 1u;",
	}
)

func emulatedSubgroups(threads int) subgroups {
	return subgroups{
		declarations: fmt.Sprintf(`var<workgroup> lanes: array<u32, %d>;
fn shuffle(x: u32, source: u32) -> u32 {
	workgroupBarrier();
	lanes[local_index] = x;
	workgroupBarrier();
	return lanes[local_index - lane + source];
}`, threads),
		setup: fmt.Sprintf("lane = index %% %[1]du; subgroup = index / %[1]du; subgroup_width = %[1]du;", emulatedWidth),
	}
}

func (d *device) subgroupsFor(p *driver.Program) subgroups {
	switch threads := groupThreads(p); {
	case !p.Needs.Subgroups:
		return subgroups{}
	case d.ownSubgroups:
		return deviceSubgroups
	case p.SharedMemory+wordSize*threads <= d.info.Capabilities.MaxSharedMemory:
		return emulatedSubgroups(threads)
	}
	return singleLanes
}

// loopWatch runs a loop of two rounds after the kernel. A device that cuts loops
// short keeps one budget for all of them, so this one is cut if any was.
const loopWatch = `var rounds = 0u;
	while rounds < launch[0][%d] { rounds++; }
	if rounds != 2u { watch = launch[0][%d]; }`

const entryPoint = `
@compute @workgroup_size(%d)
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) id_in_grid: vec3<u32>%s) {
	local_index = index;
	group_id = id_in_grid;
	zeros = launch[0].xy;
	%s
	run();
	%s
}
`

var wideLiteral = regexp.MustCompile(`\b\d+lu\b`)

// assemble completes a kernel's body with what it calls, in the forms that the device has.
func (d *device) assemble(p *driver.Program, body string) string {
	parts := []string{body, commonSource, nativeInt64Source}
	if !d.has(featureInt64) {
		parts[2] = emulatedInt64Source
		parts[0] = wideLiteral.ReplaceAllStringFunc(body, func(literal string) string {
			n, _ := strconv.ParseUint(strings.TrimSuffix(literal, "lu"), 10, 64) // the printer wrote it
			return fmt.Sprintf("U64(%du, %du)", uint32(n), n>>32)
		})
	}
	if p.Needs.Float64 {
		parts = append(parts, float64Source)
	}
	lanes, watch := d.subgroupsFor(p), ""
	if d.watch != nil {
		parts = append(parts, fmt.Sprintf("@group(0) @binding(%d) var<storage, read_write> watch: u32;", len(p.Writes)+1))
		watch = fmt.Sprintf(loopWatch, watchRoundsWord, kernelWord)
	}
	return strings.Join(append(parts, lanes.declarations, fmt.Sprintf(entryPoint, groupThreads(p), lanes.params, lanes.setup, watch)), "\n")
}

const widthProbe = `@group(0) @binding(0) var<storage, read_write> answer: atomic<u32>;
@compute @workgroup_size(128)
fn main(@builtin(subgroup_size) width: u32) { atomicMax(&answer, width); }`

// measureSubgroups asks a kernel for their width, which this version of the library does not tell.
func (d *device) measureSubgroups() error {
	k, err := d.compile(widthProbe, "main", 1, false, driver.ErrKernelFailed)
	if err != nil {
		return err
	}
	defer k.release()
	s, done, answer := &stream{d, new(verdict)}, &event{device: d}, make(hostMemory, wordSize)
	word := driver.Range{Memory: d.nothing, Size: wordSize}
	k.name, k.foreign = "the probe for subgroups", true
	err = cmp.Or(s.Launch(k, &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{word}}), s.Download(&answer, 0, word), s.Record(done))
	if err == nil {
		err = done.Wait()
	}
	d.info.SIMDWidth = int(binary.LittleEndian.Uint32(answer))
	if d.ownSubgroups = d.info.SIMDWidth <= widestSubgroup; !d.ownSubgroups {
		d.info.SIMDWidth = emulatedWidth
	}
	return err
}
