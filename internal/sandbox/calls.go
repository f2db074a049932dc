package sandbox

import (
	"context"
	"errors"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxCallDepth bounds the machine stack, which lies outside a module's memory.
const maxCallDepth = 128

// depthKey leads to the depth of one instance's calls.
type depthKey struct{}

// callWatcher stops an untrusted module at a call. wazero looks at the context
// only in loops, and calls alone can go on for ever. It turns the panics into errors.
type callWatcher struct{}

func (w callWatcher) NewFunctionListener(api.FunctionDefinition) experimental.FunctionListener {
	return w
}

func (callWatcher) Before(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, _ experimental.StackIterator) {
	depth := ctx.Value(depthKey{}).(*int)
	if *depth++; *depth > maxCallDepth {
		panic(errors.New("its calls are nested too deeply"))
	}
	if err := ctx.Err(); err != nil {
		panic(err)
	}
}

func (callWatcher) After(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64) {
	*ctx.Value(depthKey{}).(*int)--
}

func (callWatcher) Abort(context.Context, api.Module, api.FunctionDefinition, error) {}
