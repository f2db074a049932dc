package crypto

import (
	"crypto/rand"

	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/shamir"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Why a set of shares gives no secret. Each wraps ErrInvalidArgument.
var (
	ErrTooFewShares     = errs.Reason("there are fewer than two shares")
	ErrMismatchedShares = errs.Reason("the shares differ in length, or are empty")
	ErrZeroShare        = errs.Reason("a share has the coordinate zero")
	ErrDuplicateShare   = errs.Reason("two shares have the same coordinate")
)

const maxShares = 255

// SplitSecrets returns count shares of each secret, by Shamir's scheme: any threshold
// of them give the secret, and fewer tell only its length. 2 ≤ threshold ≤ count ≤ 255.
//
// Each byte is the constant term of its own random polynomial over GF(2^8), modulo
// x^8+x^4+x^3+x+1. A share is the polynomials' values at a coordinate, and then that
// coordinate, which counts from 1. Drawing the coefficients from crypto/rand is a host step.
func (o Ops) SplitSecrets(secrets [][]byte, count, threshold int) ([][][]byte, error) {
	q := o.queue.For("SplitSecrets")
	if threshold < 2 || count < threshold || count > maxShares {
		return nil, q.Fail(errs.BadArgument("a threshold of %d among %d shares is not within 2 ≤ threshold ≤ shares ≤ %d", threshold, count, maxShares))
	}
	total := batch.TotalSize(secrets)
	if err := batch.CheckResultSize(total+len(secrets), count); err != nil {
		return nil, q.Fail(err)
	}
	shares, lists, all := make([][][]byte, len(secrets)), make([][]byte, len(secrets)*count), make([]byte, (total+len(secrets))*count)
	rest := all
	for i, secret := range secrets {
		shares[i] = lists[i*count:][:count:count]
		for n := range count {
			shares[i][n], rest = rest[:len(secret)+1:len(secret)+1], rest[len(secret)+1:]
			shares[i][n][len(secret)] = byte(n + 1)
		}
	}
	err := mixSecrets(q, "split", total*count*threshold, func(run func(*mixing) error) error { return split(run, shares, secrets, count, threshold) })
	if err != nil {
		clear(all)
		return nil, err
	}
	return shares, nil
}

// stretch is a part of an item, and its place in a job.
type stretch struct{ item, offset, length, at int }

// split treats the secrets as one row of bytes, since they share their coordinates.
func split(run func(*mixing) error, shares [][][]byte, secrets [][]byte, count, threshold int) (err error) {
	m := &mixing{weights: powers(count, threshold)}
	var stretches []stretch
	var rowSize int
	m.fill = func(rows []byte) {
		batch.ForEach(len(stretches), func(n int) {
			s := stretches[n]
			copy(rows[s.at:][:s.length], secrets[s.item][s.offset:])
		})
		coefficients := rows[rowSize:]
		parallel.For(len(coefficients), 16<<10, func(start, end int) { _, _ = rand.Read(coefficients[start:end]) }) // it never fails
	}
	m.drain = func(result []byte) {
		batch.ForEach(len(stretches), func(n int) {
			s := stretches[n]
			for x, share := range shares[s.item] {
				copy(share[s.offset:][:s.length], result[x*rowSize+s.at:])
			}
		})
	}
	room := batch.JobSize / count &^ (wordSize - 1)
	for item, offset := 0, 0; item < len(secrets) && err == nil; {
		stretches, m.sums, rowSize = stretches[:0], m.sums[:0], 0
		for item < len(secrets) && rowSize < room {
			length := min(len(secrets[item])-offset, room-rowSize)
			stretches = append(stretches, stretch{item, offset, length, rowSize})
			if rowSize, offset = rowSize+length, offset+length; offset == len(secrets[item]) {
				item, offset = item+1, 0
			}
		}
		width := words(rowSize)
		for x := range count {
			m.sums = append(m.sums, shamir.Sum{To: uint32(x * width), Width: uint32(width), Terms: uint32(threshold), Weights: uint32(x * threshold)})
		}
		rowSize, m.rowWords, m.resultWords = width*wordSize, width*threshold, width*count
		err = run(m)
	}
	return err
}

// Combined is a secret, or why its shares give none.
type Combined struct {
	Secret []byte
	// Err is nil, ErrTooFewShares, ErrMismatchedShares, ErrZeroShare or ErrDuplicateShare.
	Err error
}

// CombineShares returns the secret of each set of shares, which may be in any order.
// Shares carry neither their threshold nor a checksum: too few of them, altered
// ones, or those of different secrets of one length give a wrong secret and no error.
// Computing the weights from the coordinates is a host step.
func (o Ops) CombineShares(shares [][][]byte) ([]Combined, error) {
	combined, total, steps := make([]Combined, len(shares)), 0, 0
	batch.ForEach(len(shares), func(i int) { combined[i].Err = checkShares(shares[i]) })
	for i, set := range shares {
		if combined[i].Err == nil {
			total, steps = total+len(set[0])-1, steps+len(set)*len(set[0])
		}
	}
	all := make([]byte, total)
	rest := all
	for i, set := range shares {
		if combined[i].Err == nil {
			length := len(set[0]) - 1
			combined[i].Secret, rest = rest[:length:length], rest[length:]
		}
	}
	err := mixSecrets(o.queue.For("CombineShares"), "combine", steps, func(run func(*mixing) error) error { return combine(run, combined, shares) })
	if err != nil {
		clear(all)
		return nil, err
	}
	return combined, nil
}

func checkShares(shares [][]byte) error {
	if len(shares) < 2 {
		return ErrTooFewShares
	}
	var seen [maxShares + 1]bool
	for _, share := range shares {
		if len(share) == 0 || len(share) != len(shares[0]) {
			return ErrMismatchedShares
		}
		switch x := share[len(share)-1]; {
		case x == 0:
			return ErrZeroShare
		case seen[x]:
			return ErrDuplicateShare
		default:
			seen[x] = true
		}
	}
	return nil
}

// combine has a sum for each secret, or part of a long one.
func combine(run func(*mixing) error, combined []Combined, shares [][][]byte) (err error) {
	m := &mixing{}
	var stretches []stretch
	m.fill = func(rows []byte) {
		batch.ForEach(len(stretches), func(n int) {
			s, sum := stretches[n], m.sums[n]
			for term, share := range shares[s.item] {
				copy(rows[(int(sum.From)+term*int(sum.Width))*wordSize:], share[s.offset:][:s.length])
			}
		})
	}
	m.drain = func(result []byte) {
		batch.ForEach(len(stretches), func(n int) {
			s := stretches[n]
			copy(combined[s.item].Secret[s.offset:][:s.length], result[s.at:])
		})
	}
	for item, offset := 0, 0; item < len(shares) && err == nil; {
		stretches, m.sums, m.weights, m.rowWords, m.resultWords = stretches[:0], m.sums[:0], m.weights[:0], 0, 0
		for previous := [][]byte(nil); item < len(shares); {
			set, left := shares[item], len(combined[item].Secret)-offset
			if left == 0 {
				item, offset = item+1, 0
				continue
			}
			width := min(words(left), (batch.JobSize/wordSize-m.rowWords)/len(set))
			if width == 0 {
				break
			}
			if !sameCoordinates(set, previous) {
				m.weights, previous = appendLagrangeWeights(m.weights, set), set
			}
			stretches = append(stretches, stretch{item, offset, min(left, width*wordSize), m.resultWords * wordSize})
			m.sums = append(m.sums, shamir.Sum{
				To: uint32(m.resultWords), From: uint32(m.rowWords), Width: uint32(width), Terms: uint32(len(set)), Weights: uint32(len(m.weights) - len(set)),
			})
			m.rowWords, m.resultWords, offset = m.rowWords+width*len(set), m.resultWords+width, offset+min(left, width*wordSize)
		}
		err = run(m)
	}
	return err
}
