#!/usr/bin/env bash
# Builds the library, its command and its examples for every supported platform, without cgo.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
build() { go build -gcflags=all="-N -l" -ldflags=-w "$@" ./cmd/... ./examples/...; } # unoptimised, which is quicker

for platform in {linux,darwin,windows}/{amd64,arm64} freebsd/amd64 linux/riscv64 wasip1/wasm; do
	echo "$platform"
	GOOS="${platform%/*}" GOARCH="${platform#*/}" build
done
for tag in nodlopen noasm; do
	echo "tag $tag"
	go build -tags "$tag" ./cmd/puregpu
done
