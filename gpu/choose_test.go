package gpu

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
)

// pretender is the CPU under another backend's name, with one device for each of its kinds.
type pretender struct {
	backend Backend
	kinds   []string // "good", "software" or "wrong"
}

func (p pretender) Backend() Backend                  { return p.backend }
func (p pretender) Requirements() driver.Requirements { return driver.Requirements{} }

func (p pretender) Devices() (infos []Device, err error) {
	if len(p.kinds) == 0 {
		return nil, fmt.Errorf("%w: no library", ErrBackendNotAvail)
	}
	base, err := cpu.New().Devices()
	for index, kind := range p.kinds {
		info := base[0]
		info.Backend, info.Index, info.Name, info.IsSoftware = p.backend, index, kind, kind == "software"
		infos = append(infos, info)
	}
	return infos, err
}

func (p pretender) Open(index int) (driver.Device, error) {
	infos, err := p.Devices()
	if err != nil || index >= len(infos) {
		return nil, fmt.Errorf("%w: no device %d", ErrBackendNotAvail, index)
	}
	opened, err := cpu.New().Open(0)
	return pretendedDevice{opened, infos[index]}, err
}

type pretendedDevice struct {
	driver.Device
	info Device
}

func (d pretendedDevice) Info() Device { return d.info }

func (d pretendedDevice) Load(p *driver.Program) (driver.Kernel, error) {
	if d.info.Name == "wrong" {
		p.Host = func([3]int, [][]byte, []byte, int, int) error { return nil }
	}
	return d.Device.Load(p)
}

func TestChoiceOfDevice(t *testing.T) {
	for _, c := range []struct {
		name, env    string
		cuda, vulkan []string
		options      []Option
		want, logged string
		wantErr      error
	}{
		{name: "the first backend wins", cuda: []string{"good"}, vulkan: []string{"good"}, want: "cuda:0"},
		{name: "a missing backend", vulkan: []string{"good"}, want: "vulkan:0", logged: "no library"},
		{name: "a software device", vulkan: []string{"software"}, want: "cpu:0", logged: "software"},
		{name: "a device that computes wrongly", cuda: []string{"wrong", "good"}, want: "cuda:1", logged: "self-test"},
		{name: "a GPU is required", vulkan: []string{"software"}, options: []Option{RequireGPU()}, wantErr: ErrNoBackends},
		{name: "the CPU is no GPU", env: "cpu", options: []Option{RequireGPU()}, wantErr: ErrNoBackends},
		{name: "an index", cuda: []string{"good"}, vulkan: []string{"good", "good"}, options: []Option{WithDevice(1)}, want: "vulkan:1"},
		{name: "an index that none has", cuda: []string{"good"}, options: []Option{WithDevice(1)}, wantErr: ErrBackendNotAvail},
		{name: "a negative index", options: []Option{WithDevice(-1)}, wantErr: ErrInvalidArgument},
		{name: "a named software device", vulkan: []string{"software"}, options: []Option{WithBackend(Vulkan)}, want: "vulkan:0"},
		{name: "a named missing backend", options: []Option{WithBackend(CUDA)}, wantErr: ErrBackendNotAvail},
		{name: "a named wrong device", cuda: []string{"wrong"}, options: []Option{WithBackend(CUDA)}, wantErr: ErrBackendNotAvail},
		{name: "a named missing device", options: []Option{WithBackend(CPU), WithDevice(1)}, wantErr: ErrBackendNotAvail},
		{name: "a backend with no driver", options: []Option{WithBackend(Metal)}, wantErr: ErrBackendNotAvail},
		{name: "the environment", env: "Vulkan", cuda: []string{"good"}, vulkan: []string{"software"}, want: "vulkan:0"},
		{name: "an option beats the environment", env: "cuda", options: []Option{WithBackend(CPU)}, want: "cpu:0"},
		{name: "a missing backend in the environment", env: "cuda", wantErr: ErrBackendNotAvail},
		{name: "an unknown backend in the environment", env: "glide", wantErr: ErrInvalidArgument},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv(backendVariable, c.env)
			var log bytes.Buffer
			var settings config
			logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
			for _, option := range append(c.options, WithLogger(logger)) {
				option(&settings)
			}
			d, _, err := settings.open([]driver.Driver{pretender{CUDA, c.cuda}, pretender{Vulkan, c.vulkan}, cpu.New()})
			if !errors.Is(err, c.wantErr) {
				t.Fatalf("got the error %v, want %v", err, c.wantErr)
			} else if err != nil {
				return
			}
			if !strings.HasPrefix(d.Info().String(), c.want) || !strings.Contains(log.String(), c.logged) || d.Stats() != (Stats{}) {
				t.Errorf("got %s with %+v and the log %q", d.Info(), d.Stats(), &log)
			}
			if err := d.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestBackendNames(t *testing.T) {
	for b := Auto; b <= WebGPU; b++ {
		if parsed, err := ParseBackend(strings.ToUpper(b.String())); parsed != b || err != nil {
			t.Errorf("%s parses as %s, with the error %v", b, parsed, err)
		}
	}
	if _, err := ParseBackend("glide"); !errors.Is(err, ErrInvalidArgument) || CUDA.String() != "cuda" {
		t.Errorf("got the error %v", err)
	}
}

func TestTheCPUIsAlwaysThere(t *testing.T) {
	devices := Devices()
	if !slices.Contains(Backends(), CPU) || devices[len(devices)-1].Backend != CPU || Version() == "" {
		t.Errorf("got the backends %v and the devices %v", Backends(), devices)
	}
}
