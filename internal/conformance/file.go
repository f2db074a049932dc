package conformance

import (
	"errors"
	"os"
	"path/filepath"

	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

func runFileVectors(r *rig, file vectorFile) {
	type fileCase struct {
		ID, File string
		Tensors  map[string]vectorTensor
		Error    bool
	}
	for _, c := range decodeAll[fileCase](r, file) {
		r.run(c.ID, func(r *rig) {
			for _, want := range c.Tensors {
				r.skipWithoutSupport([]vectorTensor{want})
			}
			got, err := r.ops.LoadAll(filepath.Join(file.dir, c.File))
			if c.Error {
				if !errors.Is(err, gpu.ErrInvalidArgument) && !errors.Is(err, gpu.ErrNotSupported) {
					r.Fatalf("got the error %v, want a refusal", err)
				}
				return
			}
			r.ok(err)
			if len(got) != len(c.Tensors) {
				r.Fatalf("got %d tensors, want %d", len(got), len(c.Tensors))
			}
			for name, want := range c.Tensors {
				r.expect(name, got[name], fromBytes(want.elementType(r), want.Shape, want.Data), exact)
			}
		})
	}
}

func (suite) SavedViewsLoadBack(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		arrays := map[string]array{
			"matrix": r.randomArray(gpu.Float32, 33, 70), "scalar": r.randomArray(gpu.Int64),
			"empty": r.randomArray(gpu.Uint8, 0, 3), "flags": r.randomArray(gpu.Bool, 9),
			"several pieces": r.randomArray(gpu.Float16, 2<<20+5),
		}
		tensors := map[string]*gpu.Tensor{}
		for name, a := range arrays {
			tensors[name] = r.view(a)
		}
		dir := r.TempDir()
		for name, options := range map[string]tensor.SaveOptions{
			"plain.npz": {}, "deflated.npz": {Compress: true}, "whole.safetensors": {}, "sharded.safetensors": {MaxShardSize: 1 << 10},
		} {
			r.ok(r.ops.SaveAll(filepath.Join(dir, name), tensors, options))
			loaded, err := r.ops.LoadAll(filepath.Join(dir, name))
			r.ok(err)
			for key, want := range arrays {
				r.expect(name+": "+key, loaded[key], want, exact)
			}
		}
		r.ok(r.ops.Save(filepath.Join(dir, "one.npy"), tensors["matrix"]))
		r.expect("one.npy", r.must(r.ops.Load(filepath.Join(dir, "one.npy"))), arrays["matrix"], exact)

		file, err := tensor.OpenFile(filepath.Join(dir, "sharded.safetensors"))
		r.ok(err)
		r.expect("LoadFrom", r.must(r.ops.LoadFrom(file, "flags")), arrays["flags"], exact)
		r.fails(errOf(r.ops.LoadFrom(file, "absent")), "LoadFrom", gpu.ErrInvalidArgument, "absent")
		r.ok(file.Close())

		r.fails(errOf(r.ops.Load(filepath.Join(dir, "plain.npz"))), "Load", gpu.ErrInvalidArgument, "5 tensors")
		r.fails(errOf(r.ops.Load(filepath.Join(dir, "absent.npy"))), "Load", os.ErrNotExist)
		r.fails(r.ops.Save(filepath.Join(dir, "nil.npy"), nil), "Save", gpu.ErrInvalidArgument)
	})
}
