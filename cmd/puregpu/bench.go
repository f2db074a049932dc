package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

type benchReport struct {
	Device  gpu.Device         `json:"device"`
	Results []benchmark.Result `json:"results"`
}

func bench(flags *flag.FlagSet, progress io.Writer) func() (report, error) {
	var settings benchmark.Settings
	settings.Declare(flags)
	return func() (report, error) {
		s, err := settings.Open()
		if err != nil {
			return nil, err
		}
		rows := slices.DeleteFunc(benchmark.Rows(), func(row benchmark.Row) bool {
			return !row.AppliesTo(s.Backend()) || !settings.Pattern.MatchString(row.Name)
		})
		if len(rows) == 0 {
			return nil, errors.Join(settings.NothingMatches(), s.Close())
		}
		r := benchReport{Device: s.Device(), Results: []benchmark.Result{}}
		var failures []error
		for i, row := range rows {
			say(progress, "[%d/%d] %s\n", i+1, len(rows), row.Name)
			if result, err := row.Measure(s, settings.Budget); err != nil {
				failures = append(failures, err)
			} else {
				r.Results = append(r.Results, result)
			}
		}
		return r, errors.Join(append(failures, s.Close())...)
	}
}

func (r benchReport) text() string {
	rows := []string{"WORK\tSHAPE\tTIME\tFIGURE"}
	for _, result := range r.Results {
		elapsed := time.Duration(result.Seconds * float64(time.Second))
		rows = append(rows, fmt.Sprintf("%s\t%v\t%v\t%.2f %s", result.Name, result.Shape, elapsed, result.Figure, result.Unit))
	}
	return r.Device.String() + "\n" + table(rows)
}
