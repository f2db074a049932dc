//go:build unix

package cpu

import "golang.org/x/sys/unix"

const canMap = true

func mapPages(size int) ([]byte, error) {
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		adviseHugePages(block)
	}
	return block, err
}

func unmapPages(block []byte) error { return unix.Munmap(block) }
