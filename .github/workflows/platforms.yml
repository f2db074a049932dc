# .ci/run covers Linux. This covers what only macOS and Windows can run.
name: platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CGO_ENABLED: "0"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A hosted Mac has a virtual GPU, without simdgroup matrices. The Intel one does not always have any.
          - { os: macos-15, backends: "cpu,metal" }
          - { os: macos-15-intel, backends: cpu }
          - { os: windows-2025, backends: cpu }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Report the devices
        run: go run ./cmd/puregpu doctor --json
      - name: Test
        env:
          PUREGPU_BACKENDS: ${{ matrix.backends }}
          MTL_DEBUG_LAYER: "1" # Metal's own validation of every call
        run: go test -timeout 40m ./...

  cross-builds:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: scripts/cross-build.sh

  metallibs:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Find Apple's compiler
        run: |
          xcrun -sdk macosx metal --version || xcodebuild -downloadComponent MetalToolchain
          xcrun -sdk macosx metal --version
      - name: Build the metallibs
        run: go generate ./internal/kernels/ ./internal/kernelc/...
      - name: Test with them
        env:
          PUREGPU_BACKENDS: metal
        run: go test -timeout 30m ./internal/kernels/ ./internal/kernelc/ ./internal/conformance/
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: builds-with-metallibs
          path: |
            internal/kernels/**/gen/builds/*.zip
            internal/kernelc/**/gen/builds/*.zip
          if-no-files-found: error
