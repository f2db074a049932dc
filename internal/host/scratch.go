package host

import "sync"

const (
	// blockElements is the size of the pieces in which values are converted or
	// gathered, so that they stay in the nearest caches.
	blockElements = 4096
	blockBytes    = blockElements * 8

	// workspaceBytes bounds what one goroutine needs for a product or a reduction.
	workspaceBytes = 2 << 20
)

// Go starts allocations of these sizes on a page, which aligns them for any vector.
var (
	blocks     pool[[3][blockBytes]byte]
	workspaces pool[[workspaceBytes]byte]
)

// pool reuses values of T, whose contents are undefined.
type pool[T any] struct{ free sync.Pool }

func (p *pool[T]) get() *T {
	if value, ok := p.free.Get().(*T); ok {
		return value
	}
	return new(T)
}

func (p *pool[T]) put(value *T) { p.free.Put(value) }
