// Package kernels is the root of the library's kernel source. Each folder is a
// family of kernels, or code that families share, written in the subset of Go
// that package simt describes. Its folder gen holds the embedded builds.
package kernels

//go:generate go run ../kernelc/kernelgen ./...
