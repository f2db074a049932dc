package driver

import "context"

// SandboxedKernel is a program that the CPU runs a whole launch at a time.
type SandboxedKernel interface {
	// Run may be called from several goroutines. It stops early once ctx has ended.
	Run(ctx context.Context, groups [3]int, buffers [][]byte, args []byte) error
	Close() error
}

// Interrupter is implemented by a Device that can cut its work short.
type Interrupter interface {
	// Interrupt announces Close, and returns at once. Work that is queued or running may then fail.
	Interrupt()
}
