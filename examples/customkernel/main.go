// Command customkernel blurs a picture with a kernel of its own, checks the result
// against a plain loop, and writes it as a PNG.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"

	"github.com/puregpu/puregpu/examples/customkernel/filter"
	"github.com/puregpu/puregpu/examples/customkernel/filter/gen"
	"github.com/puregpu/puregpu/gpu"
)

// gaussian's weights add up to gaussianSum.
var gaussian = filter.Weights{{1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}}

const gaussianSum = 256

func main() {
	output := flag.String("o", "blurred.png", "the file to write")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*output); err != nil {
		log.Fatal(err)
	}
}

func run(output string) (err error) {
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	picture := rings(500, 300)
	blurred, err := blur(s, picture)
	if err != nil {
		return err
	}
	if !bytes.Equal(blurred.Pix, blurPlainly(picture).Pix) {
		return fmt.Errorf("%s and a plain loop disagree", s.Device())
	}
	var file bytes.Buffer
	if err := png.Encode(&file, blurred); err != nil {
		return err
	}
	if err := os.WriteFile(output, file.Bytes(), 0o644); err != nil {
		return err
	}
	fmt.Printf("blurred %v pixels on %s, checked, and wrote %s\n", picture.Rect.Size(), s.Device(), output)
	return nil
}

func blur(s *gpu.Session, picture *image.RGBA) (*image.RGBA, error) {
	size := filter.Size{Width: picture.Rect.Dx(), Height: picture.Rect.Dy()}
	blurred := image.NewRGBA(picture.Rect)
	return blurred, s.Scope(func(s *gpu.Session) error {
		src, err := s.NewBuffer(len(picture.Pix))
		if err != nil {
			return err
		}
		dst, err := s.NewBuffer(len(picture.Pix))
		if err != nil {
			return err
		}
		if err := s.Write(src.Span(), picture.Pix); err != nil {
			return err
		}
		grid := gpu.Cover2D(size.Width, size.Height, filter.Tile, filter.Tile)
		if err := gen.Convolve(s, grid, dst, src, size, gaussian, gaussianSum); err != nil {
			return err
		}
		return s.Read(blurred.Pix, dst.Span())
	})
}

func blurPlainly(picture *image.RGBA) *image.RGBA {
	blurred, last := image.NewRGBA(picture.Rect), picture.Rect.Max.Sub(image.Pt(1, 1))
	for i := range blurred.Pix {
		x, y, sum := i/4%(last.X+1), i/4/(last.X+1), int32(0)
		for dy, row := range gaussian {
			for dx, weight := range row {
				from := picture.PixOffset(max(min(x+dx-filter.Radius, last.X), 0), max(min(y+dy-filter.Radius, last.Y), 0))
				sum += weight * int32(picture.Pix[from+i%4])
			}
		}
		blurred.Pix[i] = uint8(sum / gaussianSum)
	}
	return blurred
}

// rings draws circles that get finer outwards, which shows what a blur removes.
func rings(width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			dx, dy := x-width/2, y-height/2
			ring := uint8((dx*dx + dy*dy) / 800 % 2 * 255)
			picture.SetRGBA(x, y, color.RGBA{ring, uint8(255 * y / height), uint8(255 * x / width), 255})
		}
	}
	return picture
}
