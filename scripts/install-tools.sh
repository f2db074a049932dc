#!/usr/bin/env bash
# Installs the pinned compilers, software devices and linters that `go generate`
# and the full test suite use. Users of the library need none of them.
set -euo pipefail

prefix="${PUREGPU_TOOLS:-$HOME/.cache/puregpu-tools/env}"
packages=(
	cuda-version=12.4 cuda-nvcc-impl=12.4.131 cuda-nvcc-tools=12.4.131
	cuda-cuobjdump cuda-nvdisasm cuda-cudart cuda-nvrtc cuda-nvrtc-dev
	glslang=16.6.0 spirv-tools=2026.4
	mesa-lavapipe=26.2 vulkan-validation-layers=1.4.341
	libvulkan-headers=1.4.341 libvulkan-loader=1.4.341
	wgpu-native=27 webgpu-headers hip-runtime-amd=6.3
	openblas=0.3.34 golangci-lint=2.12.2 ruff mypy
)
debian_packages=(g++ clang-19 lld-19 musl qemu-user-static libvulkan1 pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers)

if ! command -v micromamba >/dev/null; then
	echo "micromamba is needed to install packages from conda-forge; install it first" >&2
	exit 1
fi

if ! dpkg -s "${debian_packages[@]}" >/dev/null 2>&1; then
	sudo=()
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	"${sudo[@]}" apt-get update -qq
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian_packages[@]}"
fi

if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "${packages[*]}" ]; then
	micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}"
	echo "${packages[*]}" >"$prefix/.packages"
fi

# HIP's headers are only unpacked: the package would put a second runtime on the library path.
if [ ! -d "$prefix/hip5" ]; then
	download="$(mktemp -d)"
	(cd "$download" && { apt-get download -qq libamdhip64-dev || { apt-get update -qq && apt-get download -qq libamdhip64-dev; }; })
	dpkg -x "$download"/*.deb "$prefix/hip5"
	rm -r "$download"
fi
