package main

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/gpu"
)

//go:embed peers/peer.py
var peerScript string

var interpreter = "python3"

// reuseMemory makes glibc keep what is freed, as our pool does. Otherwise every large
// result is fresh pages, whose faults would be most of the peer's time.
var reuseMemory = []string{"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=17179869184"}

// python runs the work in a process of its own, which prints its version, and then answers repeats with seconds.
func python(c contest, use func(rival) error, args ...string) error {
	for _, size := range c.ours.Shape {
		args = append(args, strconv.Itoa(size))
	}
	command := exec.Command(interpreter, append([]string{"-c", peerScript}, args...)...)
	hinders := func(setting string) bool {
		return strings.HasPrefix(setting, "OPENBLAS_") || strings.HasPrefix(setting, coldCUDA)
	}
	command.Env = append(slices.DeleteFunc(os.Environ(), hinders), reuseMemory...)
	var log strings.Builder
	command.Stderr = &log
	requests, err := command.StdinPipe()
	if err != nil {
		return err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("%w: %w", errPeerMissing, err)
	}
	answers := bufio.NewReader(output)
	version, err := answers.ReadString('\n')
	if err == nil {
		err = use(rival{c.ours.Amount, func(repeats int) (seconds float64, err error) {
			if _, err = fmt.Fprintln(requests, repeats); err == nil {
				_, err = fmt.Fscanln(answers, &seconds)
			}
			return seconds, err
		}, strings.TrimSpace(version)})
	}
	_ = requests.Close() // which ends the process, unless it has failed
	if failure := command.Wait(); failure != nil {
		lines := strings.Split(strings.TrimSpace(log.String()), "\n")
		return fmt.Errorf("%w: %w: %s", errPeerMissing, failure, lines[len(lines)-1])
	}
	return err
}

// inPyTorch is named for what does the work there.
func inPyTorch(name string) peer {
	return peer{name, func(c contest, use func(rival) error) error {
		device := fmt.Sprint("cuda:", c.Device)
		if c.Backend == gpu.CPU {
			device = "cpu"
		}
		return python(c, use, "torch", device, c.row.Name)
	}}
}

var (
	pyTorch      = inPyTorch("PyTorch")
	cuBLAS       = inPyTorch("cuBLAS in PyTorch")
	cuDNN        = inPyTorch("cuDNN in PyTorch")
	transformers = inPyTorch("transformers")
)

var openBLAS = peer{"OpenBLAS", func(c contest, use func(rival) error) error {
	path := "libopenblas.so.0"
	if tools := os.Getenv("PUREGPU_TOOLS"); tools != "" {
		path = filepath.Join(tools, "lib", path)
	}
	return python(c, use, "openblas", path)
}}
