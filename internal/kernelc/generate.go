package kernelc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/kernelc/source"
)

const launcherName = "kernels.go"

func bundlePath(kernel string) string { return "builds/" + kernel + ".zip" }

// Package is the generated form of one package of kernels.
type Package struct {
	// Dir is the folder gen inside the source package's.
	Dir          string
	Translations []*Translation
	launchers    []byte
}

// Packages translates the packages that match patterns and have kernels.
func Packages(dir string, options Options, patterns ...string) ([]*Package, error) {
	// Generated packages are left out, because stale ones may not compile.
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName, Dir: dir}, patterns...)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, pkg := range listed {
		if !strings.HasSuffix(pkg.PkgPath, "/gen") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	program, err := source.Load(dir, nil, paths...)
	if err != nil {
		return nil, err
	}
	var all []*Package
	var refusals []error
	for _, root := range program.Roots {
		pkg, err := translatePackage(program, root, options)
		if refusals = append(refusals, err); pkg != nil {
			all = append(all, pkg)
		}
	}
	return all, errors.Join(refusals...)
}

func translatePackage(program *source.Program, root *packages.Package, options Options) (*Package, error) {
	if root.PkgPath == source.SimtPath {
		return nil, nil
	}
	kernels, err := program.Kernels(root)
	if len(kernels) == 0 {
		return nil, err
	}
	if root.Name == "main" {
		return nil, program.Errorf(kernels[0].Object.Pos(), "launchers cannot import package main; move the kernels to a package of their own")
	}
	pkg := &Package{Dir: filepath.Join(root.Dir, "gen")}
	for _, k := range kernels {
		t, refusal := Translate(program, k, options)
		pkg.Translations, err = append(pkg.Translations, t), errors.Join(err, refusal)
	}
	if err != nil {
		return nil, err
	}
	pkg.launchers, err = launchers(root.Types, pkg.Translations)
	return pkg, err
}

func (p *Package) bundleFile(t *Translation) string {
	return filepath.Join(p.Dir, bundlePath(t.Object.Name()))
}

// Stale lists the generated files that are missing, outdated or left over. It needs no compiler.
func (p *Package) Stale() []string {
	stale := p.leftovers()
	path := filepath.Join(p.Dir, launcherName)
	if written, _ := os.ReadFile(path); !bytes.Equal(written, p.launchers) {
		stale = append(stale, path)
	}
	for _, t := range p.Translations {
		if bundle, _ := os.ReadFile(p.bundleFile(t)); !t.isCurrent(bundle) {
			stale = append(stale, p.bundleFile(t))
		}
	}
	return stale
}

func (p *Package) leftovers() []string {
	entries, _ := os.ReadDir(filepath.Join(p.Dir, "builds")) // none, if it is not there
	var files []string
	for _, entry := range entries {
		path := filepath.Join(p.Dir, "builds", entry.Name())
		if !slices.ContainsFunc(p.Translations, func(t *Translation) bool { return p.bundleFile(t) == path }) {
			files = append(files, path)
		}
	}
	return files
}

// Write brings the generated package up to date. It compiles the stale kernels, or with force all.
func (p *Package) Write(ctx context.Context, force bool) error {
	if err := os.MkdirAll(filepath.Join(p.Dir, "builds"), 0o755); err != nil {
		return err
	}
	errs := make([]error, len(p.Translations))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, t := range p.Translations {
		running.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			errs[i] = p.writeBundle(ctx, t, force)
		})
	}
	running.Wait()
	for _, path := range p.leftovers() {
		errs = append(errs, os.Remove(path))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.Dir, launcherName), p.launchers, 0o644)
}

func (p *Package) writeBundle(ctx context.Context, t *Translation, force bool) error {
	existing, _ := os.ReadFile(p.bundleFile(t)) // a missing one is stale
	if !force && t.isCurrent(existing) && t.isComplete(existing) {
		return nil
	}
	reusable := existing
	if force {
		reusable = nil
	}
	builds, err := t.recompile(ctx, reusable)
	if err != nil || holds(existing, builds) {
		return err
	}
	bundle, err := builds.Bundle()
	if err != nil {
		return err
	}
	return os.WriteFile(p.bundleFile(t), bundle, 0o644)
}
