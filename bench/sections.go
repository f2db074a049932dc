package main

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

var workloads = sync.OnceValue(func() map[string]benchmark.Row {
	byName := map[string]benchmark.Row{}
	for _, work := range append(benchmark.Rows(), groth16Row()) {
		byName[work.Name] = work
	}
	return byName
})

// sectionsOf returns a backend's rows, none of them measured.
func sectionsOf(backend gpu.Backend) []*section {
	id := backend.String()
	switch backend {
	case gpu.CPU:
		onCPU := func(g goals) goal { return g.cpu }
		return []*section{
			{ID: id + "-tensors", Title: "Tensors on the CPU", Rows: rowsOf(backend, tensorGoals, onCPU)},
			{ID: id + "-batches", Title: "Batches on the CPU", Rows: rowsOf(backend, batchGoals, onCPU)},
			{ID: "host-side", Title: "The host side of a GPU's work", Rows: rowsOf(backend, hostSideGoals, onCPU)},
			{ID: id + "-footprint", Title: "Size and start", Rows: cpuFootprint()},
		}
	case gpu.CUDA:
		onCUDA := func(g goals) goal { return g.cuda }
		return []*section{
			{ID: id + "-tensors", Title: "Tensors on CUDA", Rows: rowsOf(backend, tensorGoals, onCUDA)},
			{ID: id + "-batches", Title: "Batches on CUDA", Rows: rowsOf(backend, batchGoals, onCUDA)},
			{ID: id + "-footprint", Title: "Start on CUDA", Rows: cudaFootprint()},
		}
	}
	title := "Beside CUDA: " + id
	if backend == gpu.Vulkan {
		title = "Vulkan beside CUDA"
	}
	return []*section{{ID: id, Title: title, Rows: rowsOf(backend, slices.Concat(tensorGoals, batchGoals), func(g goals) goal {
		return besideCUDA(backend, g)
	})}}
}

// cudaVariants are the rows that CUDA serves with kernels of its own, or that measure its driver.
var cudaVariants = regexp.MustCompile("^(matmul|attention|conv|gpt2|graph|add-small|upload|kernel|plugin)|scalars$|bits$")

func besideCUDA(backend gpu.Backend, g goals) goal {
	portable := g.cuda.ratio+g.cuda.figure > 0 && !cudaVariants.MatchString(g.name)
	ours := beside(ourCUDA).at(g.cuda.size)
	switch {
	case backend == gpu.Vulkan && g.name == "matmul-float16":
		ours.ratio = 0.5
	case backend == gpu.Vulkan && portable:
		ours.ratio = 0.9
	case portable:
		ours.ratio = 0.7
	}
	return ours
}

func rowsOf(backend gpu.Backend, list []goals, goalOf func(goals) goal) (rows []*row) {
	for _, all := range list {
		work, g, title := workloads()[all.name], goalOf(all), all.title
		if !work.AppliesTo(backend) {
			continue
		}
		if backend != gpu.CPU && strings.HasSuffix(all.name, "-host-slices") && !strings.HasSuffix(title, "slices") {
			title += ", from slices"
		}
		rows = append(rows, &row{
			Name: all.name, Title: title, Size: g.size, Unit: work.Unit.Name, LowerIsBetter: work.Unit.IsTime,
			Peer: g.peer.name, Target: target{g.ratio, g.figure, g.allocations},
			measure: func(settings benchmark.Settings) (*measurement, error) { return compare(settings, work, g.peer) },
		})
	}
	return rows
}
