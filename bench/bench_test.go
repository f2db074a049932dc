package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

func TestEveryWorkloadHasGoals(t *testing.T) {
	var named []string
	for _, g := range slices.Concat(tensorGoals, batchGoals, hostSideGoals) {
		if _, exists := workloads()[g.name]; !exists || slices.Contains(named, g.name) {
			t.Errorf("%s is no workload, or is listed twice", g.name)
		}
		named = append(named, g.name)
	}
	for name := range workloads() {
		if !slices.Contains(named, name) {
			t.Errorf("%s is in no section", name)
		}
	}
}

func TestVerdicts(t *testing.T) {
	ratio := func(median, upper float64) *measurement {
		return &measurement{Figure: 1, Ratio: median, Quartiles: []float64{0, upper}}
	}
	for i, c := range []struct {
		row  row
		want verdict
	}{
		{row{Target: target{Ratio: 1}}, notMeasured},
		{row{Target: target{Ratio: 1}, Measured: &measurement{Figure: 9}}, notMeasured},
		{row{Measured: ratio(0.5, 0.6)}, noTarget},
		{row{Target: target{Ratio: 1}, Measured: ratio(0.996, 1)}, met},
		{row{Target: target{Ratio: 1}, Measured: ratio(0.99, 1.01)}, withinNoise},
		{row{Target: target{Ratio: 1}, Measured: ratio(0.98, 0.99)}, missed},
		{row{Target: target{Figure: 5}, Measured: &measurement{Figure: 6}}, met},
		{row{Target: target{Figure: 5}, Measured: &measurement{Figure: 4}}, missed},
		{row{Target: target{Figure: 5}, LowerIsBetter: true, Measured: &measurement{Figure: 6}}, missed},
		{row{Target: target{Figure: 5, Allocations: 2}, LowerIsBetter: true, Measured: &measurement{Figure: 4, Allocations: 2.1}}, met},
		{row{Target: target{Figure: 5, Allocations: 2}, LowerIsBetter: true, Measured: &measurement{Figure: 4, Allocations: 3}}, missed},
	} {
		if got := c.row.verdict(); got != c.want {
			t.Errorf("case %d is %q, not %q", i, got, c.want)
		}
	}
}

func TestARatioAllowsForThePeersAmount(t *testing.T) {
	taking := func(seconds float64) benchmark.Timer {
		return func(repeats int) (float64, error) { return seconds * float64(repeats), nil }
	}
	c := contest{benchmark.Settings{Budget: time.Second}, benchmark.Row{Unit: benchmark.PerSecond}, benchmark.Prepared{Amount: 10, Time: taking(1e-3)}}
	m, err := c.run(&rival{amount: 40, time: taking(8e-3)})
	if err != nil || m.Figure != 10_000 || m.PeerFigure != 5000 || m.Ratio != 2 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestARunUpdatesItsOwnRows(t *testing.T) {
	defer func(usual string) { interpreter = usual }(interpreter)
	folder := t.TempDir()
	interpreter = filepath.Join(folder, "absent")
	page := filepath.Join(folder, fileStem+".md")
	if err := os.WriteFile(page, []byte("a\n<!-- bench: cpu-tensors -->\nold\n<!-- end -->\nb\n<!-- bench: host-side -->\n<!-- end -->\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"^add-small$|^host-replay$", "^host-launch$"} {
		if err := run(benchmark.Settings{Backend: gpu.CPU, Pattern: *regexp.MustCompile(pattern), Budget: time.Millisecond}, folder, false); err != nil {
			t.Fatal(err)
		}
	}
	text := contents(t, page)
	for _, want := range []string{`^a\n`, `\nb\n`, `Small Add.* [µm]s \| PyTorch, not measured`, `\| GELU .* not measured`, `\d+ allocations? \| .*0.6 µs`, `replay.*\| 200×1024 \|.* \| 0.1 µs`} {
		if !regexp.MustCompile(want).MatchString(text) || strings.Contains(text, "old") {
			t.Fatalf("%q does not match:\n%s", want, text)
		}
	}
	if err := xml.Unmarshal([]byte(contents(t, filepath.Join(folder, fileStem+".svg"))), new(any)); err != nil {
		t.Errorf("the chart: %v", err)
	}

	all, err := load(folder)
	if err != nil {
		t.Fatal(err)
	}
	if all.update(report{{ID: all[0].ID, Machine: "another"}}); all[0].isMeasured() {
		t.Error("a section mixes two machines")
	}
	for _, bad := range []string{"<!-- bench: unknown -->\n<!-- end -->", "<!-- bench: vulkan -->\ntext\n<!-- bench: host-side -->\n<!-- end -->"} {
		if _, err := all.fill(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestTheDocsAgreeWithTheirJSON(t *testing.T) {
	const stem = "../docs/" + fileStem
	all, err := load(filepath.Dir(stem))
	if err != nil {
		t.Fatal(err)
	}
	page := contents(t, stem+".md")
	if filled, err := all.fill(page); err != nil || filled != page || all.chart() != contents(t, stem+".svg") {
		t.Errorf("they are stale (%v); run go run . -redraw -out ../docs", err)
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
