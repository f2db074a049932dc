// Command merkle prints the RFC 6962 root of a file's 4 KiB chunks. The file may
// have any size: it is read in windows, and only their roots are kept.
//
//	merkle FILE
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

const (
	chunkSize = 4 << 10
	// windowSize is a power of two of chunks, so that each window is a whole subtree.
	windowSize = 8192 * chunkSize
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: merkle FILE")
		os.Exit(2)
	}
	progress := io.Discard
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		progress = os.Stderr
	}
	if err := run(os.Stdout, progress, os.Args[1], windowSize); err != nil {
		log.Fatal(err)
	}
}

func run(out, progress io.Writer, path string, window int) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	root, err := rootOf(s.Crypto(), file, window, func(done int64) {
		if _, _ = fmt.Fprintf(progress, "\r%d MiB", done>>20); info.Size() >= done { // a pipe has no size
			_, _ = fmt.Fprintf(progress, " of %d, %d%%", info.Size()>>20, 100*done/info.Size())
		}
	})
	_, _ = fmt.Fprintf(progress, "\r%40s\r", "")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%x\n", root)
	return err
}

func rootOf(c gpu.CryptoOps, source io.Reader, window int, report func(done int64)) ([]byte, error) {
	tree := crypto.RFC6962()
	// peaks holds the roots of the whole subtrees so far, largest first: one for each bit of the windows' count.
	var peaks [][]byte
	joinLastTwo := func() error {
		parent, err := c.MerkleRoot(tree.OfDigests(), crypto.List(peaks[len(peaks)-2:]))
		peaks = append(peaks[:len(peaks)-2], parent)
		return err
	}
	buffer := make([]byte, window)
	for windows, done, more := 1, int64(0), true; more; windows++ {
		n, err := io.ReadFull(source, buffer)
		if more = err == nil; !more && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		} else if n == 0 {
			break
		}
		root, err := c.MerkleRoot(tree, crypto.Chunks(buffer[:n], chunkSize))
		peaks = append(peaks, root)
		for count := windows; count%2 == 0 && err == nil; count /= 2 {
			err = joinLastTwo()
		}
		if err != nil {
			return nil, err
		}
		done += int64(n)
		report(done)
	}
	for len(peaks) > 1 {
		if err := joinLastTwo(); err != nil {
			return nil, err
		}
	}
	return c.MerkleRoot(tree.OfDigests(), crypto.List(peaks))
}
