//go:build nodlopen || !(linux || darwin) || !(amd64 || arm64) || android || ios

package dl

// KeepSignalHandlers runs call. Here there are no handlers that a library could replace.
func KeepSignalHandlers(call func()) { call() }
