//go:build nodlopen || !(linux || darwin || windows) || !(amd64 || arm64) || android || ios

package dl

// returningFloat is unreachable in this build, where no library opens.
func returningFloat(Proc) func(a, b uintptr) float64 { return nil }
