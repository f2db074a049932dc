package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

var columns = []string{"Work", "Size", "puregpu", "Peer", "Ratio", "Target", "Verdict"}

func (r *row) cells() []string {
	ours, theirs, ratio := "", r.Peer, ""
	if m := r.Measured; m != nil {
		if ours = quantity(m.Figure, r.Unit); r.Target.Allocations > 0 {
			ours += allocationsText(m.Allocations)
		}
		if m.Ratio > 0 {
			theirs, ratio = r.Peer+", "+quantity(m.PeerFigure, r.Unit), ratioText(m.Ratio)
		} else if r.Peer != "" {
			theirs += ", " + string(notMeasured)
		}
	}
	return []string{r.Title, r.sizeText(), ours, theirs, ratio, r.targetText(), string(r.verdict())}
}

// print shows the rows by the names that -run takes.
func (all report) print(to io.Writer) error {
	lines := []string{strings.ToUpper(strings.Join(columns, "\t")) + "\tQUARTILES"}
	for _, s := range all {
		for _, r := range s.Rows {
			cells, quartiles := r.cells(), ""
			if r.Measured != nil && r.Measured.Ratio > 0 {
				quartiles = fmt.Sprintf("%.2f", r.Measured.Quartiles)
			}
			lines = append(lines, strings.Join(slices.Concat([]string{r.Name}, cells[1:], []string{quartiles}), "\t"))
		}
	}
	aligned := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(aligned, "%s\n%s\n", all[0].Machine, strings.Join(lines, "\n"))
	return errors.Join(err, aligned.Flush())
}

var marked = regexp.MustCompile(`(?s)<!-- bench: (\S+) -->\n.*?<!-- end -->`)

// fill rewrites what a page has between each <!-- bench: ID --> and the next <!-- end -->.
func (all report) fill(page string) (filled string, err error) {
	filled = marked.ReplaceAllStringFunc(page, func(block string) string {
		id := marked.FindStringSubmatch(block)[1]
		i := slices.IndexFunc(all, func(s *section) bool { return s.ID == id })
		if i < 0 || strings.Count(block, "<!--") != 2 {
			err = fmt.Errorf("the marker of %q names no section, or has no end", id)
			return block
		}
		return fmt.Sprintf("<!-- bench: %s -->\n%s\n\n%s\n<!-- end -->", id, all[i].caption(), all[i].table())
	})
	return filled, err
}

func (s *section) caption() string {
	if !s.isMeasured() {
		return "**Not measured.** These are the targets."
	}
	var dates, peers []string
	for _, r := range s.Rows {
		if r.Measured == nil {
			continue
		}
		if dates = append(dates, r.Measured.Date); r.Measured.PeerVersion != "" {
			peers = append(peers, r.Peer+" "+r.Measured.PeerVersion)
		}
	}
	slices.Sort(peers)
	period := slices.Compact([]string{slices.Min(dates), slices.Max(dates)})
	caption := fmt.Sprintf("%s; %s.", s.Machine, strings.Join(period, " to "))
	if len(peers) > 0 {
		caption += " Peers: " + strings.Join(slices.Compact(peers), ", ") + "."
	}
	return caption
}

// table leaves out empty columns and, of a section that is not measured, the rows with no target.
func (s *section) table() string {
	var body [][]string
	for _, r := range s.Rows {
		cells := r.cells()
		verdict := &cells[len(cells)-1]
		switch {
		case !s.isMeasured() && r.Target == target{}:
			continue
		case !s.isMeasured():
			*verdict = ""
		case r.verdict() == missed:
			*verdict = "**" + *verdict + "**"
		}
		body = append(body, cells)
	}
	var lines []string
	for _, cells := range append([][]string{columns, slices.Repeat([]string{"---"}, len(columns))}, body...) {
		var used []string
		for column, cell := range cells {
			if slices.ContainsFunc(body, func(other []string) bool { return other[column] != "" }) {
				used = append(used, cell)
			}
		}
		lines = append(lines, "| "+strings.Join(used, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}
