package main

import (
	"flag"
	"io"
	"log/slog"
	"runtime"
	"strings"

	"github.com/puregpu/puregpu/gpu"
)

type doctorReport struct {
	Version  string          `json:"version"`
	Go       string          `json:"go"`
	Platform string          `json:"platform"`
	Backends []backendReport `json:"backends"`
	// Chosen is the device that a session opens by default, unless that fails with Problem.
	Chosen  string `json:"chosen,omitempty"`
	Problem string `json:"problem,omitempty"`
}

type backendReport struct {
	Backend   gpu.Backend    `json:"backend"`
	Works     bool           `json:"works"`
	LookedFor []string       `json:"lookedFor,omitempty"`
	Problem   string         `json:"problem,omitempty"`
	Install   string         `json:"install,omitempty"`
	Devices   []deviceReport `json:"devices,omitempty"`
}

type deviceReport struct {
	gpu.Device
	SelfTestPassed bool   `json:"selfTestPassed"`
	Problem        string `json:"problem,omitempty"`
}

// doctor fails only if no session opens: a machine without a GPU is not at fault.
func doctor(*flag.FlagSet, io.Writer) func() (report, error) {
	return func() (report, error) {
		r := doctorReport{Version: gpu.Version(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
		for _, diagnosis := range gpu.Diagnose() {
			r.Backends = append(r.Backends, newBackendReport(diagnosis))
		}
		s, err := gpu.NewSession(gpu.WithLogger(slog.New(slog.DiscardHandler)))
		if r.Problem = message(err); err != nil {
			return r, err
		}
		r.Chosen = s.Device().String()
		return r, s.Close()
	}
}

func newBackendReport(d gpu.Diagnosis) backendReport {
	r := backendReport{Backend: d.Backend, Works: d.Works(), LookedFor: d.Requirements.Libraries, Problem: message(d.Err)}
	hasHardware := false
	for _, device := range d.Devices {
		r.Devices = append(r.Devices, deviceReport{device.Device, device.Err == nil, message(device.Err)})
		hasHardware = hasHardware || device.Err == nil && !device.Device.IsSoftware
	}
	if !hasHardware {
		r.Install = d.Requirements.Install
	}
	return r
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (r doctorReport) text() string {
	var text strings.Builder
	say(&text, "puregpu %s, %s, %s\n", r.Version, r.Go, r.Platform)
	for _, b := range r.Backends {
		say(&text, "\n%s: %s\n", b.Backend, map[bool]string{true: "works", false: "does not work"}[b.Works])
		for _, detail := range [][2]string{{"looked for", strings.Join(b.LookedFor, ", ")}, {"why", b.Problem}, {"install", b.Install}} {
			if detail[1] != "" {
				say(&text, "  %s: %s\n", detail[0], detail[1])
			}
		}
		for _, d := range b.Devices {
			switch {
			case !d.SelfTestPassed:
				say(&text, "  %s: %s\n", d.Device, d.Problem)
			case d.IsSoftware:
				say(&text, "  %s: passed the self-test, but is software, so it is used only when named\n", d.Device)
			default:
				say(&text, "  %s: passed the self-test\n", d.Device)
			}
		}
	}
	if r.Chosen != "" {
		say(&text, "\nA new session uses %s.\n", r.Chosen)
	}
	return text.String()
}
