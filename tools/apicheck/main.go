// Command apicheck compares each module's exported API with its api.export, by apidiff,
// and refuses an internal type in it.
//
//	go run -C tools ./apicheck          # fails on any difference
//	go run -C tools ./apicheck -write   # records additions, and still refuses a break
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/puregpu/puregpu"

func main() {
	log.SetFlags(0)
	write := flag.Bool("write", false, "record the API, if it only adds to the record")
	flag.Parse()
	for _, module := range []string{"..", "../groth16"} {
		current, err := load(module)
		if err == nil {
			err = errors.Join(leaks(current), check(filepath.Join(module, "api.export"), current, *write))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// load returns the packages of a module that others can import.
func load(dir string) (public []*types.Package, err error) {
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName, Dir: dir}, "./...")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, pkg := range listed {
		if pkg.Name != "main" && !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: dir}, paths...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		return nil, errors.Join(errors.New("the packages do not load"), err)
	}
	for _, pkg := range loaded {
		public = append(public, pkg.Types)
	}
	slices.SortFunc(public, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	return public, nil
}

var (
	errBroken     = errors.New("this would break programs that use the recorded API")
	errUnrecorded = errors.New("the API has grown; record that with -write")
)

func check(record string, current []*types.Package, write bool) error {
	recorded, err := readRecord(record)
	if err != nil && (!write || !errors.Is(err, os.ErrNotExist)) {
		return err
	}
	report := apidiff.ModuleChanges(&apidiff.Module{Path: modulePath, Packages: recorded}, &apidiff.Module{Path: modulePath, Packages: current})
	switch {
	case slices.ContainsFunc(report.Changes, func(c apidiff.Change) bool { return !c.Compatible }):
		return fmt.Errorf("%s%w", report, errBroken)
	case len(report.Changes) == 0:
		return nil
	case write:
		return writeRecord(record, current)
	}
	return fmt.Errorf("%s%w", report, errUnrecorded)
}
