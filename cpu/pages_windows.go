package cpu

import "golang.org/x/sys/windows"

const canMap = true

func mapPages(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return bytesAt(address, size), nil
}

func unmapPages(block []byte) error {
	return windows.VirtualFree(uintptr(addressOf(block)), 0, windows.MEM_RELEASE)
}
