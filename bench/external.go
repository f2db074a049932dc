package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/internal/benchmark"
)

var (
	//go:embed peers/torch_peer.py
	torchScript string
	//go:embed peers/openblas_peer.py
	openBLASScript string
)

// python runs a script that prints its median seconds. A process of its own keeps a peer's spinning threads away from ours.
func python(script string, args []string, shape []int) (float64, error) {
	for _, size := range shape {
		args = append(args, strconv.Itoa(size))
	}
	command := exec.Command("python3", append([]string{"-c", script}, args...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "OPENBLAS_") })
	var log strings.Builder
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(log.String()), "\n")
		return 0, fmt.Errorf("%w: %s", err, lines[len(lines)-1])
	}
	return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
}

func pyTorch(device string) peer {
	return peer{"PyTorch", func(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
		place := fmt.Sprint(device, ":", settings.Device)
		return python(torchScript, []string{place, row.Name}, ours.Shape)
	}}
}

var openBLAS = peer{"OpenBLAS", func(_ benchmark.Row, ours benchmark.Result, _ benchmark.Settings) (float64, error) {
	library := "libopenblas.so.0"
	if tools := os.Getenv("PUREGPU_TOOLS"); tools != "" {
		library = filepath.Join(tools, "lib", library)
	}
	return python(openBLASScript, []string{library}, ours.Shape)
}}
