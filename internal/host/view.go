// Package host holds the CPU body of each operation. Callers have checked the
// arguments, and no result is empty.
package host

import (
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// View is a strided tensor in host memory. Data is its whole storage, aligned for its type.
type View struct {
	Data []byte
	Type dtype.Type
	layout.Layout
}
