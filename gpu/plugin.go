package gpu

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/puregpu/puregpu/internal/plugin"
)

// PluginOptions limits what a plugin's kernels may do. The limits hold on the CPU alone.
type PluginOptions struct {
	// Untrusted lets TimeLimit and Session.Close stop even an endless loop, which makes
	// kernels several times slower. It also keeps them off GPUs, where nothing is sandboxed.
	Untrusted bool
	// AllowGPU lets an untrusted plugin run on GPUs all the same.
	AllowGPU bool
	// MemoryLimit is the most bytes for one launch, copies of its buffers included.
	// 0 means nearly 4 GiB, which is also the most, or 1 GiB with Untrusted.
	MemoryLimit int
	// TimeLimit is the longest that one launch may run. 0 means no limit, or 10 seconds
	// with Untrusted. Without Untrusted it is looked at only between groups of threads.
	TimeLimit time.Duration
}

type pluginKernel struct {
	*Kernel
	path   string
	origin *plugin.Plugin
}

var plugins struct {
	sync.Mutex
	kernels map[string]pluginKernel
}

// LoadPlugin makes the kernels in a file from "puregpu build -plugin" available
// to [LookupKernel], for every session. Only their CPU form is sandboxed: on a
// GPU they run with the rights of the driver.
//
// A name with no folder, such as "filter", is looked for as filter.pgpu in the
// folders of PUREGPU_PLUGIN_PATH, then of PLUGIN_PATH, then in the user's and the
// system's, which docs/plugins.md lists.
//
// Loading a file again, or a copy of it, replaces its kernels. Any other plugin
// with a kernel of the same name is refused.
func LoadPlugin(path string) error { return LoadPluginWith(path, PluginOptions{}) }

// LoadPluginWith is LoadPlugin with limits.
func LoadPluginWith(path string, options PluginOptions) error {
	found, err := plugin.Find(path)
	if err == nil {
		if err = loadPlugin(found, options); err != nil {
			err = fmt.Errorf("%s: %w", found, err)
		}
	}
	if err != nil {
		return &Error{Op: "LoadPlugin", Err: err}
	}
	return nil
}

func loadPlugin(path string, options PluginOptions) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	p, err := plugin.ReadFile(path)
	if err != nil {
		return err
	}
	kernels := map[string]pluginKernel{}
	for _, k := range p.Kernels {
		f, err := k.Function(plugin.Options(options))
		if err != nil {
			return err
		}
		kernels[k.Name] = pluginKernel{f, path, p}
	}

	plugins.Lock()
	defer plugins.Unlock()
	for name, earlier := range plugins.kernels {
		if _, clashes := kernels[name]; !clashes && earlier.path != path {
			kernels[name] = earlier
		} else if earlier.path != path && !reflect.DeepEqual(earlier.origin, p) {
			return fmt.Errorf("%w: the kernel %s is already loaded from %s", ErrInvalidArgument, name, earlier.path)
		}
	}
	plugins.kernels = kernels
	return nil
}

// LookupKernel returns a loaded plugin's kernel by its package's name and its own,
// as in "filter.Convolve". [Session.Launch] runs it.
func LookupKernel(name string) (*Kernel, error) {
	plugins.Lock()
	defer plugins.Unlock()
	if k, ok := plugins.kernels[name]; ok {
		return k.Kernel, nil
	}
	return nil, &Error{Op: "LookupKernel", Err: fmt.Errorf("%w: no loaded plugin has the kernel %q", ErrInvalidArgument, name)}
}

// PluginKernels returns the names of all loaded plugins' kernels, sorted.
func PluginKernels() []string {
	plugins.Lock()
	defer plugins.Unlock()
	return slices.Sorted(maps.Keys(plugins.kernels))
}
