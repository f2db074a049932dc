package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func invoke(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if status := run(args, &out, &errs); status != wantStatus {
		t.Fatalf("%v ended with %d, want %d: %s", args, status, wantStatus, &errs)
	}
	return out.String(), errs.String()
}

func decode[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	stdout, _ := invoke(t, 0, args...)
	if err := json.Unmarshal([]byte(stdout), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestDevices(t *testing.T) {
	list := decode[deviceList](t, "devices", "--json")
	if text, _ := invoke(t, 0, "devices"); list[len(list)-1].Backend.String() != "cpu" || !strings.Contains(text, "cpu:0") {
		t.Errorf("got %v and %q", list, text)
	}
}

func TestDoctorExplainsEachBackend(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	r := decode[doctorReport](t, "doctor", "--json")
	for _, b := range r.Backends {
		if !b.Works && len(b.Devices) == 0 && (b.Problem == "" || b.Install == "") {
			t.Errorf("%s does not work, and the report gives no reason or remedy: %+v", b.Backend, b)
		}
	}
	if cpu := r.Backends[len(r.Backends)-1]; !cpu.Devices[0].SelfTestPassed || !strings.HasPrefix(r.Chosen, "cpu:0") {
		t.Errorf("got %+v", r)
	}

	t.Setenv("PUREGPU_BACKEND", "glide")
	if stdout, stderr := invoke(t, 1, "doctor"); !strings.Contains(stdout, "cpu: works") || !strings.Contains(stderr, "glide") {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}

func TestBench(t *testing.T) {
	args := []string{"bench", "--backend", "CPU", "--run", "add-small|graph", "--time", "5ms"}
	if r := decode[benchReport](t, append(args, "--json")...); len(r.Results) != 2 || r.Results[0].Figure <= 0 {
		t.Errorf("got %+v", r)
	}
	if stdout, stderr := invoke(t, 0, args...); !strings.Contains(stdout, "µs") || !strings.Contains(stderr, "[2/2]") {
		t.Errorf("got %q and %q", stdout, stderr)
	}
}

func TestBadUse(t *testing.T) {
	for _, args := range [][]string{{}, {"frobnicate"}, {"devices", "extra"}, {"bench", "--backend", "glide"}, {"bench", "--run", "("}} {
		if _, stderr := invoke(t, 2, args...); stderr == "" {
			t.Errorf("%v fails in silence", args)
		}
	}
	invoke(t, 1, "bench", "--backend", "cpu", "--run", "nothing")
	invoke(t, 1, "bench", "--backend", "cpu", "--device", "7")
	invoke(t, 0, "--help")
}
