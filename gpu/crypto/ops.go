// Package crypto holds the batch cryptography that a session's Crypto method returns.
//
// Results are exact, and the same on every backend. A call on host slices
// streams them through bounded device memory; in a session opened under Auto it
// runs on the CPU where that is faster.
//
// The code has not been audited, and does not promise constant time on a GPU.
package crypto

import "github.com/puregpu/puregpu/gpu/device"

// Ops is the cryptographic operations of one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }
