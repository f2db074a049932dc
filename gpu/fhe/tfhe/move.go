package tfhe

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
)

func (e *Evaluator) produceOnDevice(q device.Queue, en encoding, count int, fill func(out device.Span) error) (*Ciphertexts, error) {
	buffer, err := q.Scratch(count * e.parameters.sampleSize())
	if err != nil {
		return nil, err
	}
	if err := fill(buffer.Span()); err != nil {
		return nil, cmp.Or(q.Fail(err), buffer.Close())
	}
	return &Ciphertexts{family: e.family, encoding: en, count: count, onDevice: true, span: buffer.Span(), owner: buffer}, nil
}

// Upload returns a copy on the device of ciphertexts in Go memory. It lasts until it is closed, or its scope ends.
func (e *Evaluator) Upload(c *Ciphertexts) (*Ciphertexts, error) {
	q, err := e.begin("Upload", c)
	if err != nil {
		return nil, err
	}
	if c.onDevice {
		return nil, q.Fail(errs.BadArgument("the ciphertexts are on a device already"))
	}
	return e.produceOnDevice(q, c.encoding, c.count, func(out device.Span) error { return q.Write(out, device.Bytes(c.words)) })
}

// Download waits for ciphertexts on the device, and returns a copy in Go memory. It returns those in Go memory as they are.
func (e *Evaluator) Download(c *Ciphertexts) (*Ciphertexts, error) {
	q, err := e.begin("Download", c)
	if err != nil {
		return nil, err
	} else if !c.onDevice {
		return c, nil
	}
	out, err := e.newOnHost(c.encoding, c.count)
	if err == nil {
		err = q.Read(device.Bytes(out.words), c.span)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	return out, nil
}

// Join returns one batch of all the parts. With [Ciphertexts.Slice] it wires a circuit's layers together.
func (e *Evaluator) Join(first *Ciphertexts, rest ...*Ciphertexts) (*Ciphertexts, error) {
	parts := append([]*Ciphertexts{first}, rest...)
	q, err := e.begin("Join", parts...)
	if err != nil {
		return nil, err
	}
	joined, count := first.encoding, 0
	for _, part := range parts {
		joined.terms, count = max(joined.terms, part.terms), count+part.count
	}
	if first.onDevice {
		return e.produceOnDevice(q, joined, count, func(out device.Span) (err error) {
			for at := 0; len(parts) > 0 && err == nil; at, parts = at+parts[0].span.Size(), parts[1:] {
				err = q.Copy(out.Range(at, parts[0].span.Size()), parts[0].span)
			}
			return err
		})
	}
	out, err := e.newOnHost(joined, count)
	if err != nil {
		return nil, q.Fail(err)
	}
	at := 0
	for _, part := range parts {
		at += copy(out.words[at:], part.words)
	}
	return out, nil
}
