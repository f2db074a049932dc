// Package conformance is the one test suite that every backend must pass.
//
// By default it runs in full on the CPU, and a sample of it on every other
// backend that starts. PUREGPU_BACKENDS names backends that must start and run
// in full; cuda-standin is the CUDA backend over the stand-in for NVIDIA's driver.
package conformance
