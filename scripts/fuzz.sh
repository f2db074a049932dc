#!/usr/bin/env bash
# Runs every fuzz target in turn, and prints how many inputs each tried. An input that
# fails is saved under its package's testdata, where go test runs it from then on.
#
#	scripts/fuzz.sh [TIME [PATTERN [FLAGS OF GO TEST]]]
#
# TIME is for each target, such as 30s or 1000x. PATTERN picks among lines such as "./vulkan FuzzSPIRV".
set -euo pipefail
cd "$(dirname "$0")/.."

time="${1:-30s}" pattern="${2:-.}" status=0
targets="$(grep -rEo --include='*_test.go' '^func Fuzz\w+' . | sed -E 's|/[^/]*:func | |' | sort | grep -E -- "$pattern")" || {
	echo "no fuzz target matches $pattern" >&2
	exit 2
}
# Go's fuzzer at times reports the end of its own time as a failure, which then has no input.
endedByItsDeadline() { grep -qx ' *context deadline exceeded' <<<"$1" && ! grep -q 'Failing input' <<<"$1"; }

while read -r package target; do
	# Minimising each new input would otherwise take most of a short run.
	if output="$(go test -C "$package" -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 20x "${@:3}" 2>&1 </dev/null)" || endedByItsDeadline "$output"; then
		inputs="$(sed -nE 's/.*execs: ([0-9]+).*/\1/p' <<<"$output" | tail -n 1)"
		printf '%10d  %s %s\n' "${inputs:-0}" "$package" "$target"
	else
		printf '%10s  %s %s\n%s\n' FAILED "$package" "$target" "$output"
		status=1
	fi
done <<<"$targets"
exit "$status"
