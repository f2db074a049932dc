#!/usr/bin/env bash
# Builds the library, its command and its examples without cgo, for the
# platforms given as GOOS/GOARCH or else for every supported one.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64} freebsd/amd64 linux/riscv64 wasip1/wasm

for platform; do
	echo "$platform"
	# Unoptimised, which is quicker.
	GOOS="${platform%/*}" GOARCH="${platform#*/}" go build -gcflags=all="-N -l -dwarf=false" -ldflags=-w ./cmd/... ./examples/...
done
