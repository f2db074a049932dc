package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart's layout, in pixels.
const (
	chartWidth = 880
	margin     = 20
	lineHeight = 18
	plotLeft   = 340
	plotRight  = 670
	ratioRight = 722
	peerLeft   = 734
)

// The ends of the axis are 2 to these powers. A bar past one is cut there.
const lowestLog, highestLog = -2, 3

// chartStyle paints its own background, so that it is legible whichever scheme the page around it has.
const chartStyle = `<style>
text{font:12px -apple-system,"Segoe UI",Helvetica,Arial,sans-serif;fill:#1f2328}
.title{font-size:17px;font-weight:600}.heading{font-size:13px;font-weight:600}.end{text-anchor:end}.middle{text-anchor:middle}
.paper{fill:#fff}.stripe{fill:#f6f8fa}.grid{fill:#d1d9e0}.level,.faint{fill:#59636e}.target{fill:#1f2328}
.met{fill:#0969da}.near{fill:#bf8700}.missed{fill:#cf222e}.free{fill:#8c959f}
@media (prefers-color-scheme:dark){
text,.target{fill:#f0f6fc}.paper{fill:#0d1117}.stripe{fill:#151b23}.grid{fill:#3d444d}.level,.faint{fill:#9198a1}
.met{fill:#4493f8}.near{fill:#d29922}.missed{fill:#f85149}.free{fill:#656c76}}
</style>`

var verdictClass = map[verdict]string{met: "met", withinNoise: "near", missed: "missed", noTarget: "free"}

// canvas draws from the top down.
type canvas struct {
	strings.Builder
	y float64 // the middle of the current line
}

func (c *canvas) text(x float64, class, text string) {
	fmt.Fprintf(&c.Builder, `<text x="%.1f" y="%.1f" class="%s">%s</text>`+"\n", x, c.y+4, class, html.EscapeString(text))
}

// box is centred on the current line.
func (c *canvas) box(left, right, height float64, class string) {
	fmt.Fprintf(&c.Builder, `<rect x="%.1f" y="%.1f" width="%.1f" height="%g" class="%s"/>`+"\n", left, c.y-height/2, right-left, height, class)
}

func (c *canvas) targetMark(x float64) { c.box(x-1, x+1, 14, "target") }

func place(ratio float64) float64 {
	share := (math.Log2(ratio) - lowestLog) / (highestLog - lowestLog)
	return plotLeft + (plotRight-plotLeft)*min(max(share, 0), 1)
}

// chart returns an SVG of every ratio to a peer.
func (all report) chart() string {
	c := &canvas{y: margin + 8}
	c.text(margin, "title", "puregpu's speed, as a multiple of each peer's")
	c.y += 28
	c.legend()
	for _, s := range all {
		if slices.ContainsFunc(s.Rows, func(r *row) bool { return r.Peer != "" }) {
			c.section(s)
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]g" viewBox="0 0 %[1]d %[2]g" role="img">
<title>puregpu's speed beside its peers, with each target</title>
%[3]s
<rect width="100%%" height="100%%" rx="6" class="paper"/>
%[4]s</svg>
`, chartWidth, c.y+margin+6, chartStyle, c.String())
}

func (c *canvas) legend() {
	c.targetMark(margin + 1)
	c.text(margin+8, "", "target")
	x := margin + 66.0
	for _, v := range []verdict{met, withinNoise, missed, noTarget} {
		label := string(v)
		if v == noTarget {
			label = "no target"
		}
		c.box(x, x+16, 10, verdictClass[v])
		c.text(x+22, "", label)
		x += 46 + 6*float64(len(label))
	}
	c.text(chartWidth-margin, "faint end", "Left of 1× is slower than the peer.")
}

func (c *canvas) section(s *section) {
	c.y += 32
	c.text(margin, "heading", s.Title)
	if !s.isMeasured() {
		c.text(plotLeft, "faint", string(notMeasured))
		c.y -= 10
		return
	}
	c.text(chartWidth-margin, "faint end", s.Machine)
	c.y += lineHeight + 2
	for log := lowestLog; log <= highestLog; log++ {
		ratio := math.Exp2(float64(log))
		c.text(place(ratio), "faint middle", number(ratio)+"×")
	}
	for i, r := range slices.DeleteFunc(slices.Clone(s.Rows), func(r *row) bool { return r.Peer == "" }) {
		if c.y += lineHeight; i%2 == 0 {
			c.box(margin-6, chartWidth-margin+6, lineHeight, "stripe")
		}
		c.row(r)
	}
}

func (c *canvas) row(r *row) {
	for log := lowestLog; log <= highestLog; log++ {
		x, class := place(math.Exp2(float64(log))), "grid"
		if log == 0 {
			class = "level"
		}
		c.box(x-0.5, x+0.5, lineHeight, class)
	}
	fmt.Fprintf(&c.Builder, `<text x="%d" y="%.1f">%s <tspan class="faint">%s</tspan></text>`+"\n", margin, c.y+4, html.EscapeString(r.Title), html.EscapeString(r.sizeText()))
	c.text(peerLeft, "faint", r.Peer)
	if m := r.Measured; m == nil || m.Ratio == 0 {
		c.text(ratioRight, "faint end", string(notMeasured))
	} else {
		const least = 3 // on each side of 1×, so that a tie shows its colour
		from, to, class := place(1), place(m.Ratio), verdictClass[r.verdict()]
		if math.Abs(to-from) < least {
			from, to = from-least, from+least
		}
		c.box(min(from, to), max(from, to), 10, class)
		if r.verdict() == met || r.verdict() == noTarget {
			class = ""
		}
		c.text(ratioRight, strings.TrimSpace("end "+class), ratioText(m.Ratio))
	}
	if ratio := r.targetRatio(); ratio > 0 {
		c.targetMark(place(ratio))
	}
}

// targetRatio turns a target that is a figure into a ratio, if the peer was measured.
func (r *row) targetRatio() float64 {
	switch m := r.Measured; {
	case r.Target.Figure == 0 || m == nil || m.Ratio == 0:
		return r.Target.Ratio
	case r.LowerIsBetter:
		return m.Ratio * m.Figure / r.Target.Figure
	default:
		return m.Ratio * r.Target.Figure / m.Figure
	}
}
