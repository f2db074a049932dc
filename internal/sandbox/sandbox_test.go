package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/driver"
)

func sized(text string) string { return string(binary.AppendUvarint(nil, uint64(len(text)))) + text }

func section(id byte, entries ...string) string {
	return string([]byte{id}) + sized(string([]byte{byte(len(entries))})+strings.Join(entries, ""))
}

const (
	preamble = "\x00asm\x01\x00\x00\x00"
	onePage  = "\x00\x01"
)

// assemble returns a module whose entry point has the given instructions.
func assemble(memory, instructions string) []byte {
	return []byte(preamble + section(typeSection, "\x60\x03\x7f\x7e\x7e\x00") + section(functionSection, "\x00") +
		section(memorySection, memory) + section(globalSection, "\x7f\x01\x41\x00\x0b") +
		section(exportSection, sized("memory")+"\x02\x00", sized("__stack_pointer")+"\x03\x00", sized(driver.EntryPoint)+"\x00\x00") +
		section(codeSection, sized("\x00"+instructions+"\x0b")))
}

// firstBuffer and secondBuffer push an address from the launch record.
const firstBuffer, secondBuffer = "\x20\x00\x28\x02\x10", "\x20\x00\x28\x02\x14"

type heapMemory []byte

func (m heapMemory) Bytes() []byte { return m }
func (heapMemory) Free() error     { return nil }

func onHeap(size int) (driver.HostMemory, error) { return make(heapMemory, size), nil }

func run(t *testing.T, code []byte, buffers ...[]byte) error {
	m := Module{Name: "test", Code: code, Writes: []bool{true, false}, MemoryLimit: 1 << 20, TimeLimit: 200 * time.Millisecond, Untrusted: true}
	k, err := m.Open(onHeap)
	if err != nil {
		return err
	}
	return errors.Join(k.Run(t.Context(), [3]int{1, 1, 1}, buffers, nil), k.Close())
}

