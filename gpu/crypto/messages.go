package crypto

import (
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/host"
)

// Messages is a batch of byte strings in Go memory, in one of four layouts. It
// refers to that memory and copies none. The zero value is an empty batch, and a
// layout that makes no sense is an error of the call that gets it.
type Messages struct {
	batch host.Messages
	err   error
}

// List is a slice for each message.
func List(messages [][]byte) Messages {
	return Messages{batch: host.Messages{Count: len(messages), List: messages}}
}

// Flat is messages of one length that follow each other in data.
func Flat(data []byte, length int) Messages {
	if length > 0 && len(data)%length != 0 {
		return Messages{err: errs.BadArgument("%d bytes are not whole messages of %d", len(data), length)}
	}
	return Chunks(data, length)
}

// Chunks is Flat, but the last message may be shorter.
func Chunks(data []byte, length int) Messages {
	if length <= 0 {
		return Messages{err: errs.BadArgument("the length of a message is %d, and must be positive", length)}
	}
	return Messages{batch: host.Pieces(data, length)}
}

// Packed is messages of any lengths in one buffer: message i is data[offsets[i]:offsets[i+1]].
func Packed(data []byte, offsets []int) Messages {
	return Messages{batch: host.Messages{Count: max(len(offsets)-1, 0), Data: data, Offsets: offsets}}
}

// Len returns the number of messages.
func (m Messages) Len() int { return m.batch.Count }

func (m *Messages) check() error {
	previous := 0
	for i, offset := range m.batch.Offsets {
		if offset < previous || offset > len(m.batch.Data) {
			return errs.BadArgument("offset %d is %d, which is not from %d to %d", i, offset, previous, len(m.batch.Data))
		}
		previous = offset
	}
	return m.err
}
