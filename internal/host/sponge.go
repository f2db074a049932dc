package host

import (
	"context"
	"crypto/sha3"
	"encoding/binary"
	"runtime"

	legacy "golang.org/x/crypto/sha3"

	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/simd"
)

// Sponge is SHA3-256, Keccak-256 or a SHAKE, by the constants of package keccak.
type Sponge struct {
	Rate   int
	Suffix byte
}

var keccakStates pool[simd.KeccakStates]

// Hash is a Hasher. It gives each SIMD lane a message, and the library what is too little or too long for that.
func (s Sponge) Hash(ctx context.Context, digests []byte, messages Messages) error {
	lanes := vector.KeccakLanes()
	if runtime.GOOS == "darwin" && runtime.GOARCH == "arm64" && s.Suffix != keccak.LegacySuffix {
		lanes = 1 // there the standard library has the SHA-3 instructions
	}
	return hashOnAllCores(ctx, digests, messages, lanes, func(b *digestsOf, start, end int) {
		if lanes > 1 && end-start > 1 {
			s.inLanes(ctx, b, start, end)
			return
		}
		for i := start; i < end && ctx.Err() == nil; i++ {
			s.inLibrary(ctx, b.digest(i), b.At(i))
		}
	})
}

func (s Sponge) inLibrary(ctx context.Context, digest, message []byte) {
	switch {
	case s.Suffix == keccak.LegacySuffix:
		sum(ctx, legacy.NewLegacyKeccak256(), digest, message)
	case s.Suffix == keccak.SHA3Suffix && len(message) <= hashPiece:
		*(*[32]byte)(digest) = sha3.Sum256(message)
	case s.Suffix == keccak.SHA3Suffix:
		sum(ctx, sha3.New256(), digest, message)
	case s.Rate == keccak.Rate128:
		extend(ctx, sha3.NewSHAKE128(), digest, message)
	default:
		extend(ctx, sha3.NewSHAKE256(), digest, message)
	}
}

// spongeLane is what is left to do for one message. It is idle once digest is empty.
type spongeLane struct {
	message, digest []byte
	squeezing       bool
}

// inLanes gives a lane the next message as soon as it is idle, so that lengths may differ freely.
func (s Sponge) inLanes(ctx context.Context, b *digestsOf, next, end int) {
	states := keccakStates.get()
	defer keccakStates.put(states)
	var all [simd.MaxKeccakLanes]spongeLane
	lanes := all[:vector.KeccakLanes()]
	for allIdle := true; ctx.Err() == nil; {
		if allIdle { // as ever with messages of one length, and much quicker than a column at a time
			clear(states.Words[:])
		}
		busy := false
		for column := range lanes {
			lane := &lanes[column]
			for ; len(lane.digest) == 0 && next < end; next++ {
				if message := b.At(next); len(message)+b.size > maxLaneBytes {
					s.inLibrary(ctx, b.digest(next), message)
				} else {
					*lane = spongeLane{message: message, digest: b.digest(next)}
					for i := 0; !allIdle && i < len(states.Words); i++ {
						states.Words[i][column] = 0
					}
				}
			}
			if len(lane.digest) > 0 {
				busy = true
				s.absorb(states, column, lane)
			}
		}
		if !busy {
			return
		}
		vector.Keccak(states)
		allIdle = true
		for column := range lanes {
			s.squeeze(states, column, &lanes[column])
			allIdle = allIdle && len(lanes[column].digest) == 0
		}
	}
}

func (s Sponge) absorb(states *simd.KeccakStates, column int, lane *spongeLane) {
	if lane.squeezing {
		return
	}
	column &= simd.MaxKeccakLanes - 1 // spares the bounds checks
	block, word := lane.message[:min(len(lane.message), s.Rate)], 0
	lane.message, lane.squeezing = lane.message[len(block):], len(block) < s.Rate
	for ; len(block) >= 8; block, word = block[8:], word+1 {
		states.Words[word][column] ^= binary.LittleEndian.Uint64(block)
	}
	if lane.squeezing {
		last := uint64(s.Suffix)
		for i := len(block) - 1; i >= 0; i-- {
			last = last<<8 | uint64(block[i])
		}
		states.Words[word][column] ^= last
		states.Words[s.Rate/8-1][column] ^= keccak.LastBit
	}
}

func (s Sponge) squeeze(states *simd.KeccakStates, column int, lane *spongeLane) {
	if !lane.squeezing {
		return
	}
	column &= simd.MaxKeccakLanes - 1
	block, word := lane.digest[:min(len(lane.digest), s.Rate)], 0
	lane.digest = lane.digest[len(block):]
	for ; len(block) >= 8; block, word = block[8:], word+1 {
		binary.LittleEndian.PutUint64(block, states.Words[word][column])
	}
	for i := range block {
		block[i] = byte(states.Words[word][column] >> (8 * i))
	}
}
