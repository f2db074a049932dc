package eip4844

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"
	"github.com/consensys/gnark-crypto/utils"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// ErrDamagedSetup is wrapped by every error about a setup's contents. It wraps ErrInvalidArgument.
var ErrDamagedSetup = errs.Reason("the trusted setup is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamagedSetup, fmt.Errorf(format, args...))
}

// Setup is a trusted setup that has been checked. It belongs to no session.
type Setup struct {
	lagrange []bls12381.G1Affine // in a blob's order, which is bit-reversed
	key      kzg.VerifyingKey
}

// LoadSetup is ReadSetup on a file.
func LoadSetup(path string) (*Setup, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	setup, err := ReadSetup(file)
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return setup, nil
}

// ReadSetup reads the text of c-kzg-4844's trusted_setup.txt: the numbers of points in G1 and in G2, and
// then a compressed point a line: those of G1 in Lagrange form, those of G2, and, except in older files,
// those of G1 in monomial form. Blank lines, and white space around a line, do not count.
//
// It checks on the host that every point is in its group, and that all are powers of one secret.
// It cannot tell whether anyone knows that secret.
func ReadSetup(r io.Reader) (*Setup, error) { return readSetup(r, ElementsPerBlob) }

// line is one that is not blank.
type line struct {
	number int
	text   string
}

// mostInG2 is far above the ceremony's 65, and bounds what a file can make the reader hold.
const mostInG2 = 1 << 13

func readSetup(r io.Reader, inG1 int) (*Setup, error) {
	if r == nil {
		return nil, errs.BadArgument("the reader is nil")
	}
	lines, err := readLines(r, 2+2*inG1+mostInG2)
	if err != nil {
		return nil, err
	}
	if len(lines) < 2 {
		return nil, damaged("it ends before its two counts")
	}
	if count, err := strconv.Atoi(lines[0].text); err != nil || count != inG1 {
		return nil, damaged("line %d: the count of points in G1 is %.20q, not %d", lines[0].number, lines[0].text, inG1)
	}
	inG2, err := strconv.Atoi(lines[1].text)
	if err != nil || inG2 < 2 || inG2 > mostInG2 {
		return nil, damaged("line %d: the count of points in G2 is %.20q, not from 2 to %d", lines[1].number, lines[1].text, mostInG2)
	}
	if lines = lines[2:]; len(lines) != inG1+inG2 && len(lines) != 2*inG1+inG2 {
		return nil, damaged("it has %d points, and its counts call for %d, or %d without the monomial form", len(lines), 2*inG1+inG2, inG1+inG2)
	}
	var c ceremony
	if c.lagrange, err = parsePoints(lines[:inG1], decompressG1); err != nil {
		return nil, err
	}
	if c.g2, err = parsePoints(lines[inG1:][:inG2], decompressG2); err != nil {
		return nil, err
	}
	if c.monomial, err = parsePoints(lines[inG1+inG2:], decompressG1); err != nil {
		return nil, err
	}
	utils.BitReverse(c.lagrange)
	if err := c.check(); err != nil {
		return nil, err
	}
	_, _, generator, _ := bls12381.Generators()
	return &Setup{c.lagrange, kzg.VerifyingKey{G1: generator, G2: [2]bls12381.G2Affine(c.g2)}}, nil
}

// readLines stops one line after the most, which is enough to refuse the file.
func readLines(r io.Reader, most int) (lines []line, _ error) {
	scanner, number := bufio.NewScanner(r), 1
	for scanner.Buffer(nil, 1024); len(lines) <= most && scanner.Scan(); number++ {
		text := scanner.Text()
		if number == 1 {
			text = strings.TrimPrefix(text, "\ufeff")
		}
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, line{number, text})
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, damaged("line %d is too long, or ends in no line feed", number)
	}
	return lines, scanner.Err()
}

func parsePoints[P comparable](lines []line, decompress func([]byte) (P, error)) ([]P, error) {
	points, failures := make([]P, len(lines)), make([]error, len(lines))
	parallel.For(len(lines), 16, func(start, end int) {
		var infinity P
		for i := start; i < end; i++ {
			encoding, err := hex.DecodeString(lines[i].text)
			if err != nil {
				failures[i] = damaged("line %d is not hexadecimal bytes", lines[i].number)
			} else if points[i], err = decompress(encoding); err != nil {
				failures[i] = damaged("line %d: %w", lines[i].number, err)
			} else if points[i] == infinity {
				failures[i] = damaged("line %d holds the point at infinity", lines[i].number)
			}
		}
	})
	return points, cmp.Or(failures...)
}
