package crypto

import (
	"context"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/shamir"
	"github.com/puregpu/puregpu/internal/kernels/shamir/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

const wordSize = 8

func words(bytes int) int { return (bytes + wordSize - 1) / wordSize }

// mixing is one job of sums over secret rows. Its rows, and its result, fit in batch.JobSize.
type mixing struct {
	sums                  []shamir.Sum
	weights               []byte
	rowWords, resultWords int
	// fill writes the rows, whose padding may hold anything. drain reads the result.
	fill, drain func([]byte)
}

// mixSecrets gives work a way to run its jobs, where batch.Route says. steps counts the products of bytes.
func mixSecrets(q device.Queue, op string, steps int, work func(run func(*mixing) error) error) error {
	const stepsPerHash = 64
	return batch.Route(q, batch.Workload{Op: op, Items: steps / stepsPerHash},
		func(ctx context.Context) error {
			var memory []uint64
			return work(func(m *mixing) error {
				memory = slices.Grow(memory[:0], m.rowWords+m.resultWords)[:m.rowWords+m.resultWords]
				defer clear(memory)
				m.onHost(memory[:m.resultWords], memory[m.resultWords:])
				return ctx.Err()
			})
		},
		func(q device.Queue) error {
			if err := q.Err(); err != nil {
				return err
			}
			return work(func(m *mixing) error { return m.onDevice(q) })
		})
}

func (m *mixing) onHost(result, rows []uint64) {
	const grain = 512
	m.fill(device.Bytes(rows))
	parallel.For(len(result), grain, func(start, end int) {
		n := int(shamir.Find(m.sums, uint32(start)))
		for i := start; i < end; i++ {
			if n+1 < len(m.sums) && int(m.sums[n+1].To) == i {
				n++
			}
			result[i] = m.sums[n].Word(rows, m.weights, uint32(i))
		}
	})
	m.drain(device.Bytes(result))
}

func (m *mixing) onDevice(q device.Queue) error {
	if m.resultWords == 0 {
		return nil
	}
	weights, err := batch.Upload(q, m.weights)
	if err != nil {
		return err
	}
	defer batch.Free(weights)
	sums, err := batch.Upload(q, device.Bytes(m.sums))
	if err != nil {
		return err
	}
	defer batch.Free(sums)
	q = q.Secret()
	result, err := q.WithScope(nil).Scratch(m.resultWords * wordSize)
	if err != nil {
		return err
	}
	defer batch.Free(result)
	whole := func(use func([]byte)) func([]byte, int) error {
		return func(piece []byte, _ int) error {
			use(piece)
			return nil
		}
	}
	err = batch.Job{
		Size:   m.rowWords * wordSize,
		Upload: func(rows device.Span) error { return q.WriteFunc(rows, whole(m.fill)) },
		Launch: func(out, rows device.Span) error {
			const termCost = 64
			return gen.Mix(q.WithCost(m.resultWords*int(m.sums[0].Terms)*termCost), device.Cover(m.resultWords, shamir.GroupSize),
				device.Slice[uint64](out), device.Slice[uint64](rows), weights.Span(), device.Slice[shamir.Sum](sums.Span()))
		},
	}.Run(q, result.Span())
	if err != nil {
		return err
	}
	return q.ReadFunc(result.Span(), whole(m.drain))
}

// logarithms is for coordinates, which are public. Secrets never index a table.
type logarithms struct {
	log [maxShares + 1]int
	exp [maxShares]byte
}

var coordinateTables = sync.OnceValue(func() *logarithms {
	t, power := &logarithms{}, uint64(1)
	for i := range t.exp {
		t.exp[i], t.log[power] = byte(power), i
		power ^= shamir.Double(power) // x+1 generates the field
	}
	return t
})

// powers returns, for each coordinate from 1 to count, its first terms powers.
func powers(count, terms int) []byte {
	t, weights := coordinateTables(), make([]byte, 0, count*terms)
	for x := 1; x <= count; x++ {
		for term := range terms {
			weights = append(weights, t.exp[t.log[x]*term%maxShares])
		}
	}
	return weights
}

func coordinate(share []byte) byte { return share[len(share)-1] }

func sameCoordinates(a, b [][]byte) bool {
	return slices.EqualFunc(a, b, func(a, b []byte) bool { return coordinate(a) == coordinate(b) })
}

// appendLagrangeWeights adds the weights under which shares sum to their polynomials' values at zero.
func appendLagrangeWeights(weights []byte, shares [][]byte) []byte {
	t := coordinateTables()
	for _, share := range shares {
		log := 0
		for _, other := range shares {
			if difference := coordinate(share) ^ coordinate(other); difference != 0 {
				log += t.log[coordinate(other)] + maxShares - t.log[difference]
			}
		}
		weights = append(weights, t.exp[log%maxShares])
	}
	return weights
}
