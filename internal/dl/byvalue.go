package dl

import (
	"runtime"
	"unsafe"
)

// integerRegisters is how many arguments System V passes in registers on amd64.
const integerRegisters = 6

// CallWithStruct calls a function whose last parameter is a struct passed by
// value, after at most 6 integers and pointers. The struct is a multiple of 8
// bytes, more than 16, and not made of floats alone. The rules of [Proc.Call] apply.
//
//go:uintptrescapes
func CallWithStruct[T any](p Proc, value T, args ...uintptr) uintptr {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&value)
	if runtime.GOARCH == "arm64" || runtime.GOOS == "windows" { // these pass the address of a copy
		return p.Call(append(args[:len(args):len(args)], uintptr(unsafe.Pointer(&value)))...)
	}
	registers := make([]uintptr, integerRegisters)
	copy(registers, args)
	return p.Call(append(registers, unsafe.Slice((*uintptr)(unsafe.Pointer(&value)), unsafe.Sizeof(value)/8)...)...)
}
