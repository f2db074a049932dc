// Command bench measures the library beside its peers, in one run on one device,
// and holds each ratio against its target. A peer that is not installed is reported as missing.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// comparison is a measured row beside its peer.
type comparison struct {
	benchmark.Result
	Peer       string  `json:"peer,omitempty"`
	PeerFigure float64 `json:"peerFigure,omitempty"`
	// PeerProblem says why the peer was not measured.
	PeerProblem string `json:"peerProblem,omitempty"`
	// Ratio is above 1 where the library is faster.
	Ratio  float64 `json:"ratio,omitempty"`
	Target string  `json:"target,omitempty"`
	Met    *bool   `json:"met,omitempty"`
}

func main() {
	var settings benchmark.Settings
	settings.Declare(flag.CommandLine)
	asJSON := flag.Bool("json", false, "print JSON")
	rounds := flag.Int("rounds", 3, "how often to take turns with the peer; the round with the median ratio counts")
	flag.Parse()
	if err := run(settings, max(*rounds, 1), *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(settings benchmark.Settings, rounds int, asJSON bool) error {
	s, rows, err := settings.Open(groth16Row())
	if err != nil {
		return err
	}
	settings.Backend, settings.Device = s.Backend(), s.Device().Index
	var all []comparison
	var failures []error
	for i, row := range rows {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", i+1, len(rows), row.Name)
		if c, err := medianRound(s, row, settings, rounds); err != nil {
			failures = append(failures, err)
		} else {
			all = append(all, c)
		}
	}
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(map[string]any{"device": s.Device(), "results": all})
	} else {
		err = printTable(s.Device(), all)
	}
	return errors.Join(append(failures, err, s.Close())...)
}

// medianRound alternates with the peer, since a shared machine's speed drifts by more than the two differ.
func medianRound(s *gpu.Session, row benchmark.Row, settings benchmark.Settings, rounds int) (comparison, error) {
	all := make([]comparison, rounds)
	for i := range all {
		result, err := row.Measure(s, settings.Budget)
		if err != nil {
			return comparison{}, err
		}
		all[i] = compare(goalOf(s.Device(), row.Name), row, result, settings)
	}
	slices.SortFunc(all, func(a, b comparison) int {
		return cmp.Or(cmp.Compare(a.Ratio, b.Ratio), cmp.Compare(a.Figure, b.Figure))
	})
	return all[rounds/2], nil
}

func compare(g goal, row benchmark.Row, result benchmark.Result, settings benchmark.Settings) comparison {
	c := comparison{Result: result, Peer: g.peer.name}
	if g.peer.measure != nil {
		if seconds, err := g.peer.measure(row, result, settings); err != nil {
			c.PeerProblem = err.Error()
		} else {
			c.PeerFigure, c.Ratio = row.Unit.Figure(result.Amount, seconds), seconds/result.Seconds
		}
	}
	switch {
	case g.figure > 0:
		c.Target = fmt.Sprintf("%g %s", g.figure, row.Unit.Name)
		c.Met = new(result.Figure >= g.figure != row.Unit.IsTime)
	case g.ratio > 0:
		if c.Target = fmt.Sprintf("%.2g×", g.ratio); c.Ratio > 0 {
			c.Met = new(c.Ratio >= g.ratio)
		}
	}
	return c
}

func printTable(device gpu.Device, all []comparison) error {
	lines := []string{"WORK\tSHAPE\tOURS\tPEER\tRATIO\tTARGET"}
	for _, c := range all {
		peer, ratio := "", ""
		if c.Ratio > 0 {
			peer, ratio = fmt.Sprintf("%s %.4g", c.Peer, c.PeerFigure), fmt.Sprintf("%.2f×", c.Ratio)
		} else if c.PeerProblem != "" {
			peer = c.Peer + " not measured"
			fmt.Fprintf(os.Stderr, "%s: %s: %s\n", c.Name, c.Peer, c.PeerProblem)
		}
		if c.Met != nil {
			c.Target += map[bool]string{true: ", met", false: ", missed"}[*c.Met]
		}
		lines = append(lines, fmt.Sprintf("%s\t%v\t%.4g %s\t%s\t%s\t%s", c.Name, c.Shape, c.Figure, c.Unit, peer, ratio, c.Target))
	}
	aligned := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(aligned, "%s\n%s\n", device, strings.Join(lines, "\n"))
	return errors.Join(err, aligned.Flush())
}
