package host

// Messages is a batch of byte strings: a list, pieces of Data between offsets, or rows of Data.
type Messages struct {
	Count   int
	List    [][]byte
	Data    []byte
	Offsets []int
	// A row ends early where Data does.
	Start, Length, Stride int
}

// Pieces returns data in pieces of a positive length, of which the last may be shorter.
func Pieces(data []byte, length int) Messages {
	length = min(length, max(len(data), 1))
	return Messages{Count: (len(data) + length - 1) / length, Data: data, Length: length, Stride: length}
}

// IsRows reports whether the messages are evenly spaced.
func (m *Messages) IsRows() bool { return m.List == nil && m.Offsets == nil }

// At returns message i.
func (m *Messages) At(i int) []byte {
	switch {
	case m.List != nil:
		return m.List[i]
	case m.Offsets != nil:
		return m.Data[m.Offsets[i]:m.Offsets[i+1]]
	}
	start := m.Start + i*m.Stride
	return m.Data[start:min(start+m.Length, len(m.Data))]
}

// Range returns count messages from first on.
func (m Messages) Range(first, count int) Messages {
	switch m.Count = count; {
	case m.List != nil:
		m.List = m.List[first:]
	case m.Offsets != nil:
		m.Offsets = m.Offsets[first:]
	default:
		m.Start += first * m.Stride
	}
	return m
}

// TypicalLength returns the mean length of a few messages from all over the batch.
func (m *Messages) TypicalLength() int {
	const maxSamples = 61
	samples, total := min(m.Count, maxSamples), 0
	for i := range samples {
		total += len(m.At(i * m.Count / samples))
	}
	return total / max(samples, 1)
}
