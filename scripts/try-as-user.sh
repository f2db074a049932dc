#!/usr/bin/env bash
# Gets the library as a user would, in modules outside the checkout: from a git URL, from a module
# zip and vendored. Each runs the README's program. Then it installs the command. It needs no network
# once the dependencies are downloaded.
set -euo pipefail
cd "$(dirname "$0")/.."
root="$PWD" module=github.com/puregpu/puregpu version=v0.0.1-trial
go mod download
dependencies="file://$(go env GOMODCACHE)/cache/download"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

# The working tree, as a repository with a release.
git init -q "$work/repository"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$work/repository"
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=trial -c user.email=trial@example.com -c commit.gpgsign=false commit -q -m trial
git -C "$work/repository" tag "$version"

# -trimpath lets the builds below share their compiled packages.
export CGO_ENABLED=0 GOFLAGS="-trimpath -modcacherw" GOSUMDB=off GOWORK=off PUREGPU_BACKEND=
export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/repository.insteadOf" GIT_CONFIG_VALUE_0="https://$module"

expect() {
	local want="$1" got
	got="$("${@:2}")"
	if [[ "$got" != *"$want"* ]]; then
		echo "${*:2} printed '$got', without '$want'" >&2
		exit 1
	fi
}

run_readme_program() {
	mkdir "$work/$1" && cd "$work/$1"
	awk '/^```go$/ {inside = 1; next} inside && /^```$/ {exit} inside' "$root/README.md" >main.go
	go mod init example.com/user 2>/dev/null
	go get "$module/gpu@$version" 2>get.log || { cat get.log >&2 && false; }
	expect "[7 10 15 22]" go run .
	echo "ok: $1"
}

export GOMODCACHE="$work/cache-git" GOPRIVATE="$module" GOPROXY="$dependencies"
run_readme_program from-git

export GOMODCACHE="$work/cache-zip" GOPRIVATE='' GONOPROXY=none GOPROXY="file://$work/cache-git/cache/download,$dependencies"
run_readme_program from-zip

go mod vendor
GOMODCACHE="$work/cache-empty" GOPROXY=off expect "[7 10 15 22]" go run -mod=vendor .
echo "ok: vendored"

cd "$work"
GOBIN="$work/bin" go install "$module/cmd/puregpu@$version" 2>install.log || { cat install.log >&2 && false; }
expect "$version" bin/puregpu version
expect "cpu" bin/puregpu devices
echo "ok: go install"
