// Command kernelgen translates and compiles the kernels of the named packages,
// and writes a package gen beside each. go generate runs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/puregpu/puregpu/internal/kernelc"
)

func main() {
	checked := flag.Bool("checked", false, "make kernels report what would panic in Go")
	force := flag.Bool("force", os.Getenv("PUREGPU_REBUILD") != "", "compile even the kernels whose source has not changed")
	flag.Parse()
	if err := generate(kernelc.Options{Checked: *checked}, *force, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(options kernelc.Options, force bool, patterns []string) error {
	packages, err := kernelc.Packages(".", options, patterns...)
	if err != nil {
		return err
	}
	for _, pkg := range packages {
		if err := pkg.Write(context.Background(), force); err != nil {
			return err
		}
	}
	if missing := kernelc.MissingFrom(packages); missing != nil {
		return fmt.Errorf("%v", missing)
	}
	return nil
}
