//go:build nodlopen || !(linux || darwin || windows) || !(amd64 || arm64) || android || ios

package dl

// CallForFloat32 is unreachable in this build, where no library opens.
func (Proc) CallForFloat32(uintptr) float32 { panic("dl: call in a build without libraries") }