func TestMisbehaviourIsAnError(t *testing.T) {
	t.Setenv("PUREGPU_CACHE", "off")
	// The entry point calls itself twice, with first+1, until that is 60.
	const again = "\x20\x00\x20\x01\x42\x01\x7c\x20\x02\x10\x00"
	for cause, code := range map[string][]byte{
		"unreachable":        assemble(onePage, "\x00"),
		"past its limit of":  assemble(onePage, "\x03\x40\x0c\x00\x0b"),
		"ran past its limit": assemble(onePage, "\x20\x01\x42\x3c\x51\x0d\x00"+again+again),
		"nested too deeply":  assemble(onePage, again),
		"shared memory":      assemble(onePage, "\x41\x00\x41\x00\x42\x7f\xfe\x01\x02\x00\x1a"),
		"bulk-memory":        assemble(onePage, "\x41\x00\x41\x00\x41\x00\xfc\x0b\x00"),
		"limit is 1048576":   assemble("\x00\x7f", ""),
		"memory is shared":   assemble("\x03\x01\x01", ""),
		"does not export":    []byte(preamble),
		"__stack_pointer":    bytes.Replace(assemble(onePage, ""), []byte("__stack"), []byte("__other"), 1),
		"has imports":        []byte(preamble + section(2, sized("wasi_snapshot_preview1")+sized("fd_write")+"\x00\x00")),
		"start function":     []byte(preamble + "\x08\x01\x00"),
		"has a table":        []byte(preamble + section(tableSection, "\x70\x00\xff\xff\xff\x3f")),
		"count is larger":    []byte(preamble + "\x01\x05\xff\xff\xff\xff\x0f"),
		"local variables":    []byte(preamble + section(codeSection, sized("\x01\xff\xff\xff\xff\x0f\x7f\x0b"))),
	} {
		if err := run(t, code); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestMemoryDoesNotGrow(t *testing.T) {
	t.Setenv("PUREGPU_CACHE", "off")
	result := make([]byte, 4)
	err := run(t, assemble(onePage, firstBuffer+"\x41\x01\x40\x00\x36\x00\x00"), result)
	if err != nil || int32(binary.LittleEndian.Uint32(result)) != -1 {
		t.Errorf("memory.grow gave %v, %v", result, err)
	}
}

// store7 sets the first buffer's byte 0 and the second's byte 1. copyAcross copies the second's byte 0 to the first's byte 1.
const (
	store7     = firstBuffer + "\x41\x07\x3a\x00\x00" + secondBuffer + "\x41\x07\x3a\x00\x01"
	copyAcross = firstBuffer + secondBuffer + "\x2d\x00\x00\x3a\x00\x01"
)

func TestOnlyWrittenBuffersChangeAndOverlapsHold(t *testing.T) {
	t.Setenv("PUREGPU_CACHE", "off")
	for _, c := range []struct {
		written, read [2]int
		trap, want    string
	}{
		{[2]int{1, 3}, [2]int{4, 6}, "", "a\x07edefg"},
		{[2]int{1, 3}, [2]int{1, 6}, "", "a\x07\x07defg"},
		{[2]int{1, 6}, [2]int{3, 5}, "", "a\x07dd\x07fg"},
		{[2]int{3, 6}, [2]int{0, 4}, "", "abc\x07afg"},
		{[2]int{1, 3}, [2]int{4, 6}, "\x00", "abcdefg"},
	} {
		all := []byte("abcdefg")
		err := run(t, assemble(onePage, store7+copyAcross+c.trap), all[c.written[0]:c.written[1]], all[c.read[0]:c.read[1]])
		if string(all) != c.want || (err != nil) != (c.trap != "") {
			t.Errorf("%+v gave %q, %v", c, all, err)
		}
	}
}

func needCompiler(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("wazero may have no compiler here")
	}
}

func TestEveryWorkerGetsAnInstance(t *testing.T) {
	needCompiler(t)
	t.Setenv("PUREGPU_CACHE", "off")
	k, err := Module{Code: assemble(onePage, "")}.Open(onHeap)
	if err != nil {
		t.Fatal(err)
	}
	instances, err := k.(*kernel).staff(&arena{memory: make(heapMemory, 2*pageSize)}, 3)
	if err := errors.Join(err, k.Close()); err != nil || len(instances) != 3 {
		t.Errorf("got %d instances, %v", len(instances), err)
	}
}

// wazero's own checksum leaves out the offsets of the functions, and the counts by which it allocates.
func TestCompiledCodeIsCachedAndDamageIsHarmless(t *testing.T) {
	needCompiler(t)
	dir, scratch := t.TempDir(), t.TempDir()
	t.Setenv("PUREGPU_CACHE", dir)
	t.Setenv("TMPDIR", scratch)
	entryAfterRun := func() (path string, info fs.FileInfo) {
		t.Helper()
		written := make([]byte, 2)
		if err := run(t, assemble(onePage, store7), written, make([]byte, 2)); err != nil || written[0] != 7 {
			t.Fatalf("got %v, %v", written, err)
		}
		entries, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
		if left, _ := os.ReadDir(scratch); len(entries) != 1 || len(left) > 0 {
			t.Fatalf("the cache holds %v, and the temporary folder %v", entries, left)
		}
		info, _ = os.Stat(entries[0])
		return entries[0], info
	}
	path, first := entryAfterRun()
	if _, second := entryAfterRun(); !os.SameFile(first, second) {
		t.Error("the module was compiled again")
	}
	sound, _ := os.ReadFile(path)
	start := bytes.Index(sound, []byte("WAZEVO"))
	for at := start; at < start+40; at += 3 {
		damaged := bytes.Clone(sound)
		damaged[at] ^= 0x40
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		entryAfterRun()
		if now, _ := os.ReadFile(path); bytes.Equal(now, damaged) {
			t.Errorf("damage at byte %d went unnoticed", at)
		}
	}
}
