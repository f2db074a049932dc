package crypto

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// VerifyBLS returns a verdict for each BLS12-381 signature of 96 bytes under a key
// of 48, in Ethereum's ciphersuite, BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_. What
// is malformed or outside its subgroup is false, and so is a key at infinity.
//
// Hashing to the curve, the pairings, and the division that makes a point affine
// are host steps, here and in the other BLS calls.
func (o Ops) VerifyBLS(keys, messages, signatures [][]byte) ([]bool, error) {
	return verifyBLS(o.queue.For("VerifyBLS"), listed(keys), messages, signatures, false)
}

// BatchVerifyBLS gives the verdicts of VerifyBLS sooner, by checking sums under
// random weights of 64 bits and searching only those that fail. A bad item passes
// with a chance below 2⁻⁶⁰. If most are bad, it is a little slower than VerifyBLS.
func (o Ops) BatchVerifyBLS(keys, messages, signatures [][]byte) ([]bool, error) {
	return verifyBLS(o.queue.For("BatchVerifyBLS"), listed(keys), messages, signatures, true)
}

// FastAggregateVerifyBLS is VerifyBLS under the sum of each group of keys. It is false
// for an empty group, for any bad key, and for a sum at infinity. It is safe only
// with keys whose owners have proved possession.
func (o Ops) FastAggregateVerifyBLS(keys [][][]byte, messages, signatures [][]byte) ([]bool, error) {
	return verifyBLS(o.queue.For("FastAggregateVerifyBLS"), grouped(keys), messages, signatures, false)
}

// BatchFastAggregateVerifyBLS is FastAggregateVerifyBLS with the random weights of BatchVerifyBLS.
func (o Ops) BatchFastAggregateVerifyBLS(keys [][][]byte, messages, signatures [][]byte) ([]bool, error) {
	return verifyBLS(o.queue.For("BatchFastAggregateVerifyBLS"), grouped(keys), messages, signatures, true)
}

// AggregateVerifyBLS returns whether each signature is the aggregate of those of keys[i][j]
// on messages[i][j]. It is false for an item with no keys, or not one for each message.
// Messages may repeat, so it is safe only with keys whose owners have proved possession.
func (o Ops) AggregateVerifyBLS(keys, messages [][][]byte, signatures [][]byte) ([]bool, error) {
	return blsVerdicts(o.queue.For("AggregateVerifyBLS"), grouped(keys), len(messages), len(signatures), "distinct", func(v blsVerifier, verdicts []bool, first int) error {
		return v.verifyAggregates(verdicts, keys[first:], messages[first:], signatures[first:])
	})
}

// BLSAggregate is the sum of one group of points, or why there is none.
type BLSAggregate struct {
	// Point is compressed, and nil with an error.
	Point []byte
	// Err wraps ErrInvalidArgument, and names the group's first bad point.
	Err error
}

// AggregateBLSKeys returns the sum of each group of keys. An empty group has an error, as
// has one with a key that is malformed, outside the subgroup or at infinity. A sum may be infinity.
func (o Ops) AggregateBLSKeys(groups [][][]byte) ([]BLSAggregate, error) {
	return aggregateBLS(o.queue.For("AggregateBLSKeys"), blsKeys(), groups)
}

// AggregateBLSSignatures is AggregateBLSKeys for signatures, which may be at infinity.
func (o Ops) AggregateBLSSignatures(groups [][][]byte) ([]BLSAggregate, error) {
	return aggregateBLS(o.queue.For("AggregateBLSSignatures"), blsSignatures(), groups)
}

func aggregateBLS[A any](q device.Queue, group *blsGroup[A], groups [][][]byte) ([]BLSAggregate, error) {
	aggregates, all := make([]BLSAggregate, len(groups)), grouped(groups)
	err := routeBLS(q, group.noun, all, func(site blsSite, first, count int) error {
		sums, err := sumGroups(site, group, all.part(first, count))
		if err != nil {
			return err
		}
		return site.onAllCores(count, func(i int) { aggregates[first+i] = group.aggregate(&sums[i]) })
	})
	if err != nil {
		return nil, err
	}
	return aggregates, nil
}

func verifyBLS(q device.Queue, keys pointGroups, messages, signatures [][]byte, weighted bool) ([]bool, error) {
	kind := "single"
	if weighted {
		kind = "weighted"
	}
	return blsVerdicts(q, keys, len(messages), len(signatures), kind, func(v blsVerifier, verdicts []bool, first int) error {
		return v.verify(verdicts, keys.part(first, len(verdicts)), messages[first:], signatures[first:], weighted)
	})
}

// blsVerdicts checks the lengths of a call's lists, and has judge fill in each part of the verdicts.
func blsVerdicts(q device.Queue, keys pointGroups, messages, signatures int, kind string, judge func(v blsVerifier, verdicts []bool, first int) error) ([]bool, error) {
	if keys.count != messages {
		return nil, q.Fail(errs.BadArgument("there are %d keys for %d messages", keys.count, messages))
	} else if signatures != messages {
		return nil, q.Fail(errs.BadArgument("there are %d signatures for %d messages", signatures, messages))
	}
	verdicts := make([]bool, messages)
	err := routeBLS(q, kind, keys, func(site blsSite, first, count int) error {
		return judge(blsVerifier{site, blsKeys(), blsSignatures()}, verdicts[first:][:count], first)
	})
	if err != nil {
		return nil, err
	}
	return verdicts, nil
}

// routeBLS chooses where a call runs, and gives it the groups in parts of bounded count.
func routeBLS(q device.Queue, kind string, groups pointGroups, run func(site blsSite, first, count int) error) error {
	// The count of groups stands in for bytes: it decides the pairings, and so the faster side.
	w := batch.Workload{Op: "BLS " + kind, Bytes: groups.count, Costly: true}
	for i := range groups.count {
		w.Items += len(groups.at(i))
	}
	runAt := func(site blsSite) (err error) {
		for first := 0; first < groups.count && err == nil; first += site.limit {
			err = run(site, first, min(site.limit, groups.count-first))
		}
		return err
	}
	return batch.Route(q, w,
		func(ctx context.Context) error { return runAt(hostSite(ctx)) },
		func(q device.Queue) error {
			if err := q.Err(); err != nil {
				return err
			}
			return runAt(deviceSite(q))
		})
}
