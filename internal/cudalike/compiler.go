package cudalike

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/dl"
)

// Compiler is NVRTC or hiprtc, with a cache of what it makes.
type Compiler struct {
	*Library
	cache   *diskcache.Cache
	release string
}

// Job is one compilation.
type Job struct {
	// Name stands for the source in the compiler's log.
	Name    string
	Source  []byte
	Options []string
	// Size and Fetch are the functions that hand over the code.
	Size, Fetch Function
}

// BindCompiler loads a compiler. Its symbols include those of [CompilerSymbols].
// The release tells its cached results from those of others with the same version.
func BindCompiler(names []string, symbols Symbols, release string, cache *diskcache.Cache) (c *Compiler, err error) {
	var api *Library
	dl.KeepSignalHandlers(func() { api, err = Bind(names, symbols, explainCompiler) })
	if err != nil {
		return nil, err
	}
	var major, minor int32
	if err := api.Call(compilerVersion, uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor))); err != nil {
		return nil, fmt.Errorf("%w: %s does not tell its version", driver.ErrBackendNotAvail, api.Name)
	}
	return &Compiler{api, cache, fmt.Sprintf("%q %d.%d %q", api.Name, major, minor, release)}, nil
}

func explainCompiler(l *Library, f Function, code Result) error {
	return fmt.Errorf("%w: %s: %s (%d)", driver.ErrKernelFailed, l.Symbols[f], dl.String(l.Procs[compilerErrorString].Call(uintptr(code))), code)
}

// Build gives load the job's code: from the cache, or compiled afresh if there
// is none or load refuses it.
func (c *Compiler) Build(job Job, load func(code []byte) error) error {
	key := fmt.Sprintf("%s %s %q %x", c.Symbols[job.Fetch], c.release, job.Options, sha256.Sum256(job.Source))
	if code, ok := c.cache.Get(key); ok && len(code) > 0 {
		if err := load(code); !errors.Is(err, driver.ErrKernelFailed) || errors.Is(err, driver.ErrDeviceLost) {
			return err
		}
	}
	var code []byte
	var err error
	dl.KeepSignalHandlers(func() { code, err = c.compile(job) })
	if err != nil {
		return err
	}
	_ = c.cache.Put(key, code) // a miss next time is harmless
	return load(code)
}

func (c *Compiler) compile(job Job) (code []byte, err error) {
	if bytes.IndexByte(job.Source, 0) >= 0 {
		return nil, fmt.Errorf("%w: the source holds a NUL, so it is not text", driver.ErrKernelFailed)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinned := func(text string) uintptr {
		terminated := []byte(text + "\x00")
		pinner.Pin(&terminated[0])
		return uintptr(unsafe.Pointer(&terminated[0]))
	}
	options := make([]uintptr, len(job.Options)+1)
	for i, option := range job.Options {
		options[i] = pinned(option)
	}

	var program uintptr
	// Ending in a line break keeps a source from being empty, which hiprtc refuses without a log.
	source := pinned(string(job.Source) + "\n")
	if err := c.Call(createProgram, uintptr(unsafe.Pointer(&program)), source, pinned(job.Name), 0, 0, 0); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Call(destroyProgram, uintptr(unsafe.Pointer(&program)))) }()
	if err := c.Call(compileProgram, program, uintptr(len(job.Options)), uintptr(unsafe.Pointer(&options[0]))); err != nil {
		log, logErr := c.fetch(program, programLogSize, programLog)
		return nil, errors.Join(fmt.Errorf("%w: %s", err, strings.TrimSpace(CString(log))), logErr)
	}
	return c.fetch(program, job.Size, job.Fetch)
}

func (c *Compiler) fetch(program uintptr, getSize, get Function) ([]byte, error) {
	var size uintptr
	if err := c.Call(getSize, program, uintptr(unsafe.Pointer(&size))); err != nil || size == 0 {
		return nil, err
	}
	contents := make([]byte, size+1) // with room for a NUL that the size may leave out
	return contents[:size], c.Call(get, program, uintptr(unsafe.Pointer(&contents[0])))
}
