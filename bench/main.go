// Command bench measures the library beside its peers, in one run on one device, and holds each
// row against its target. With -out it keeps the figures as JSON, draws them, and writes their tables.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/puregpu/puregpu/internal/benchmark"
)

func main() {
	var settings benchmark.Settings
	settings.Declare(flag.CommandLine)
	flag.StringVar(&interpreter, "python", interpreter, "the `program` that runs PyTorch and OpenBLAS")
	out := flag.String("out", "", "the `folder` whose performance.json, performance.svg and performance.md to bring up to date")
	redraw := flag.Bool("redraw", false, "measure nothing, and only rewrite the files in -out from their JSON")
	flag.Parse()
	if flag.NArg() > 0 || *redraw && *out == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(settings, *out, *redraw); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(settings benchmark.Settings, out string, redraw bool) (err error) {
	var all report
	if out != "" {
		if all, err = load(out); err != nil {
			return err
		}
	}
	if !redraw {
		var fresh report
		if fresh, err = measureAll(settings); len(fresh) == 0 {
			return err
		}
		err = errors.Join(err, fresh.print(os.Stdout))
		all.update(fresh)
	}
	if out != "" {
		err = errors.Join(err, all.save(out))
	}
	return err
}

// measureAll goes on after a row fails, and returns the sections of the others.
func measureAll(settings benchmark.Settings) (fresh report, failures error) {
	if err := os.Setenv(coldCUDA, "1"); err != nil {
		return nil, err
	}
	s, err := settings.Open()
	if err != nil {
		return nil, err
	}
	device := s.Device()
	if err := s.Close(); err != nil {
		return nil, err
	}
	for _, section := range sectionsOf(device.Backend) {
		section.Rows = slices.DeleteFunc(section.Rows, func(r *row) bool { return !settings.Pattern.MatchString(r.Name) })
		for _, r := range section.Rows {
			fmt.Fprintln(os.Stderr, r.Name)
			if r.Measured, err = r.measure(settings); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", r.Name, err))
			}
		}
		if section.Machine = describe(device); len(section.Rows) > 0 {
			fresh = append(fresh, section)
		}
	}
	if len(fresh) == 0 {
		return nil, settings.NothingMatches()
	}
	return fresh, failures
}
