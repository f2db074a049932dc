package main

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it parses what it printed
	return rounded
}

// number has three significant digits, and commas between thousands.
func number(x float64) string {
	text := strconv.FormatFloat(significant(x, 3), 'f', -1, 64)
	for end := len(text) - 3; x >= 1000 && end > 0; end -= 3 {
		text = text[:end] + "," + text[end:]
	}
	return text
}

var largerUnit = map[string]string{"µs": "ms", "ms": "s", "/s": "k/s", "k/s": "M/s", "M/s": "G/s", "GFLOP/s": "TFLOP/s"}

func quantity(figure float64, unit string) string {
	for figure >= 1000 && largerUnit[unit] != "" {
		figure, unit = figure/1000, largerUnit[unit]
	}
	return strings.Replace(number(figure)+" "+unit, " /", "/", 1)
}

func ratioText(ratio float64) string { return fmt.Sprintf("%.2f×", math.Round(100*ratio)/100) }

func powerOfTwo(log int) string {
	return "2" + strings.Map(func(digit rune) rune { return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit-'0'] }, strconv.Itoa(log))
}

func (r *row) sizeText() string {
	if r.Measured == nil {
		return r.Size
	}
	var sizes []string
	for _, size := range r.Measured.Shape {
		if size > 1<<14 && size&(size-1) == 0 {
			sizes = append(sizes, powerOfTwo(bits.TrailingZeros(uint(size))))
		} else {
			sizes = append(sizes, strconv.Itoa(size))
		}
	}
	if len(sizes) == 3 && sizes[0] == sizes[1] && sizes[1] == sizes[2] {
		return sizes[0] + "³"
	}
	return strings.Join(sizes, "×")
}

func allocationsText(count float64) string {
	if count = math.Round(count); count == 1 {
		return ", 1 allocation"
	}
	return fmt.Sprintf(", %g allocations", count)
}

func (r *row) targetText() (text string) {
	if r.Target.Ratio > 0 {
		text = number(r.Target.Ratio) + "×"
	} else if r.Target.Figure > 0 {
		text = quantity(r.Target.Figure, r.Unit)
	}
	if r.Target.Allocations > 0 {
		text += allocationsText(float64(r.Target.Allocations))
	}
	return text
}
