package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/puregpu/puregpu/gpu"
)

type deviceList []gpu.Device

func devices(*flag.FlagSet, io.Writer) func() (report, error) {
	return func() (report, error) { return append(deviceList{}, gpu.Devices()...), nil }
}

func (list deviceList) text() string {
	rows := []string{"DEVICE\tNAME\tKIND\tMEMORY\tFEATURES"}
	for _, d := range list {
		rows = append(rows, fmt.Sprintf("%s:%d\t%s\t%s\t%.1f GiB\t%s", d.Backend, d.Index, d.Name, kind(d), float64(d.TotalMemory)/(1<<30), features(d)))
	}
	return table(rows)
}

// table aligns rows whose cells are separated by tabs.
func table(rows []string) string {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	say(aligned, "%s\n", strings.Join(rows, "\n"))
	_ = aligned.Flush() // a Builder takes everything
	return text.String()
}

func kind(d gpu.Device) string {
	switch {
	case d.Backend == gpu.CPU:
		return "processor"
	case d.IsSoftware:
		return "software"
	case d.IsDiscrete:
		return "discrete"
	}
	return "integrated"
}

func features(d gpu.Device) string {
	has := d.Capabilities
	var names []string
	if has.InstructionSet != "" {
		names = append(names, has.InstructionSet, fmt.Sprint(d.ComputeUnits, " cores"))
	}
	if has.ComputeCapability > 0 {
		names = append(names, fmt.Sprintf("compute %d.%d", has.ComputeCapability/10, has.ComputeCapability%10))
	}
	if has.Float64 {
		names = append(names, "float64")
	}
	if has.MatrixUnits {
		names = append(names, "matrix units")
	}
	return strings.Join(names, ", ")
}
