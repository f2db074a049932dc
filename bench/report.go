package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// report is all that the tables and the chart are made from.
type report []*section

// section is rows that were measured on one machine.
type section struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Machine string `json:"machine,omitempty"`
	Rows    []*row `json:"rows"`
}

type row struct {
	Name          string `json:"name"`
	Title         string `json:"title"`
	Size          string `json:"size,omitempty"` // that the target is for
	Unit          string `json:"unit"`
	LowerIsBetter bool   `json:"lowerIsBetter,omitempty"`
	Peer          string `json:"peer,omitempty"`
	Target        target `json:"target,omitzero"`
	// Measured is null for a row that is not measured.
	Measured *measurement `json:"measured"`

	measure func(benchmark.Settings) (*measurement, error)
}

type target struct {
	Ratio       float64 `json:"ratio,omitempty"`
	Figure      float64 `json:"figure,omitempty"`
	Allocations int     `json:"allocations,omitempty"`
}

type measurement struct {
	Date   string  `json:"date"`
	Shape  []int   `json:"shape,omitempty"`
	Figure float64 `json:"figure"`
	// Allocations are Go's, in one run.
	Allocations float64 `json:"allocations,omitempty"`
	PeerVersion string  `json:"peerVersion,omitempty"`
	PeerFigure  float64 `json:"peerFigure,omitempty"`
	// Ratio is the median of those of the turns, above 1 where the library is faster, and 0 without a peer.
	Ratio     float64   `json:"ratio,omitempty"`
	Quartiles []float64 `json:"quartiles,omitempty"`
}

type verdict string

const (
	noTarget    verdict = ""
	notMeasured verdict = "not measured"
	met         verdict = "met"
	// withinNoise is short of a ratio that a quarter of the turns reached.
	withinNoise verdict = "short, within noise"
	missed      verdict = "missed"
)

func (r *row) verdict() verdict {
	m, t := r.Measured, r.Target
	// A ratio counts as it is printed.
	reaches := func(ratio float64) bool { return math.Round(100*ratio) >= math.Round(100*t.Ratio) }
	switch {
	case m == nil || t.Ratio > 0 && m.Ratio == 0:
		return notMeasured
	case t == target{}:
		return noTarget
	case t.Allocations > 0 && math.Round(m.Allocations) > float64(t.Allocations):
		return missed
	case t.Figure > 0 && (m.Figure == t.Figure || m.Figure < t.Figure == r.LowerIsBetter), t.Ratio > 0 && reaches(m.Ratio):
		return met
	case t.Ratio > 0 && len(m.Quartiles) == 2 && reaches(m.Quartiles[1]):
		return withinNoise
	}
	return missed
}

func (s *section) isMeasured() bool {
	return slices.ContainsFunc(s.Rows, func(r *row) bool { return r.Measured != nil })
}

const fileStem = "performance"

// load returns today's rows and targets, with the measurements that a folder holds for them.
func load(folder string) (report, error) {
	all := report(slices.Concat(sectionsOf(gpu.CPU), sectionsOf(gpu.CUDA), sectionsOf(gpu.Vulkan)))
	path := filepath.Join(folder, fileStem+".json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	var stored report
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	all.update(stored)
	return all, nil
}

// update takes the measurements of newer. A section keeps none that another machine made.
func (all *report) update(newer report) {
	for _, from := range newer {
		i := slices.IndexFunc(*all, func(s *section) bool { return s.ID == from.ID })
		if i < 0 {
			*all = append(*all, from)
			continue
		}
		to := (*all)[i]
		for _, r := range to.Rows {
			if n := slices.IndexFunc(from.Rows, func(other *row) bool { return other.Name == r.Name }); n >= 0 {
				r.Measured = from.Rows[n].Measured
			} else if to.Machine != from.Machine {
				r.Measured = nil
			}
		}
		to.Machine = from.Machine
	}
}

// save writes the JSON and the chart, and the tables of the page if there is one.
func (all report) save(folder string) error {
	stem := filepath.Join(folder, fileStem)
	data, err := json.MarshalIndent(all, "", " ")
	if err != nil {
		return err
	}
	err = errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(stem+".json", append(data, '\n'), 0o644), os.WriteFile(stem+".svg", []byte(all.chart()), 0o644))
	if err != nil {
		return err
	}
	page, err := os.ReadFile(stem + ".md")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	filled, err := all.fill(string(page))
	if err != nil {
		return fmt.Errorf("%s.md: %w", stem, err)
	}
	return os.WriteFile(stem+".md", []byte(filled), 0o644)
}
