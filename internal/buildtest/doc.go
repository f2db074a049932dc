// Package buildtest checks what users get when they build against the library.
package buildtest
