#!/usr/bin/env bash
# Runs the long forms of the tests of load, faults, cancellation and growth, and prints their counts.
#
#	scripts/endurance.sh [BACKENDS [SEED]]
#
# BACKENDS is as in PUREGPU_BACKENDS, such as cpu,cuda. The crowd runs under the race detector, which needs a C compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

export PUREGPU_BACKENDS="${1:-cpu}"
seed="${2:-$RANDOM}"
echo "seed $seed"
by_test() { awk '/^=== / {name = $3; next} /--- (PASS|SKIP)|leaves out/ {next} {sub(/^ +[a-z_]+\.go:[0-9]+/, name); print; fflush()}'; }
run() { go test -v -count 1 -timeout 0 "$@" ./internal/conformance -args -endurance -seed "$seed" | by_test; }

run -run 'LeaveNothingBehind|FailsInTurn|CancelledJob|InProportion|PastALimit'
CGO_ENABLED=1 run -race -run Crowd
