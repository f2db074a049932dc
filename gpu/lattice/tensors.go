package lattice

import (
	"bytes"
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// EncapsulateTensor is EncapsulateBatch for rows of uint8 on the device. valid has
// a bool for each; where a key fails its check, it is false and the results are zeros.
func (k KEM) EncapsulateTensor(publicKeys *device.Tensor) (secrets, ciphertexts, valid *device.Tensor, err error) {
	q := k.queue.For("EncapsulateTensor")
	if k.set == nil {
		return nil, nil, nil, unknownSet(q)
	}
	op := &tensorOp{operation: k.set.encapsulation(), count: rowsIn(publicKeys)}
	results, err := op.run(q, op.take(q, &op.keys, "keys", publicKeys, op.keySize), seedSize, k.set.Ciphertext)
	return results[1], results[2], results[0], err
}

// DecapsulateTensor is DecapsulateBatch for rows of uint8 on the device. valid is as for EncapsulateTensor.
func (k KEM) DecapsulateTensor(privateKeys, ciphertexts *device.Tensor) (secrets, valid *device.Tensor, err error) {
	q := k.queue.For("DecapsulateTensor")
	if k.set == nil {
		return nil, nil, unknownSet(q)
	}
	op := &tensorOp{operation: k.set.decapsulation(), count: rowsIn(ciphertexts)}
	err = cmp.Or(op.take(q, &op.inputs, "ciphertexts", ciphertexts, op.inputSize), op.take(q, &op.keys, "keys", privateKeys, op.keySize))
	results, err := op.run(q, err, seedSize)
	return results[1], results[0], err
}

// VerifyTensor is VerifyBatch for rows of uint8 on the device, under one context, and gives a bool for each.
// The messages have one length, of up to 256 KiB.
func (s Signer) VerifyTensor(publicKeys, messages, signatures *device.Tensor, options VerifyOptions) (*device.Tensor, error) {
	q := s.queue.For("VerifyTensor")
	if s.scheme == nil {
		return nil, unknownSet(q)
	}
	op := &tensorOp{operation: s.scheme.verification(), count: rowsIn(signatures), context: bytes.Clone(options.Context)}
	err := cmp.Or(op.take(q, &op.inputs, "signatures", signatures, op.inputSize), op.take(q, &op.keys, "keys", publicKeys, op.keySize),
		op.take(q, &op.messages, "messages", messages, min(messages.Layout().Dims[1], batch.MaxDeviceMessage)))
	if len(options.Context) > maxContext {
		err = ErrInvalidContext
	} else if options.Contexts != nil || options.Internal {
		err = errs.BadArgument("on tensors the only option is Context")
	}
	results, err := op.run(q, err)
	return results[0], err
}

// tensorOp is a call whose lists are matrices of bytes.
type tensorOp struct {
	operation
	count                  int
	context                []byte
	keys, inputs, messages plan.Operand
	// valid says which items have results, whose columns are divided among parts.
	valid plan.Operand
	parts []plan.Operand
}

func rowsIn(t *device.Tensor) int { return t.Layout().Dims[0] }

// take checks a matrix, and sets an operand to it.
func (op *tensorOp) take(q device.Queue, to *plan.Operand, noun string, t *device.Tensor, width int) error {
	if err := q.Check(t); err != nil {
		return err
	}
	shape := t.Shape()
	if t.DType() != dtype.Uint8 || len(shape) != 2 || shape[1] != width || shape[0] != op.count && (shape[0] != 1 || to != &op.keys) {
		return errs.BadArgument("the %s are %s, not %d rows of %d uint8", noun, t.Describe(), op.count, width)
	}
	*to = plan.Of(t)
	return nil
}

// run returns the tensor of verdicts, and one of each width, unless the arguments gave an error.
func (op *tensorOp) run(q device.Queue, err error, widths ...int) (results [3]*device.Tensor, _ error) {
	if !op.public {
		q = q.Secret()
	}
	produce := func(t dtype.Type, sizes ...int) (*device.Tensor, error) {
		shape, err := layout.Dense(sizes...)
		if err != nil {
			return nil, err
		}
		return plan.Uninitialized(q, t, &shape)
	}
	if err == nil {
		results[0], err = produce(dtype.Bool, op.count)
	}
	for i := 0; i < len(widths) && err == nil; i++ {
		results[1+i], err = produce(dtype.Uint8, op.count, widths[i])
		op.parts = append(op.parts, plan.Of(results[1+i]))
	}
	if op.valid = plan.Of(results[0]); err == nil {
		err = op.queue(q)
	}
	if err != nil {
		for _, result := range results {
			plan.Free(result)
		}
		return [3]*device.Tensor{}, q.Fail(err)
	}
	return results, nil
}

func (op *tensorOp) queue(q device.Queue) (err error) {
	var temps plan.Temps
	defer temps.Close()
	writes, reads := []*plan.Operand{&op.valid}, []*plan.Operand{&op.keys, &op.inputs, &op.messages}
	for i := range op.parts {
		writes = append(writes, &op.parts[i])
	}
	for _, o := range reads {
		if q.OnHost() && o.Dims[1] > 1 && o.Strides[1] != 1 { // CIRCL takes a row as a slice
			if *o, err = temps.Packed(q, dtype.Uint8, *o); err != nil {
				return err
			}
		}
	}
	const stepsPerItem = 1 << 16
	return plan.RunMany(q, op, plan.Cost{Steps: plan.Times(op.count, stepsPerItem)}, writes, reads...)
}

// hostRows returns count rows of a matrix from first on, its only one, or none if it is absent.
func hostRows(o *plan.Operand, first, count int) [][]byte {
	if o.Dims[0] <= 1 {
		first, count = 0, o.Dims[0]
	}
	rows := make([][]byte, count)
	for i := 0; i < count && o.Dims[1] > 0; i++ {
		rows[i] = o.Data[o.Offset+(first+i)*o.Strides[0]:][:o.Dims[1]]
	}
	return rows
}

func (op *tensorOp) OnHost(ctx context.Context) (err error) {
	const perJob = 4096
	for first := 0; first < op.count && err == nil; first += perJob {
		count := min(perJob, op.count-first)
		in := &items{
			count: count, keys: hostRows(&op.keys, first, count), inputs: hostRows(&op.inputs, first, count),
			messages: hostRows(&op.messages, first, count), contexts: [][]byte{op.context},
		}
		out := op.newOutcomes(in)
		err = op.runOnHost(ctx, out, in, count, itself)
		batch.ForEach(count, func(i int) {
			if op.valid.Data[first+i] = 0; out.errs[i] == nil {
				op.valid.Data[first+i] = 1
			}
			result := out.result(i)
			for _, part := range op.parts {
				result = result[copy(part.Data[(first+i)*part.Dims[1]:][:part.Dims[1]], result):]
			}
			clear(out.result(i))
		})
	}
	return err
}

func (op *tensorOp) OnDevice(q device.Queue) error {
	shape, prefix := jobShape{count: op.count, sharedKey: op.keys.Dims[0] < op.count}, frame(nil, op.context)
	textSize := 0
	if op.messages.Rank > 0 {
		textSize = len(prefix) + op.messages.Dims[1]
	}
	var verdict, zeros, one, texts pq.Field
	inner := op.operation
	inner.onDevice = func(w *workspace) pipeline {
		verdict, zeros, one = w.perItem(wordSize), w.forAll(max(op.resultSize, wordSize)), w.forAll(wordSize)
		texts = w.perItem(textSize)
		return op.onDevice(w)
	}
	return inner.inWorkspace(q, shape, func(w *workspace) error {
		w.zero(zeros, 1)
		w.upload(one, 1, [][]byte{{1}})
		w.prepareTexts(texts, prefix, textSize)
		for first := 0; first < op.count && w.err == nil; first += w.capacity {
			w.begin(first, min(w.capacity, op.count-first))
			w.copyIn(w.key, 0, w.keyCount, op.keys)
			w.copyIn(w.input, 0, w.count, op.inputs)
			w.copyIn(texts, len(prefix), w.count, op.messages)
			w.uploadRandomness(nil)
			w.compute()
			w.move(w.count, verdict, one)
			w.moveWhen(w.count, verdict, zeros.Part(0, wordSize), w.fault)
			w.moveWhen(w.count, w.result, zeros.Part(0, op.resultSize), w.fault)
			w.copyOut(op.valid, verdict, 0)
			offset := 0
			for _, part := range op.parts {
				w.copyOut(part, w.result, offset)
				offset += part.Dims[1]
			}
		}
		return w.err
	})
}

// prepareTexts starts each row of a field with prefix, and makes the table of messages point there.
func (w *workspace) prepareTexts(texts pq.Field, prefix []byte, length int) {
	if length == 0 {
		return
	}
	w.writeRows(texts, w.capacity, func(row []byte, _ int) { copy(row, prefix) })
	table := make([]hash.Message, w.capacity)
	for i := range table {
		table[i] = hash.Message{Start: wordSize * (texts.At(nil, uint32(i)) - w.messages.Start), Length: uint32(length)}
	}
	w.try(func() error { return w.q.Write(w.tableSpan(w.messages, 2*len(table)), device.Bytes(table)) })
}

// matrices returns the job's rows of a tensor, and as many bytes of a field from offset on.
func (w *workspace) matrices(o plan.Operand, count int, f pq.Field, offset int) (rows, field plan.Operand) {
	o.Offset, o.Dims[0] = o.Offset+w.first*o.Strides[0], count
	field = plan.Operand{Storage: device.Span(w.memory)}
	field.Type, field.Rank, field.Dims, field.Offset = o.Type, o.Rank, o.Dims, wordSize*int(f.Start)+offset
	if field.Strides[0] = wordSize * int(f.Stride); o.Rank > 1 {
		field.Strides[1] = 1
	}
	return o, field
}

func (w *workspace) copyIn(to pq.Field, offset, count int, from plan.Operand) {
	if rows, field := w.matrices(from, count, to, offset); from.Rank > 0 {
		w.try(func() error { return plan.Copy(w.q, field, rows) })
	}
}

func (w *workspace) copyOut(to plan.Operand, from pq.Field, offset int) {
	rows, field := w.matrices(to, w.count, from, offset)
	w.try(func() error { return plan.Copy(w.q, rows, field) })
}
