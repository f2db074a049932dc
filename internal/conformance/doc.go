// Package conformance is the one test suite that every backend must pass.
//
// By default it runs in full on the CPU, and a sample of it on every other
// backend that starts. PUREGPU_BACKENDS names backends that must start and run
// in full. A name that ends in -standin is a real backend over a stand-in for its vendor's library.
//
// The tests are methods of suite, outside the _test files, so that the public
// package conformance can offer them. Those that need a stand-in are ordinary tests.
package conformance
