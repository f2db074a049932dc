package crypto

import (
	"cmp"
	"context"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// MerkleRootTensor returns roots without leaving the device. The last axis of
// the Uint8 tensor is a leaf, and the one before it a tree; the result has the size
// of a node in place of both. It takes a workspace of up to three nodes for each leaf.
func (o Ops) MerkleRootTensor(tree Tree, leaves *device.Tensor) (*device.Tensor, error) {
	q := tree.node.queue(o.queue.For("MerkleRootTensor"))
	if err := tree.checkTensor(q, leaves); err != nil {
		return nil, q.Fail(err)
	}
	shape := leaves.Shape()
	batch, width := shape[:len(shape)-2], shape[len(shape)-2]
	return produceFromRows(q, leaves, append(batch, tree.node.size), func(roots plan.Operand, src tensorRows) error {
		return tree.onTensors(q, roots, src, slices.Repeat([]subtree{{leaves: width}}, roots.Count()/tree.node.size))
	})
}

// MerkleProofsTensor is MerkleProofs for leaves that are the rows of a Uint8 matrix on the device.
func (o Ops) MerkleProofsTensor(tree Tree, leaves *device.Tensor, indices []int) (root []byte, proofs []Proof, err error) {
	q := tree.node.queue(o.queue.For("MerkleProofsTensor")).WithScope(nil)
	if err := tree.checkTensor(q, leaves); err != nil {
		return nil, nil, q.Fail(err)
	} else if leaves.Rank() != 2 {
		return nil, nil, q.Fail(errs.BadArgument("the leaves are %s, not a matrix", leaves.Describe()))
	}
	width, size, count := leaves.Shape()[0], tree.node.size, 1
	if proofs, err = newProofs(indices, width); err != nil {
		return nil, nil, q.Fail(err)
	}
	for i := range proofs {
		count += cap(proofs[i].Path)
	}
	outputs, err := produceFromRows(q, leaves, []int{count, size}, func(dst plan.Operand, src tensorRows) error {
		return tree.onTensors(q, dst, src, []subtree{{leaves: width, wanted: indices}})
	})
	if err != nil {
		return nil, nil, err
	}
	defer plan.Free(outputs)
	nodes := make([]byte, count*size)
	if err := q.Read(nodes, outputs.Span()); err != nil {
		return nil, nil, err
	}
	root, nodes = nodes[:size:size], nodes[size:]
	for i := range proofs {
		nodes = proofs[i].extend(nodes, cap(proofs[i].Path), size)
	}
	return root, proofs, nil
}

func (t *Tree) checkTensor(q device.Queue, leaves *device.Tensor) error {
	if err := cmp.Or(t.check(), checkBytes(q, leaves, 2)); err != nil {
		return err
	}
	if t.hashedLeaves && leaves.Shape()[leaves.Rank()-1] != t.node.size {
		return errs.BadArgument("the leaves are %s, not digests of %d bytes", leaves.Describe(), t.node.size)
	}
	return nil
}

type merkleOp struct {
	tree          *Tree
	circuit       *circuit
	outputs, pool plan.Operand
	leaves        tensorRows
}

func (t *Tree) onTensors(q device.Queue, outputs plan.Operand, leaves tensorRows, trees []subtree) error {
	op := &merkleOp{tree: t, circuit: t.planForest(trees), outputs: outputs, leaves: leaves}
	nodes := op.circuit.size
	if q.OnHost() {
		nodes = op.circuit.hostNodes()
	}
	shape, err := layout.Dense(nodes, t.node.size)
	if err != nil {
		return err
	}
	var temps plan.Temps
	defer temps.Close()
	if op.pool, err = temps.New(q, dtype.Uint8, &shape); err != nil {
		return err
	}
	cost := plan.Cost{Steps: 16 * (leaves.Count() + shape.Count())}
	return plan.RunMany(q, op, cost, []*plan.Operand{&op.outputs, &op.pool}, &op.leaves.Operand)
}

func (op *merkleOp) OnHost(ctx context.Context) error {
	return op.tree.evaluate(ctx, op.outputs.Data, op.pool.Data, op.circuit, leafBatch{Messages: op.leaves.onHost(), hashed: op.tree.hashedLeaves})
}

func (op *merkleOp) OnDevice(q device.Queue) (err error) {
	t, pool := op.tree, op.pool.Storage
	if t.hashedLeaves {
		err = plan.Copy(q, op.pool.With(op.leaves.Packed()), op.leaves.Operand)
	} else {
		err = t.leaf.launchRows(q, pool.Range(0, op.circuit.leaves*t.node.size), op.leaves.onDevice())
	}
	if err != nil {
		return err
	}
	return t.launchToOutputs(q, op.outputs.Storage, pool, op.circuit)
}
